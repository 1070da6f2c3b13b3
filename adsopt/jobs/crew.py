"""Worker processes, here or on a Dask cluster, that each read the database for themselves."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import TypeVar

from threadpoolctl import threadpool_limits

from adsopt.errors import AdsoptError, UsageError
from adsopt.store.database import Database
from adsopt.store.failures import OutageError
from adsopt.store.fingerprint import bars_loads, fingerprint
from adsopt.store.snapshot import Snapshot

Item = TypeVar("Item")
Result = TypeVar("Result")
Task = Callable[[Snapshot, Item], Result]


class Crew:
    """Tasks, items and results are pickled on their way, so tasks are module-level functions."""

    def __init__(self, database: Database, workers: int, scheduler: str | None) -> None:
        self._database, self._workers, self._scheduler = database, workers, scheduler
        self._executor: Executor | None = None
        self._to_close = ExitStack()

    def map(self, task: Task[Item, Result], items: Iterable[Item]) -> Iterator[Result]:
        if self._executor is None:
            self._executor = self._cluster() if self._scheduler else self._processes()
        try:
            yield from self._executor.map(partial(_in_own_snapshot, self._database, task), items)
        except BrokenExecutor:
            self.close()
            raise OutageError("A worker process died. Check memory, or lower --workers.") from None

    def confirm(self, snapshot: Snapshot) -> None:
        """Refuse the results unless the inputs are still what this snapshot sees."""
        if bars_loads(snapshot):
            return
        with self._database.reading() as now:
            if fingerprint(now) != fingerprint(snapshot):
                raise OutageError(
                    "The inputs changed while the workers were reading them, so nothing was "
                    "written. Run again once the load has ended."
                )

    def close(self) -> None:
        self._executor = None
        self._to_close.close()

    def _processes(self) -> Executor:
        fresh = multiprocessing.get_context("spawn")  # a fork would share connections and the lock
        pool = ProcessPoolExecutor(self._workers, fresh, initializer=_follow_parent)
        self._to_close.callback(pool.shutdown, cancel_futures=True)
        return pool

    def _cluster(self) -> Executor:
        try:
            from distributed import Client
        except ImportError:
            raise UsageError(
                "--scheduler needs Dask. Install adsopt with its dask extra."
            ) from None
        seconds = self._database.settings.database.connect_seconds
        with _reaching(self._scheduler):
            client = Client(self._scheduler, timeout=seconds, set_as_default=False)
            self._to_close.callback(client.close)
            client.wait_for_workers(1, timeout=seconds)
        executor: Executor = client.get_executor(pure=False)
        return executor


@contextmanager
def _reaching(scheduler: str | None) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        raise AdsoptError(
            f"Cannot use the Dask scheduler {scheduler}: {error}. Check that it runs and has a "
            "worker, or leave out --scheduler."
        ) from None


def _in_own_snapshot(database: Database, task: Task[Item, Result], item: Item) -> Result:
    with threadpool_limits(1), database.reading() as snapshot:
        return task(snapshot, item)


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and end with it even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()
