"""Score openings and cold-start curves on markets whose truth is known.

python -m benchmarks.growth
"""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd

from adsopt.domain.names import CAMPAIGN, COUNTRY, SUBCAMPAIGN
from adsopt.jobs.coldstart_init import coldstart_init
from adsopt.jobs.open_countries import open_countries
from adsopt.pipeline.request import Request
from adsopt.settings import Settings
from adsopt.simulation.generator import make_market
from adsopt.simulation.history import past_reports
from adsopt.simulation.platform import Platform
from adsopt.simulation.recipe import Recipe
from adsopt.simulation.tables import key_rows
from adsopt.store.db.database import Database

FEWEST_CLICKS = 0.001  # added on both sides of a log error, since some true curves reach 0


def platform_for(recipe, days=90):
    market = make_market(recipe)
    return Platform(market, Database(Settings(), "sqlite://"), past_reports(market, days))


def score_openings(platform):
    """A country's true surplus is that of its best bids. `first` is over the best country's."""
    market, request = platform.market, Request(platform.market.date(0), dry_run=True)
    limits = market.campaigns.take(market.subs.campaign)
    truth = market.expected(0, market.settable(np.geomspace(limits.min_bid, limits.max_bid, 80).T))
    surplus = (truth.revenue - limits.min_roi[:, None] * truth.cost).max(axis=1)
    closed = key_rows(market).assign(true=surplus, euros=surplus / limits.per_euro)
    closed = closed[~market.subs.is_open].groupby(COUNTRY)[["true", "euros"]].sum()
    best = closed.groupby(CAMPAIGN).euros.max()
    scores = {}
    for method in ("forecast", "ranking"):
        rows = open_countries(platform.database, request, method).suggestions.join(closed, COUNTRY)
        first = rows[rows.priority == 1].set_index(CAMPAIGN).euros.reindex(best.index, fill_value=0)
        scores[method, "first"] = first.sum() / best.sum()
        scores[method, "first, mean campaign"] = (first / best)[best > 0].mean()
        if method == "forecast":
            scores[method, "coverage"] = rows.true.between(rows.score_low, rows.score_high).mean()
            scores[method, "bias"] = (rows.score * rows.euros / rows.true).sum() / rows.euros.sum()
    return scores


def score_cold_start(platform):
    """Opens one closed country a campaign, at random. Errors are at 0.7 to 1.4 of usual bids."""
    market, request = platform.market, Request(platform.market.date(0), dry_run=True)
    keys = key_rows(market).reset_index(names="row")
    shuffled = keys[~market.subs.is_open].sample(frac=1, random_state=market.recipe.seed)
    new = keys.merge(shuffled.groupby(CAMPAIGN).head(1)[COUNTRY])
    platform.open(keys.row.isin(new.row).to_numpy())
    scores = {}
    for method in ("pooled", "combine"):
        rows = coldstart_init(platform.database, request, method).curves.merge(new, on=SUBCAMPAIGN)
        subs = market.subs.take(rows.row.to_numpy())
        truth = replace(market, subs=subs).expected(0, rows.bid.to_numpy())
        is_near = (rows.bid / subs.usual_bid).between(0.7, 1.4)
        error = np.log((rows.clicks + FEWEST_CLICKS) / (truth.clicks + FEWEST_CLICKS)).abs()
        is_covered = (rows.clicks_low <= truth.clicks) & (truth.clicks <= rows.clicks_high)
        surplus = truth.revenue - market.campaigns.min_roi[subs.campaign] * truth.cost
        starts = rows.assign(surplus=surplus)[rows.is_starting_bid].groupby(COUNTRY).surplus.sum()
        scores[method, "log error"] = error[is_near].mean()
        scores[method, "coverage"] = is_covered[is_near].mean()
        scores[method, "coverage, all bids"] = is_covered.mean()
        scores[method, "keeps floor"] = (starts >= 0).mean()
    return scores


def main():
    scores = {}
    kinds = product(("thin", "busy"), ("smooth", "ladder", "clumped"))
    for seed, (traffic, auction) in enumerate(kinds, start=1):
        platform = platform_for(Recipe(60, seed, traffic, auction))
        scores[f"{traffic} {auction}"] = score_openings(platform) | score_cold_start(platform)
    table = pd.DataFrame(scores)
    print(table.assign(mean=table.mean(axis=1)).round(2).to_string())


if __name__ == "__main__":
    main()
