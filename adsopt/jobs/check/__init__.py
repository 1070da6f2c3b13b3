"""Is this database ready for a night? It reads as a night would, and writes nothing."""

from functools import partial

from adsopt.domain.calendar import Calendar
from adsopt.domain.names import INPUT_TABLES
from adsopt.jobs.check.campaigns import campaign_findings
from adsopt.jobs.check.findings import LEVELS, Finding
from adsopt.jobs.check.tables import table_findings
from adsopt.jobs.request import Progress, Request, no_progress
from adsopt.jobs.survey import Batch, Survey
from adsopt.settings import Settings
from adsopt.store.campaigns import active_hotels
from adsopt.store.database import Database
from adsopt.store.history import newest_observations
from adsopt.store.observations import has_observations
from adsopt.store.snapshot import Snapshot


def check(database: Database, request: Request, progress: Progress = no_progress) -> list[Finding]:
    """The gravest findings first."""
    find = partial(_findings, database.settings, request, progress)
    findings = request.crew.read(database, find)
    return sorted(findings, key=lambda found: (LEVELS.index(found.level), found))


def _findings(
    settings: Settings, request: Request, progress: Progress, snapshot: Snapshot
) -> list[Finding]:
    calendar, checked = settings.data.calendar(request.as_of), list[str]()
    if not (found := _nothing_to_plan(snapshot, calendar)):
        survey = Survey(snapshot, settings, request, progress, pools=False)
        found = [each for batch in survey.map(_batch_findings, "Checking hotels") for each in batch]
        checked = survey.hotels
    stored = (hotel for table in INPUT_TABLES for hotel in snapshot.stored_hotels(table))
    if unplanned := set(map(snapshot.hotel, request.hotels or stored)).difference(checked):
        found += table_findings(snapshot, unplanned, calendar)
    return found


def _nothing_to_plan(snapshot: Snapshot, calendar: Calendar) -> list[Finding]:
    if not (active := active_hotels(snapshot)):
        message = "There is no active campaign. Add one: adsopt import --template constraints."
        return [Finding("fault", "constraints", "", "", message)]
    if has_observations(snapshot, active, calendar):
        return []
    newest = newest_observations(snapshot, calendar.last_day)
    message = (
        f"There are no observations from {calendar.first_day} to {calendar.last_day}"
        + (f"; the newest are of {newest.max():%Y-%m-%d}" if len(newest) else "")
        + ". Load those days, or choose another date with --as-of."
    )
    return [Finding("fault", "loads", "", "", message)]


def _batch_findings(batch: Batch) -> list[Finding]:
    portfolio = batch.portfolio
    in_tables = table_findings(
        batch.snapshot, set(portfolio.campaigns.hotel_id), portfolio.calendar
    )
    return [*campaign_findings(portfolio), *in_tables]
