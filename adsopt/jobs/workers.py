"""Workers, in local processes or on a Dask cluster, that each read the database for themselves."""

import gc
import importlib
import logging
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import (
    BrokenExecutor,
    Executor,
    Future,
    ProcessPoolExecutor,
    ThreadPoolExecutor,
)
from contextlib import ExitStack, contextmanager
from typing import TypeVar

from threadpoolctl import threadpool_limits

from adsopt.errors import AdsoptError, UsageError
from adsopt.store.database import Database
from adsopt.store.snapshot import Catalogue, Snapshot

log = logging.getLogger(__name__)

Item = TypeVar("Item")
Result = TypeVar("Result")
Task = Callable[[Snapshot, Item], Result]


def in_own_snapshot(
    database: Database, catalogue: Catalogue, task: Task[Item, Result], item: Item
) -> Result:
    with threadpool_limits(1), database.reading() as snapshot:
        snapshot.catalogue = catalogue
        return task(snapshot, item)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


@contextmanager
def local_processes(count: int) -> Iterator[Executor]:
    """They begin at once to import the jobs that this process has imported."""
    fresh = multiprocessing.get_context("spawn")  # a fork would share connections and the lock
    jobs = [name for name in sys.modules if name.startswith("adsopt.jobs.")]
    pool = ProcessPoolExecutor(count, fresh, initializer=_follow_parent)
    try:
        with _ctrl_c_held_back():
            for _ in range(count):
                pool.submit(_get_ready, jobs)
        yield pool
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


@contextmanager
def cluster(scheduler: str, wait_seconds: int) -> Iterator[tuple[Executor, int]]:
    """With the number of tasks that it runs at a time."""
    try:
        from distributed import Client
    except ImportError:
        raise UsageError("--scheduler needs Dask. Install adsopt with its dask extra.") from None
    with ExitStack() as stack:
        try:
            client = Client(scheduler, timeout=wait_seconds, set_as_default=False)
            stack.callback(client.close)
            client.wait_for_workers(1, timeout=wait_seconds)
        except (OSError, ValueError) as error:
            raise AdsoptError(
                f"Cannot use the Dask scheduler {scheduler}: {error}. Check that it runs and has "
                "a worker, or leave out --scheduler."
            ) from None
        yield client.get_executor(pure=False), sum(client.nthreads().values())


def side_by_side(
    here: Callable[[Item], Result],
    workers: Executor,
    there: Callable[[Item], Result],
    processes: int,
    items: Sequence[Item],
) -> Iterator[tuple[int, Result]]:
    """Whoever is free takes the next item. What a worker fails at, this process does itself."""
    couriers = ThreadPoolExecutor(processes - 1)  # so that no worker has a queue of its own
    sent = (couriers.submit(lambda it: workers.submit(there, it).result(), item) for item in items)
    errands = dict(enumerate(sent))
    try:
        while errands:
            ready = (number for number, each in errands.items() if each.done() or each.cancel())
            number = next(ready, min(errands))
            errand = errands.pop(number)
            is_ours = errand.cancelled() or _has_failed(errand)
            yield number, here(items[number]) if is_ours else errand.result()
    finally:
        couriers.shutdown(wait=False, cancel_futures=True)


def _has_failed(errand: Future[Result]) -> bool:
    """Waits for it to end."""
    error = errand.exception()
    if isinstance(error, BrokenExecutor):
        log.warning("A worker died, so this process took over. Check the machine's memory.")
    elif error:
        log.debug("A worker failed, so this process took over.", exc_info=error)
    return error is not None


@contextmanager
def _ctrl_c_held_back() -> Iterator[None]:
    """A process that is started meanwhile never gets it, and so leaves it to its parent."""
    if sys.platform == "win32":
        yield
        return
    earlier = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, earlier)


def _get_ready(modules: list[str]) -> None:
    for name in modules:
        importlib.import_module(name)
    threadpool_limits(1)  # the processes have a core each
    gc.freeze()  # or the collector crawls over them all, and the parent waits for it at exit


def _follow_parent() -> None:
    """End with the parent, even if it is killed."""

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()
