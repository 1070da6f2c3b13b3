"""The closed loop: each night's bids shape the reports from which later nights learn."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product

import pandas as pd

from adsopt.jobs.request import Progress, no_progress
from adsopt.settings import Settings
from adsopt.simulation.generator import make_market
from adsopt.simulation.history import past_reports
from adsopt.simulation.market import Market
from adsopt.simulation.platform import Platform
from adsopt.simulation.policies import Policy, allowed_range
from adsopt.simulation.recipe import Recipe
from adsopt.simulation.scores import tally
from adsopt.store.database import Database


@dataclass(frozen=True)
class Trial:
    """The terms on which every policy plays."""

    nights: int
    history_days: int = 120
    settings: Settings = field(default_factory=Settings)
    # It may open a country, or run another job on the platform's database.
    before_night: Callable[[Platform], None] = lambda platform: None


def play(market: Market, policy: Policy, trial: Trial) -> Iterator[dict[str, float]]:
    """A tally for each night, in a database of its own in memory."""
    reports = list(past_reports(market, trial.history_days))
    platform = Platform(market, Database(trial.settings, "sqlite://"), reports)
    first_bids = platform.bids
    for day in range(trial.nights):
        trial.before_night(platform)
        sent = [report for report in reports if report.day <= day - trial.settings.data.delay_days]
        decision = policy(platform, sent)
        yield tally(platform, decision, first_bids, allowed_range(platform, sent))
        reports.append(platform.run_day(decision.applied_to(platform.bids)))


def compare(
    recipes: Sequence[Recipe],
    policies: Mapping[str, Policy],
    trial: Trial,
    progress: Progress = no_progress,
) -> pd.DataFrame:
    """Tallies by policy, seed and night. Each policy meets the same markets and the same past."""
    tallies: list[dict[str, str | float]] = []
    total = len(recipes) * len(policies) * trial.nights
    for recipe, (name, policy) in product(recipes, policies.items()):
        market = make_market(recipe).only_open()
        for night, sums in enumerate(play(market, policy, trial), start=1):
            tallies.append({"policy": name, "seed": recipe.seed, "night": night, **sums})
            progress("Simulating nights", len(tallies), total)
    return pd.DataFrame(tallies)
