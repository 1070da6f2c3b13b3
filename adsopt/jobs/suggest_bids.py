"""The night's main job."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from functools import partial
from typing import Self

import pandas as pd

from adsopt.bidding.planning import plan_campaigns
from adsopt.bidding.pooled.planner import Witness, plan_by_pooling
from adsopt.bidding.results import BidResults, named_faults
from adsopt.bidding.starting import with_starting_bids
from adsopt.domain.names import CAMPAIGN, Strategy
from adsopt.pipeline.request import Progress, Request, no_progress
from adsopt.pipeline.run import run_job, vet
from adsopt.pipeline.survey import Batch, Survey
from adsopt.settings import Settings
from adsopt.store.db.database import Database
from adsopt.store.db.snapshot import Snapshot
from adsopt.store.outputs.coldstart import priors_in_force, starting_bids_of
from adsopt.store.outputs.results import latest_date, replace_rows


@dataclass(frozen=True)
class BidRun:
    """A night's bids, decided and not yet written."""

    as_of: date
    strategy: Strategy
    only_hotels: list[str]  # none means all
    results: BidResults
    keep_prior: Callable[[Snapshot], None]
    why_unpublished: str

    @classmethod
    def of(cls, survey: Survey, strategy: Strategy, parts: list[BidResults], why: str) -> Self:
        only = survey.only_hotels
        results = BidResults.joined(parts)
        return cls(survey.request.as_of, strategy, only, results, survey.keeper(), why)

    @property
    def faults(self) -> list[str]:
        return named_faults(self.results.faults)

    def write(self, snapshot: Snapshot) -> None:
        tables = {
            "bid_suggestions": self.results.bids,
            "campaign_plans": self.results.plans.assign(strategy=self.strategy),
            "bid_anchors": self.results.anchors,
        }
        for table, rows in tables.items():
            replace_rows(snapshot, table, self.as_of, rows, hotel_id=self.only_hotels)
        self.keep_prior(snapshot)

    def rows(self) -> pd.DataFrame:
        bids = self.results.bids
        return bids.assign(as_of=self.as_of.isoformat())[["as_of", *bids.columns]]

    def counts(self) -> dict[str, dict[str, int]]:
        suggested, current = self.results.bids.suggested_bid, self.results.bids.current_bid
        moves = {
            "raised": suggested > current,
            "lowered": suggested < current,
            "held": suggested == current,
            "new": suggested.notna() & current.isna(),
            "without advice": suggested.isna(),
        }
        statuses = self.results.plans.status.value_counts()
        dropped = self.results.dropped_rows.drop(columns=CAMPAIGN).sum()
        return {
            "campaigns": {str(status): int(count) for status, count in statuses.items()},
            "bids": {move: int(rows.sum()) for move, rows in moves.items()},
            "dropped_rows": {str(rule): int(count) for rule, count in dropped.items()},
            "bad_days": self.results.count_bad_days(),
        }


def suggest_bids(
    database: Database,
    request: Request,
    strategy: Strategy | None = None,
    progress: Progress = no_progress,
) -> BidRun:
    settings = database.settings
    strategy = strategy or settings.bidding.strategy
    why = vet(database, request, partial(why_unpublished, strategy=strategy))

    def decide(snapshot: Snapshot) -> BidRun:
        survey = Survey(snapshot, settings, request, progress, pools=strategy == "pooled")
        parts = survey.map(partial(plan_batch, strategy), "Planning hotels")
        return BidRun.of(survey, strategy, parts, why)

    return run_job(database, "suggest-bids", request, decide, publish=not why)


def why_unpublished(
    snapshot: Snapshot, request: Request, settings: Settings, strategy: Strategy
) -> str:
    latest = latest_date(snapshot, "campaign_plans")
    return request.why_unpublished(strategy, settings.bidding.strategy, latest)


def plan_batch(
    strategy: Strategy,
    batch: Batch,
    curves: pd.DataFrame | None = None,
    witness: Witness | None = None,
) -> BidResults:
    """`curves` are tonight's rows of coldstart_priors, if they are still to be written."""
    portfolio = batch.portfolio
    if strategy == "pooled":
        planner = partial(plan_by_pooling, batch.market.prior, batch.settings, witness=witness)
    else:
        from adsopt.pipeline.theses import plan_by_theses  # GPy takes long to import

        priors = priors_in_force(batch.snapshot, portfolio, curves)
        portfolio = with_starting_bids(portfolio, starting_bids_of(priors, portfolio))
        planner = partial(plan_by_theses, batch.snapshot, batch.settings, strategy, priors)
    return BidResults.joined(list(plan_campaigns(portfolio, planner, batch.settings.bidding)))
