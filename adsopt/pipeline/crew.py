"""Who does a job's tasks: this process, perhaps with workers beside it, or a Dask cluster."""

import logging
import math
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack, closing
from functools import partial
from typing import Protocol, TypeVar

from threadpoolctl import threadpool_limits

from adsopt.pipeline.processes import LocalWorkers, local_workers, usual_processes
from adsopt.pipeline.workers import Item, Result, Task, cluster, in_own_snapshot
from adsopt.store.db.database import Database
from adsopt.store.db.failures import OutageError
from adsopt.store.db.snapshot import Snapshot
from adsopt.store.inputs.fingerprint import watch_for_loads

log = logging.getLogger(__name__)

HOTELS_A_PROCESS = 50  # fewer are done before another process has started
FEW = 25  # hotels take as long to read as a share takes to set up
SHARES_A_PROCESS = 2  # so that the one that ends first can take over


class _HasHotels(Protocol):
    @property
    def hotels(self) -> Sequence[str]: ...


Part = TypeVar("Part", bound=_HasHotels)


class Crew:
    """`processes` counts this one; None means as many as there are cores and hotels for."""

    def __init__(self, processes: int | None = 1, scheduler: str | None = None) -> None:
        self._processes, self._scheduler = processes, scheduler
        self._database: Database | None = None  # while workers may be hired
        self._local = LocalWorkers()
        self._cluster: Executor | None = None
        self._hired = ExitStack()
        self.size = 1

    def read(self, database: Database, job: Callable[[Snapshot], Result]) -> Result:
        """Do a job on one state of the inputs, although workers cannot share a snapshot.

        After an outage, the job is called again from its beginning.
        """
        return database.retried(partial(self._read_once, database, job))

    def _read_once(self, database: Database, job: Callable[[Snapshot], Result]) -> Result:
        if self._processes == 1 and not self._scheduler:
            with database.reading() as snapshot:
                return job(snapshot)
        load_arrived = watch_for_loads(database)
        with database.reading() as snapshot:
            self._database = database
            with self._hired:
                self._hired.callback(self._go_on_alone)
                result, was_shared = job(snapshot), self._has_workers
            if not (was_shared and load_arrived(snapshot)):
                return result
            if self._scheduler:
                raise OutageError(
                    "The inputs changed while the workers were reading them, so nothing was "
                    "written. Run again once the load has ended."
                )
            log.info("A load may have arrived while the workers read. Starting again without them.")
            return job(snapshot)

    def hire(self, hotels: int) -> None:
        """Start the workers for this many hotels. They get ready while this process reads on."""
        if self._database is None or self._has_workers:
            return
        if self._scheduler:
            seconds = self._database.settings.database.connect_seconds
            self._cluster, self.size = self._hired.enter_context(cluster(self._scheduler, seconds))
            return
        if (size := self._processes or min(usual_processes(), hotels // HOTELS_A_PROCESS)) > 1:
            self._database = self._database.impatient()
            self._local = self._hired.enter_context(local_workers(size - 1))
            self.size = 1 + self._local.count

    def shares(self, hotels: list[str], most: int) -> list[list[str]]:
        """Even shares of at most so many hotels, and enough of them to keep everyone busy."""
        fewest = 1 if self.size == 1 else min(SHARES_A_PROCESS * self.size, len(hotels) // FEW + 1)
        count = min(len(hotels), max(fewest, math.ceil(len(hotels) / most)))
        ends = [len(hotels) * (number + 1) // count for number in range(count)]
        return [hotels[start:end] for start, end in zip([0, *ends], ends, strict=False)]

    def map(
        self,
        task: Task[Part, Result],
        snapshot: Snapshot,
        parts: Sequence[Part],
        progress: Callable[[int, int], None],
    ) -> list[Result]:
        """Tasks, parts and results may be pickled, so a task is a module-level function.

        `progress` is told how many hotels are done, and of how many.
        """
        results: dict[int, Result] = {}
        total, done = sum(len(part.hotels) for part in parts), 0
        progress(done, total)
        with threadpool_limits(1), closing(self._as_done(task, snapshot, parts)) as finished:
            for number, result in finished:
                results[number] = result
                done += len(parts[number].hotels)
                progress(done, total)
        return [results[number] for number in range(len(parts))]

    def compute(self, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """For work that reads nothing. Its items are large, so they stay on this machine."""
        with threadpool_limits(1):
            results = dict(self._local.side_by_side(work, work, items))
        return [results[number] for number in range(len(items))]

    def _as_done(
        self, task: Task[Item, Result], snapshot: Snapshot, items: Sequence[Item]
    ) -> Generator[tuple[int, Result]]:
        here = partial(task, snapshot)
        if self._database is None:
            yield from enumerate(map(here, items))
            return
        there = partial(in_own_snapshot, self._database, snapshot.catalogue, task)
        if self._cluster:
            yield from enumerate(self._cluster.map(there, items))
        else:
            yield from self._local.side_by_side(here, there, items)

    @property
    def _has_workers(self) -> bool:
        return self._cluster is not None or self._local.count > 0

    def _go_on_alone(self) -> None:
        self._database, self._local, self._cluster, self.size = None, LocalWorkers(), None, 1
