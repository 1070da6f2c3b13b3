"""Choose a bid for every open sub-campaign."""

from dataclasses import dataclass
from typing import Any, Self

import pandas as pd

from adsopt.bidding.results import BidResults, named_faults
from adsopt.domain.names import CAMPAIGN, Strategy
from adsopt.pipeline.batches import map_batches
from adsopt.pipeline.market import MarketFit, fit_market, market_basis
from adsopt.pipeline.publishing import Step, StepResult, result_fields, run_and_publish
from adsopt.pipeline.request import Request
from adsopt.pipeline.run import Run
from adsopt.pipeline.strategies import plan_batch
from adsopt.report.overview import moves
from adsopt.store.db.database import Database
from adsopt.store.db.snapshot import Snapshot
from adsopt.store.outputs.results import replace_rows, write_prior


@dataclass(frozen=True, repr=False)
class BidRun(StepResult):
    results: BidResults
    market: tuple[dict[str, Any], Any] | None  # the market_basis and MarketModel to store

    @classmethod
    def of(cls, run: Run, market: MarketFit, batches: list[BidResults]) -> Self:
        results, stored = BidResults.joined(batches), None
        if market.is_newly_learned and not (run.request.hotels or run.why_unpublished[Step.BIDS]):
            stored = market_basis(run), market.model.model_dump(mode="json")
        return cls(*result_fields(run, Step.BIDS), named_faults(results.faults), results, stored)

    @property
    def bids(self) -> pd.DataFrame:
        """The rows of bid_suggestions."""
        return self._dated(self.results.bids)

    @property
    def plans(self) -> pd.DataFrame:
        """The rows of campaign_plans."""
        return self._dated(self.results.plans.assign(strategy=self.method))

    def rows(self) -> pd.DataFrame:
        return self.bids

    def write(self, snapshot: Snapshot) -> None:
        anchors = self.results.anchors
        tables = {
            "bid_suggestions": self.bids,
            "campaign_plans": self.plans,
            "bid_anchors": anchors,
        }
        for table, rows in tables.items():
            replace_rows(snapshot, table, self.as_of, rows, hotel_id=self.only_hotels)
        if self.market:
            write_prior(snapshot, self.as_of, *self.market)

    def counts(self) -> dict[str, dict[str, int]]:
        results = self.results
        by_move = moves(results.bids).rename(columns={"unadvised": "without advice"})
        counts = {
            "campaigns": results.plans.status.value_counts(),
            "bids": by_move.drop(columns=CAMPAIGN).sum(),
            "dropped_rows": results.dropped_rows.drop(columns=CAMPAIGN).sum(),
            "bad_days": results.bad_days.drop(columns=CAMPAIGN).sum(),
        }
        return {name: {str(k): int(n) for k, n in each.items()} for name, each in counts.items()}


def suggest_bids(database: Database, request: Request, strategy: Strategy | None = None) -> BidRun:
    return run_and_publish(database, request, _decide, Step.BIDS, strategy)


def _decide(run: Run) -> BidRun:
    market = fit_market(run, learn_prior=run.settings.bidding.strategy == "pooled")
    return BidRun.of(run, market, map_batches(run, market, plan_batch, "Planning hotels"))
