"""Record that what looks wrong with a hotel's data is true."""

import getpass
from dataclasses import replace
from datetime import date, timedelta
from functools import partial

import pandas as pd

from adsopt.pipeline.batches import Batch, map_batches
from adsopt.pipeline.market import fit_market
from adsopt.pipeline.request import Request
from adsopt.pipeline.run import Run, run_job
from adsopt.quality.findings import Finding, finding_rows
from adsopt.store.db.database import Database
from adsopt.store.db.snapshot import Snapshot
from adsopt.store.outputs.findings import FIELDS, write_acceptances
from adsopt.store.outputs.history import newest_observations
from adsopt.store.outputs.results import latest_date
from adsopt.store.outputs.runs import recorded


def accept(
    database: Database, request: Request, rule: str | None, person: str | None
) -> pd.DataFrame:
    """Accepts the findings that are open on the request's date, and returns them."""
    find = partial(run_job, database, replace(request, workers=1), partial(_open_findings, rule))
    if request.dry_run:
        return find()

    def write(snapshot: Snapshot) -> None:
        write_acceptances(snapshot, found, person or getpass.getuser())
        record.finish(snapshot, {"accepted": len(found)}, [])

    with recorded(database, "accept", request.as_of, request.hotels) as record:
        found = find()
        database.write(write)
    return found


def current_night(delay_days: int, snapshot: Snapshot) -> date:
    """Today or, if the nights and the data have not come so far, the last date that they have."""
    today, newest = date.today(), newest_observations(snapshot, date.today())
    due = newest.max().date() + timedelta(delay_days) if len(newest) else today
    return min(today, max(due, latest_date(snapshot, "campaign_plans") or due))


def _open_findings(rule: str | None, run: Run) -> pd.DataFrame:
    batches = map_batches(run, fit_market(run, learn_prior=False), _faults, "Checking hotels")
    found = [each for batch in batches for each in batch if rule in (None, each.topic)]
    return finding_rows(each._replace(last_day=run.calendar.last_day) for each in found)[FIELDS]


def _faults(batch: Batch) -> list[Finding]:
    return [each for own in batch.portfolio.findings for each in own if each.level == "fault"]
