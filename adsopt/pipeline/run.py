"""A run reads one state of the inputs, and shares its tasks out to an executor."""

import logging
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from adsopt.domain.calendar import Calendar
from adsopt.pipeline.executor import LocalExecutor, dask_executor, default_processes
from adsopt.pipeline.request import Request, requested_hotels
from adsopt.settings import Settings
from adsopt.store.db.database import Database
from adsopt.store.db.failures import OutageError
from adsopt.store.db.snapshot import Snapshot
from adsopt.store.inputs.campaigns import active_hotels
from adsopt.store.inputs.fingerprint import watch_for_loads

log = logging.getLogger(__name__)

T = TypeVar("T")

HOTELS_PER_PROCESS = 50  # fewer are done before another process has started
MIN_CHUNK_HOTELS = 25  # smaller chunks spend more time on set-up than on reading
MAX_CHUNK_HOTELS = 200  # bounds a task's memory
CHUNKS_PER_PROCESS = 2  # so that a process that finishes early has more to take


class SharedInputs:
    """Gives each task a snapshot: the run's own in this process, and a new one in a worker."""

    def __init__(self, snapshot: Snapshot, workers_database: Database) -> None:
        self._snapshot: Snapshot | None = snapshot
        self._database, self._table_cache = workers_database, snapshot.table_cache
        self.was_sent_to_worker = False

    def __getstate__(self) -> dict[str, Any]:
        self.was_sent_to_worker = True
        return vars(self) | {"_snapshot": None}

    def call(self, task: Callable[..., T], *arguments: Any) -> T:
        if self._snapshot:
            return task(self._snapshot, *arguments)
        with threadpool_limits(1), self._database.reading() as snapshot:
            snapshot.table_cache = self._table_cache
            return task(snapshot, *arguments)


@dataclass(frozen=True)
class Run:
    request: Request
    settings: Settings
    calendar: Calendar
    hotels: list[str]  # those that the request covers
    snapshot: Snapshot
    inputs: SharedInputs
    executor: Executor
    processes: int
    why_unpublished: Mapping[str, str] = field(default_factory=dict)  # by step

    def chunks(self, hotels: list[str]) -> list[list[str]]:
        """Divides hotels evenly among enough tasks to keep every process busy."""
        wanted = min(CHUNKS_PER_PROCESS * self.processes, len(hotels) // MIN_CHUNK_HOTELS + 1)
        count = max(wanted if self.processes > 1 else 1, math.ceil(len(hotels) / MAX_CHUNK_HOTELS))
        ends = sorted({len(hotels) * number // count for number in range(count + 1)})
        return [hotels[start:end] for start, end in pairwise(ends)]

    def map(
        self, doing: str, task: Callable[..., T], chunks: Sequence[list[str]], *more: Iterable[Any]
    ) -> list[T]:
        """Calls task(snapshot, hotels, *more) for each chunk of hotels. All must be picklable."""
        results, done, total = [], 0, sum(map(len, chunks))
        self.request.progress(doing, done, total)
        found = self.executor.map(partial(self.inputs.call, task), chunks, *more)
        for hotels, result in zip(chunks, found, strict=True):
            results.append(result)
            done += len(hotels)
            self.request.progress(doing, done, total)
        return results


def run_job(database: Database, request: Request, job: Callable[[Run], T]) -> T:
    """Calls `job`, which must write nothing. After an outage it is called again."""
    return database.retried(partial(_on_unchanged_inputs, database, request, job))


def _on_unchanged_inputs(database: Database, request: Request, job: Callable[[Run], T]) -> T:
    """Workers cannot share a snapshot, so their results count only if no load came meanwhile."""
    settings, calendar = database.settings, database.settings.data.calendar(request.as_of)
    load_arrived = watch_for_loads(database)
    with threadpool_limits(1), database.reading() as snapshot:
        hotels = requested_hotels(snapshot, request, calendar)
        # This process takes over from a local worker, which therefore never waits for a lock.
        inputs = SharedInputs(
            snapshot, database if request.scheduler else database.without_waiting()
        )
        run = partial(Run, request, settings, calendar, hotels, snapshot, inputs)
        with ExitStack() as stack:
            result = job(run(*_start_executor(request, settings, snapshot, stack)))
        if not (inputs.was_sent_to_worker and load_arrived(snapshot)):
            return result
        if request.scheduler:
            raise OutageError(
                "The inputs changed while the workers were reading them, so nothing was "
                "written. Run again once the load has ended."
            )
        log.info("A load may have arrived while the workers read. Starting again without them.")
        return job(run(LocalExecutor(), 1))


def _start_executor(
    request: Request, settings: Settings, snapshot: Snapshot, stack: ExitStack
) -> tuple[Executor, int]:
    if address := request.scheduler:
        return stack.enter_context(dask_executor(address, settings.database.connect_seconds))
    useful = max(1, len(active_hotels(snapshot)) // HOTELS_PER_PROCESS)
    processes = request.workers or min(default_processes(), useful)
    return stack.enter_context(LocalExecutor(processes)), processes
