"""The whole night: trends, openings, cold start and bids, from one reading and one fit."""

import logging
from collections import ChainMap
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeVar

from adsopt.bidding.results import BidResults
from adsopt.errors import AdsoptError
from adsopt.jobs import coldstart_init, monitor_trends, open_countries, suggest_bids
from adsopt.jobs.coldstart_init import ColdStart, start_batch
from adsopt.jobs.monitor_trends import Trends, find_trends
from adsopt.jobs.open_countries import Openings, opening_step
from adsopt.jobs.suggest_bids import BidRun, plan_batch
from adsopt.pipeline.request import Progress, Request, no_progress
from adsopt.pipeline.run import run_job, vet
from adsopt.pipeline.side_steps import Findings, Step
from adsopt.pipeline.survey import Batch, Survey
from adsopt.settings import Settings
from adsopt.store.db.database import Database
from adsopt.store.db.failures import OutageError
from adsopt.store.db.snapshot import Snapshot
from adsopt.store.outputs.side_steps import write_or_undo
from adsopt.store.outputs.trends import stored_directions

log = logging.getLogger(__name__)

TRENDS = "monitor-trends"
OPENINGS = "open-countries"
COLD_START = "coldstart-init"
BIDS = "suggest-bids"

T = TypeVar("T")


class Failures(dict[str, str]):
    """What went wrong, by side step."""

    def attempt(self, step: str, work: Callable[[], T]) -> T | None:
        """None if the step fails, now or before. An outage is no step's: the night tries again."""
        try:
            return None if step in self else work()
        except OutageError:
            raise
        except Exception as error:
            log.debug("The step %s failed", step, exc_info=True)
            bug = f"{type(error).__name__}: {error}. Run adsopt {step} --verbose to see more."
            self[step] = str(error) if isinstance(error, AdsoptError) else bug
            return None


@dataclass(frozen=True)
class NightlyRun:
    """A side step that failed to decide has no result."""

    trends: Trends | None
    openings: Openings | None
    cold_start: ColdStart | None
    bids: BidRun
    failures: Failures
    failed_writes: Failures = field(default_factory=Failures)

    @property
    def results(self) -> dict[str, Trends | Openings | ColdStart | BidRun]:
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
                self.failed_writes.attempt(step, partial(write_or_undo, snapshot, result.write))

    def counts(self) -> dict[str, Any]:
        return {step: result.counts() for step, result in self.results.items()}


def nightly(database: Database, request: Request, progress: Progress = no_progress) -> NightlyRun:
    settings = database.settings
    why = vet(database, request, _why_unpublished)

    def decide(snapshot: Snapshot) -> NightlyRun:
        failures, asked = Failures(), (snapshot, request, settings, progress)
        trends = failures.attempt(TRENDS, lambda: _trends(*asked, why[TRENDS]))
        survey = _survey(*asked, failures)
        found, sheets = _plan_hotels(survey, failures)
        openings = failures.attempt(OPENINGS, lambda: _openings(survey, found, trends, why))
        cold_start = failures.attempt(COLD_START, lambda: _cold_start(survey, found, why))
        bids = BidRun.of(survey, settings.bidding.strategy, sheets, why[BIDS])
        return NightlyRun(trends, openings, cold_start, bids, failures)

    return run_job(database, "nightly", request, decide, publish=not all(why.values()))


def _why_unpublished(snapshot: Snapshot, request: Request, settings: Settings) -> dict[str, str]:
    asked = snapshot, request, settings
    return {
        TRENDS: monitor_trends.why_unpublished(*asked, settings.trends.detector),
        OPENINGS: open_countries.why_unpublished(*asked, settings.openings.method),
        COLD_START: coldstart_init.why_unpublished(*asked, settings.coldstart.method),
        BIDS: suggest_bids.why_unpublished(*asked, settings.bidding.strategy),
    }


def _trends(
    snapshot: Snapshot, request: Request, settings: Settings, progress: Progress, why: str
) -> Trends:
    return replace(find_trends(snapshot, request, settings, progress), why_unpublished=why)


def _survey(
    snapshot: Snapshot, request: Request, settings: Settings, progress: Progress, failures: Failures
) -> Survey:
    """A market that cannot be learned fails the steps that pool, and stops no other."""
    survey = partial(Survey, snapshot, settings, request, progress)
    if settings.bidding.strategy == "pooled":
        return survey(pools=True)
    pools = {
        OPENINGS: settings.openings.method == "forecast",
        COLD_START: settings.coldstart.method == "pooled",
    }
    pooled = survey(pools=True)
    markets = [failures.attempt(step, lambda: pooled.market) for step in pools if pools[step]]
    return pooled if any(markets) else survey(pools=False)


def _plan_hotels(
    survey: Survey, failures: Failures
) -> tuple[dict[str, Findings], list[BidResults]]:
    """Each side step's findings, and the bids. A step that fails in one batch has failed."""
    settings = survey.settings
    steps: dict[str, Step] = {COLD_START: partial(start_batch, settings.coldstart.method, "")}
    if step := failures.attempt(OPENINGS, lambda: opening_step(survey, settings.openings.method)):
        steps[OPENINGS] = step
    batches = survey.map(partial(_plan_batch, steps, failures), "Planning hotels")
    found, sheets, failed = zip(*batches, strict=True)
    failures.update(ChainMap(*failed))
    joined = {name: Findings.joined([each[name] for each in found]) for name in steps}
    return joined, list(sheets)


def _plan_batch(
    steps: dict[str, Step], earlier: Failures, batch: Batch
) -> tuple[dict[str, Findings], BidResults, Failures]:
    failures = Failures(earlier)
    found = {
        name: failures.attempt(name, partial(step, batch)) or Findings()
        for name, step in steps.items()
    }
    curves = None if COLD_START in failures else found[COLD_START].rows
    return found, plan_batch(batch.settings.bidding.strategy, batch, curves), failures


def _openings(
    survey: Survey, found: dict[str, Findings], trends: Trends | None, why: dict[str, str]
) -> Openings:
    """Tonight's trends serve only where they are the whole portfolio's."""
    if trends and not survey.request.hotels:
        directions = trends.directions()
    else:
        directions = stored_directions(survey.snapshot, survey.calendar.last_day)
    method = survey.settings.openings.method
    return Openings.of(survey, method, found[OPENINGS], directions, why[OPENINGS])


def _cold_start(survey: Survey, found: dict[str, Findings], why: dict[str, str]) -> ColdStart:
    method = survey.settings.coldstart.method
    return ColdStart.of(survey, method, found[COLD_START], why[COLD_START])
