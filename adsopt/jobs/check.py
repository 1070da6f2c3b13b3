"""Is this database ready for a night? It reads as a night would, and writes nothing."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from adsopt.bidding.planning import plan_campaigns
from adsopt.bidding.results import BidResults, held_results
from adsopt.domain.calendar import Calendar
from adsopt.domain.names import CAMPAIGN, INPUT_TABLES
from adsopt.domain.portfolio import Portfolio
from adsopt.pipeline.request import Progress, Request, no_progress
from adsopt.pipeline.survey import Batch, Survey
from adsopt.quality.campaign_checks import campaign_findings
from adsopt.quality.findings import LEVELS, Finding
from adsopt.quality.holds import Holds, find_holds
from adsopt.quality.table_checks import table_findings
from adsopt.settings import Settings
from adsopt.store.db.database import Database
from adsopt.store.db.snapshot import Snapshot
from adsopt.store.inputs.audit import read_audit
from adsopt.store.inputs.campaigns import active_hotels
from adsopt.store.inputs.observations import has_observations
from adsopt.store.outputs.history import newest_observations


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
        found += table_findings(read_audit(snapshot, unplanned, calendar), calendar.as_of)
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
    audit = read_audit(batch.snapshot, set(portfolio.campaigns.hotel_id), portfolio.calendar)
    in_tables = table_findings(audit, portfolio.calendar.as_of)
    return [*_tonights_troubles(portfolio), *campaign_findings(portfolio), *in_tables]


def _tonights_troubles(portfolio: Portfolio) -> Iterator[Finding]:
    """Play the night with a strategy that moves nothing, so that the two cannot disagree."""

    def stand_still(sound: Portfolio) -> BidResults:
        count = len(sound.campaigns)
        return held_results(sound, Holds(np.full(count, "", object), np.zeros(count, bool)))

    results = BidResults.joined(list(plan_campaigns(portfolio, stand_still)))
    held = set(find_holds(portfolio).reason)
    for hotel, metasearch, message in results.faults.to_numpy():
        topic = "held" if message in held else "left out"
        yield Finding("fault", topic, hotel, metasearch, message)
    for hotel, metasearch, status, why in results.plans[[*CAMPAIGN, "status", "reason"]].to_numpy():
        if status == "idle":
            yield Finding("note", "idle", hotel, metasearch, why)
        elif why and status in ("hold", "over budget"):
            yield Finding("warning", "held", hotel, metasearch, why)
