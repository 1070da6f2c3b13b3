"""Workers that each read the database for themselves, and how to get a Dask cluster's."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import ExitStack, contextmanager
from typing import TypeVar

from threadpoolctl import threadpool_limits

from adsopt.errors import AdsoptError, UsageError
from adsopt.store.db.database import Database
from adsopt.store.db.snapshot import Catalogue, Snapshot

Item = TypeVar("Item")
Result = TypeVar("Result")
Task = Callable[[Snapshot, Item], Result]


def in_own_snapshot(
    database: Database, catalogue: Catalogue, task: Task[Item, Result], item: Item
) -> Result:
    with threadpool_limits(1), database.reading() as snapshot:
        snapshot.catalogue = catalogue
        return task(snapshot, item)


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
