"""Plan a batch exactly as suggest-bids does, and keep the workings."""

from collections.abc import Collection
from datetime import date

from adsopt.jobs.suggest_bids import plan_batch
from adsopt.pipeline.survey import Batch
from adsopt.report.explanation import Explanation, Workings
from adsopt.report.published import Published
from adsopt.store.db.snapshot import Snapshot
from adsopt.store.outputs.published import read_results


def study_batch(batch: Batch) -> Explanation:
    workings: list[Workings] = []
    results = plan_batch("pooled", batch, witness=lambda *seen: workings.append(seen))
    return Explanation.of(batch.portfolio, results, workings)


def read_published(snapshot: Snapshot, hotels: Collection[str], as_of: date) -> Published:
    plans, bids = (
        read_results(snapshot, table, hotels, as_of, as_of)
        for table in ("campaign_plans", "bid_suggestions")
    )
    return Published(plans, bids)
