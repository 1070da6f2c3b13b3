"""Plan a batch exactly as suggest-bids does, and keep the workings."""

from collections.abc import Collection
from datetime import date

from adsopt.jobs.suggest_bids import plan_batch
from adsopt.jobs.survey import Batch
from adsopt.report.published import Published
from adsopt.report.study import Study, Workings
from adsopt.store.published import read_results
from adsopt.store.snapshot import Snapshot


def study_batch(batch: Batch) -> Study:
    workings: list[Workings] = []
    sheet = plan_batch("pooled", batch, witness=lambda *seen: workings.append(seen))
    return Study.of(batch.portfolio, sheet, workings)


def read_published(snapshot: Snapshot, hotels: Collection[str], as_of: date) -> Published:
    plans, bids = (
        read_results(snapshot, table, hotels, as_of, as_of)
        for table in ("campaign_plans", "bid_suggestions")
    )
    return Published(plans, bids)
