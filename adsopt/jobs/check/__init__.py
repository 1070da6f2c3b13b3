"""Is this database ready for a night? It reads as a night would, and writes nothing."""

from adsopt.domain.names import INPUT_TABLES
from adsopt.jobs.check.campaigns import campaign_findings
from adsopt.jobs.check.findings import LEVELS, Finding
from adsopt.jobs.check.tables import table_findings
from adsopt.jobs.request import Progress, Request, no_progress
from adsopt.jobs.survey import Survey
from adsopt.settings import Settings
from adsopt.store.campaigns import active_hotels
from adsopt.store.database import Database
from adsopt.store.history import newest_observations
from adsopt.store.observations import has_observations
from adsopt.store.snapshot import Snapshot


def check(database: Database, request: Request, progress: Progress = no_progress) -> list[Finding]:
    """The gravest findings first."""

    def read() -> list[Finding]:
        with database.reading() as snapshot:
            return _findings(snapshot, database.settings, request, progress)

    return sorted(database.retried(read), key=lambda found: (LEVELS.index(found.level), found))


def _findings(
    snapshot: Snapshot, settings: Settings, request: Request, progress: Progress
) -> list[Finding]:
    calendar, active = settings.data.calendar(request.as_of), active_hotels(snapshot)
    if not active:
        message = "There is no active campaign. Add one: adsopt import --template constraints."
        found = [Finding("fault", "constraints", "", "", message)]
    elif not has_observations(snapshot, active, calendar):
        newest = newest_observations(snapshot, calendar.last_day)
        message = (
            f"There are no observations from {calendar.first_day} to {calendar.last_day}"
            + (f"; the newest are of {newest.max():%Y-%m-%d}" if len(newest) else "")
            + ". Load those days, or choose another date with --as-of."
        )
        found = [Finding("fault", "loads", "", "", message)]
    else:
        survey = Survey(snapshot, settings, request, progress, pools=False)
        batches = survey.map(lambda batch: campaign_findings(batch.portfolio), "Checking hotels")
        found = [finding for batch in batches for finding in batch]
    progress("Checking the tables", 0, 1)
    # Naming every hotel lets the index skip the days before the window.
    stored = (hotel for table in INPUT_TABLES for hotel in snapshot.stored_hotels(table))
    hotels = set(map(snapshot.hotel, request.hotels or stored))
    return [*found, *table_findings(snapshot, hotels, calendar)]
