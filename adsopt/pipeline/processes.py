"""Local processes beside this one, which takes over whatever they fail at.

Each has a pipe of its own. ProcessPoolExecutor's share one, so it waits for ever on a process that
is killed while it sends a result, and it cannot end them at Ctrl-C.
"""

import gc
import importlib
import logging
import multiprocessing
import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection
from queue import SimpleQueue
from typing import Any

from threadpoolctl import threadpool_limits

from adsopt.pipeline.workers import Item, Result

log = logging.getLogger(__name__)

MOST_UNASKED = 4  # each takes memory, and a connection to a database that others use too


def usual_processes() -> int:
    """One a core, counting this one."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return min(cores, MOST_UNASKED)


class LocalWorkers:
    """Without pipes, this process does everything."""

    def __init__(self, pipes: Sequence[Connection] = ()) -> None:
        self.count = len(pipes)
        self._idle: SimpleQueue[Connection] = SimpleQueue()
        for pipe in pipes:
            self._idle.put(pipe)

    def side_by_side(
        self, here: Callable[[Item], Result], there: Callable[[Item], Result], items: Sequence[Item]
    ) -> Iterator[tuple[int, Result]]:
        """Each item's number and result, as they are done. Whoever is free takes the next."""
        if not self.count:
            yield from enumerate(map(here, items))
            return
        couriers = ThreadPoolExecutor(self.count)
        try:
            errands = dict(enumerate(couriers.submit(self._ask, there, item) for item in items))
            while errands:
                ready = (number for number, each in errands.items() if each.done() or each.cancel())
                number = next(ready, min(errands))
                errand = errands.pop(number)
                is_ours = errand.cancelled() or _has_failed(errand)
                yield number, here(items[number]) if is_ours else errand.result()
        finally:
            couriers.shutdown(wait=False, cancel_futures=True)

    def _ask(self, work: Callable[[Item], Result], item: Item) -> Result:
        pipe = self._idle.get()
        try:
            pipe.send((work, item))
            answer: tuple[Result, str] = pipe.recv()
        finally:
            self._idle.put(pipe)
        result, failure = answer
        if failure:
            raise RuntimeError(failure)
        return result


@contextmanager
def local_workers(count: int) -> Iterator[LocalWorkers]:
    """As many as the machine allows. They only read, so at the end they are simply killed."""
    pipes = []
    with ExitStack() as stack:
        try:
            for _ in range(count):
                with _blind_to_this_folder(), _ctrl_c_held_back():
                    pipes.append(stack.enter_context(_worker()))
        except OSError as error:
            log.info("A worker cannot be started (%s), so the work goes on without it.", error)
        yield LocalWorkers(pipes)


@contextmanager
def _worker() -> Iterator[Connection]:
    """It begins at once to import the jobs that this process has imported."""
    fresh = multiprocessing.get_context("spawn")  # a fork would share connections and the lock
    jobs = [name for name in sys.modules if name.startswith(("adsopt.jobs.", "adsopt.pipeline."))]
    ours, theirs = fresh.Pipe()
    process = fresh.Process(target=_serve, args=(theirs, jobs), daemon=True)
    with theirs:
        process.start()
    try:
        yield ours
    finally:
        process.kill()
        process.join()


def _has_failed(errand: Future[Any]) -> bool:
    """Waits for it to end."""
    error = errand.exception()
    if isinstance(error, EOFError | OSError):
        log.warning("A worker died, so this process took over. Check the machine's memory.")
    elif error:
        log.debug("A worker failed, so this process took over.", exc_info=error)
    return error is not None


@contextmanager
def _blind_to_this_folder() -> Iterator[None]:
    """Or a process that is started meanwhile would run a user's signal.py as Python's own."""
    earlier = os.environ.get("PYTHONSAFEPATH", "")
    os.environ["PYTHONSAFEPATH"] = "1"
    try:
        yield
    finally:
        os.environ["PYTHONSAFEPATH"] = earlier


@contextmanager
def _ctrl_c_held_back() -> Iterator[None]:
    """A process that is started meanwhile never gets it, and so leaves it to its parent."""
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # now, because starting it lets Ctrl-C through again
    earlier = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, earlier)


def _serve(pipe: Connection, modules: list[str]) -> None:
    """A worker's whole life."""
    threading.Thread(target=_end_with_parent, daemon=True).start()
    for name in modules:
        importlib.import_module(name)
    threadpool_limits(1)  # the processes have a core each
    gc.freeze()  # or the collector crawls over the libraries' objects again and again
    with suppress(EOFError, OSError):  # the parent has gone
        while True:
            work, item = pipe.recv()
            try:
                pipe.send((work(item), ""))
            except Exception:
                pipe.send((None, traceback.format_exc()))


def _end_with_parent() -> None:
    """Even if that is killed in the middle of a task."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
