"""The closed loop: each night's bids shape the reports from which later nights learn."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial

import pandas as pd

from adsopt.pipeline.request import Progress, no_progress
from adsopt.settings import Settings
from adsopt.simulation.generator import make_market
from adsopt.simulation.history import past_reports
from adsopt.simulation.market import Market
from adsopt.simulation.platform import Platform
from adsopt.simulation.policies import Policy, allowed_range
from adsopt.simulation.recipe import Recipe
from adsopt.simulation.scores import score_night
from adsopt.simulation.tournament import Tally, play_all
from adsopt.store.db.database import Database


@dataclass(frozen=True)
class Trial:
    """The terms on which every policy plays."""

    nights: int
    history_days: int = 120
    settings: Settings = field(default_factory=Settings)
    processes: int = 1  # that play side by side


def play(market: Market, policy: Policy, trial: Trial) -> Iterator[Tally]:
    """A tally for each night, in a database of its own in memory."""
    reports = list(past_reports(market, trial.history_days))
    platform = Platform(market, Database(trial.settings, "sqlite://"), reports, lazily=True)
    first_bids = platform.bids
    for day in range(trial.nights):
        sent = [report for report in reports if report.day <= day - trial.settings.data.delay_days]
        decision = policy(platform, sent)
        yield score_night(platform, decision, first_bids, allowed_range(platform, sent))
        reports.append(platform.run_day(decision.applied_to(platform.bids)))


def compare(
    recipes: Sequence[Recipe],
    policies: Mapping[str, Policy],
    trial: Trial,
    progress: Progress = no_progress,
) -> pd.DataFrame:
    """Tallies by policy, seed and night. Each policy meets the same markets and the same past."""
    players = {name: partial(_play_recipe, policy, trial) for name, policy in policies.items()}
    return play_all(recipes, players, trial.processes, progress)


def _play_recipe(policy: Policy, trial: Trial, recipe: Recipe) -> Iterator[Tally]:
    return play(_open_market(recipe), policy, trial)


@lru_cache(maxsize=1)
def _open_market(recipe: Recipe) -> Market:
    return make_market(recipe).only_open()
