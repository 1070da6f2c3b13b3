"""Open a country mid-run, and compare what it starts from (Orlando ch. 6)."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np
import pandas as pd

from adsopt.domain.columns import Flags, Floats, group_sums
from adsopt.domain.names import Strategy
from adsopt.jobs.coldstart_init import coldstart_init
from adsopt.pipeline.request import Progress, Request, no_progress
from adsopt.simulation.clairvoyant import best_bids
from adsopt.simulation.generator import make_market
from adsopt.simulation.loop import Trial, play
from adsopt.simulation.market import Market, Report
from adsopt.simulation.platform import Platform
from adsopt.simulation.policies import PolicyBids, strategy_policy
from adsopt.simulation.recipe import Recipe
from adsopt.simulation.scores import figures
from adsopt.simulation.tournament import Tally, play_all

PRIORS = ("zero", "combine", "pooled")
AS_GOOD_AS_ZERO = 1e-9  # a curve of exactly nothing would not say what a click costs


def compare_priors(
    recipes: Sequence[Recipe],
    strategies: Sequence[Strategy],
    trial: Trial,
    opening_night: int,
    progress: Progress = no_progress,
) -> pd.DataFrame:
    """Tallies from the opening on. The pooled strategy reads no stored prior: it is its own."""
    players = {
        f"{strategy}, {prior} prior": partial(_play, strategy, prior, trial, opening_night - 1)
        for strategy, prior in product(strategies, PRIORS)
        if strategy != "pooled" or prior == "pooled"
    }
    tallies = play_all(recipes, players, trial.processes, progress)
    return tallies[tallies.night >= opening_night]


def largest_closed_countries(market: Market) -> Flags:
    """The sub-campaigns of each campaign's closed country with the most searches."""
    subs = market.subs
    countries = subs.country.max() + 1
    place = subs.campaign * countries + subs.country
    searches = group_sums(place, subs.searches * ~subs.is_open, len(market.campaigns) * countries)
    largest = searches.reshape(-1, countries).argmax(axis=1)
    return np.asarray((subs.country == largest[subs.campaign]) & ~subs.is_open)


def opening_figures(tallies: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """In percent: the new countries' revenue and ROI, and the whole campaigns' figures."""
    sums = tallies.groupby(by, sort=False).sum(numeric_only=True)
    new = {
        "new_revenue": sums.new_revenue / sums.best_new_revenue,
        "new_roi": sums.new_revenue / sums.new_asked,
    }
    whole = figures(tallies, by)[[*by, "regret", "breaches_caused"]]
    return (100 * pd.DataFrame(new)).round(2).reset_index().merge(whole, on=by)


def _play(
    strategy: Strategy, prior: str, trial: Trial, opening_day: int, recipe: Recipe
) -> Iterator[Tally]:
    market = make_market(recipe)
    market = market.select(market.subs.is_open | largest_closed_countries(market))
    is_new = ~market.subs.is_open
    tonight: Tally = {}

    def policy(platform: Platform, reports: Sequence[Report]) -> PolicyBids:
        if platform.day == opening_day:
            platform.open(is_new)
            _store_prior(platform, prior)
        decision = strategy_policy(strategy)(platform, reports)
        best = best_bids(market, platform.day, platform.is_open)
        revenue, asked = _euros(market, platform.day, decision.applied_to(platform.bids) * is_new)
        best_revenue, _ = _euros(market, platform.day, best * is_new)
        tonight.update(new_revenue=revenue, new_asked=asked, best_new_revenue=best_revenue)
        return decision

    for sums in play(market, policy, trial):
        yield sums | tonight


def _euros(market: Market, day: int, bids: Floats) -> tuple[float, float]:
    """True revenue, and the revenue that the ROI floors ask for its cost."""
    revenue, cost = np.array(market.outcome(day, bids)) / market.campaigns.per_euro
    return float(revenue.sum()), float(market.campaigns.min_roi @ cost)


def _store_prior(platform: Platform, prior: str) -> None:
    """The zero prior has combine's kernel, a mean of nothing, and no starting bid."""
    request = Request(platform.market.date(platform.day), dry_run=True, workers=1)
    cold = coldstart_init(platform.database, request, "pooled" if prior == "pooled" else "combine")
    if prior == "zero":
        nothing = AS_GOOD_AS_ZERO * cold.curves[["clicks", "cost"]]
        flat = cold.curves.assign(clicks=nothing.clicks, cost=nothing.cost, is_starting_bid=False)
        cold = replace(cold, curves=flat)
    with platform.database.writing() as snapshot:
        cold.write(snapshot)
