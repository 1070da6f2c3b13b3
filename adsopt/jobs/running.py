"""The frame of every job that decides: one snapshot to read, and one transaction to write."""

from collections.abc import Callable, Mapping, Sequence
from datetime import date
from typing import Any, Protocol, TypeVar

from adsopt.store.database import Database
from adsopt.store.runs import Run, recorded
from adsopt.store.snapshot import Snapshot


class Result(Protocol):
    @property
    def faults(self) -> list[str]:
        """What was left out because of a fault, each named."""

    def counts(self) -> Mapping[str, Any]:
        """For the runs row."""

    def write(self, snapshot: Snapshot) -> None: ...


R = TypeVar("R", bound=Result)


def run_job(
    database: Database,
    command: str,
    as_of: date,
    decide: Callable[[Snapshot], R],
    *,
    publish: bool,
    hotels: Sequence[str] = (),
) -> R:
    """After an outage, `decide` or the result's `write` is called again from its beginning.

    `hotels` are those that the user singled out, so that status can tell this from a whole night.
    """

    def read() -> R:
        with database.reading() as snapshot:
            return decide(snapshot)

    def write(result: R, run: Run) -> None:
        with database.writing() as snapshot:
            result.write(snapshot)
            run.finish(snapshot, dict(result.counts()), result.faults)

    if not publish:
        return database.retried(read)
    with recorded(database, command, as_of, hotels) as run:
        result = database.retried(read)
        database.retried(lambda: write(result, run))
    return result
