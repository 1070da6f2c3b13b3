"""The whole night: trends, openings, cold start and bids, from one reading and one fit."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from adsopt.bidding.sheet import BidSheet
from adsopt.errors import AdsoptError
from adsopt.jobs import coldstart_init, monitor_trends, open_countries, suggest_bids
from adsopt.jobs.coldstart_init import ColdStart, start_batch
from adsopt.jobs.findings import Findings
from adsopt.jobs.monitor_trends import Trends, find_trends
from adsopt.jobs.open_countries import Openings, opening_step
from adsopt.jobs.request import Progress, Request, no_progress
from adsopt.jobs.running import run_job, vet
from adsopt.jobs.suggest_bids import Night, plan_batch
from adsopt.jobs.survey import Batch, Survey
from adsopt.settings import Settings
from adsopt.store.database import Database
from adsopt.store.failures import OutageError
from adsopt.store.side_steps import undone_on_failure
from adsopt.store.snapshot import Snapshot
from adsopt.store.trends import stored_directions

log = logging.getLogger(__name__)

TRENDS = "monitor-trends"
OPENINGS = "open-countries"
COLD_START = "coldstart-init"
BIDS = "suggest-bids"

Failures = dict[str, str]  # by step, what went wrong
Step = Callable[[Batch], Findings]


@dataclass(frozen=True)
class Nightly:
    """A side step that failed to decide has no result."""

    trends: Trends | None
    openings: Openings | None
    cold_start: ColdStart | None
    bids: Night
    failures: Failures
    failed_writes: Failures = field(default_factory=dict)

    @property
    def results(self) -> dict[str, Trends | Openings | ColdStart | Night]:
        sides = {TRENDS: self.trends, OPENINGS: self.openings, COLD_START: self.cold_start}
        return {step: result for step, result in sides.items() if result} | {BIDS: self.bids}

    @property
    def faults(self) -> list[str]:
        """A faulty campaign is named once, however many steps it kept out."""
        failed = [
            f"The step {step} failed, and the night went on without it: {why}"
            for step, why in (self.failures | self.failed_writes).items()
        ]
        left_out = (fault for result in self.results.values() for fault in result.faults)
        return [*failed, *dict.fromkeys(left_out)]

    def write(self, snapshot: Snapshot) -> None:
        self.failed_writes.clear()  # after an outage, this is a second try
        for step, result in self.results.items():
            if result.why_unpublished:
                continue
            if step == BIDS:
                result.write(snapshot)
            else:
                with _side_step(step, self.failed_writes), undone_on_failure(snapshot):
                    result.write(snapshot)

    def counts(self) -> dict[str, Any]:
        return {step: result.counts() for step, result in self.results.items()}


@dataclass(frozen=True)
class _BatchResult:
    found: dict[str, Findings]
    failures: Failures
    sheet: BidSheet


def nightly(database: Database, request: Request, progress: Progress = no_progress) -> Nightly:
    settings = database.settings
    why = vet(database, request, _why_unpublished)

    def decide(snapshot: Snapshot) -> Nightly:
        failures: Failures = {}
        trends = None
        with _side_step(TRENDS, failures):
            trends = find_trends(snapshot, request, settings, progress)
            trends = replace(trends, why_unpublished=why[TRENDS])
        survey = _survey(partial(Survey, snapshot, settings, request, progress), settings, failures)
        found, sheets = _work_on_batches(survey, failures)
        openings = _openings(survey, found, trends, why[OPENINGS], failures)
        cold_start = _cold_start(survey, found, why[COLD_START])
        bids = Night.of(survey, settings.bidding.strategy, sheets, why[BIDS])
        return Nightly(trends, openings, cold_start, bids, failures)

    return run_job(database, "nightly", request, decide, publish=not all(why.values()))


def _why_unpublished(snapshot: Snapshot, request: Request, settings: Settings) -> dict[str, str]:
    asked = snapshot, request, settings
    return {
        TRENDS: monitor_trends.why_unpublished(*asked, settings.trends.detector),
        OPENINGS: open_countries.why_unpublished(*asked, settings.openings.method),
        COLD_START: coldstart_init.why_unpublished(*asked, settings.coldstart.method),
        BIDS: suggest_bids.why_unpublished(*asked, settings.bidding.strategy),
    }


def _survey(survey_of: Callable[..., Survey], settings: Settings, failures: Failures) -> Survey:
    """A market that cannot be learned fails the steps that pool, and stops no other."""
    pools = {
        OPENINGS: settings.openings.method == "forecast",
        COLD_START: settings.coldstart.method == "pooled",
        BIDS: settings.bidding.strategy == "pooled",
    }
    survey = survey_of(pools=any(pools.values()))
    if pools[BIDS]:
        return survey
    pooling = [step for step in pools if pools[step]]
    for step in pooling:
        with _side_step(step, failures):
            _ = survey.market
    return survey_of(pools=False) if any(step in failures for step in pooling) else survey


def _work_on_batches(
    survey: Survey, failures: Failures
) -> tuple[dict[str, Findings], list[BidSheet]]:
    """The findings of each side step that failed in no batch, and the bids."""
    settings = survey.settings
    steps: dict[str, Step] = {COLD_START: partial(start_batch, settings.coldstart.method, "")}
    with _side_step(OPENINGS, failures):
        steps[OPENINGS] = opening_step(survey, settings.openings.method)
    steps = {name: step for name, step in steps.items() if name not in failures}
    batches = survey.map(partial(_work_on_batch, steps), "Planning hotels")
    for batch in batches:
        failures |= batch.failures
    found = {
        name: Findings.joined([batch.found[name] for batch in batches])
        for name in steps.keys() - failures.keys()
    }
    return found, [batch.sheet for batch in batches]


def _work_on_batch(steps: dict[str, Step], batch: Batch) -> _BatchResult:
    found: dict[str, Findings] = {}
    failures: Failures = {}
    for name, step in steps.items():
        with _side_step(name, failures):
            found[name] = step(batch)
    curves = found[COLD_START].rows if COLD_START in found else None
    sheet = plan_batch(batch.settings.bidding.strategy, batch, curves=curves)
    return _BatchResult(found, failures, sheet)


def _openings(
    survey: Survey, found: dict[str, Findings], trends: Trends | None, why: str, failures: Failures
) -> Openings | None:
    """Tonight's trends serve only where they are the whole portfolio's."""
    if OPENINGS in found:
        with _side_step(OPENINGS, failures):
            if trends and not survey.request.hotels:
                directions = trends.directions()
            else:
                directions = stored_directions(survey.snapshot, survey.calendar.last_day)
            method = survey.settings.openings.method
            return Openings.of(survey, method, found[OPENINGS], directions, why)
    return None


def _cold_start(survey: Survey, found: dict[str, Findings], why: str) -> ColdStart | None:
    if COLD_START not in found:
        return None
    return ColdStart.of(survey, survey.settings.coldstart.method, found[COLD_START], why)


@contextmanager
def _side_step(step: str, failures: Failures) -> Iterator[None]:
    """Note a failure and go on. An outage is no step's fault: the whole night tries again."""
    try:
        yield
    except OutageError:
        raise
    except Exception as error:
        log.debug("The step %s failed", step, exc_info=True)
        bug = f"{type(error).__name__}: {error}. Run adsopt {step} --verbose to see more."
        failures[step] = str(error) if isinstance(error, AdsoptError) else bug
