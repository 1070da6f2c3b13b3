"""The frame of every job that decides: one snapshot to read, and one transaction to write."""

from collections.abc import Callable, Mapping
from datetime import date
from typing import Any, Protocol, TypeVar

from adsopt.store.database import Database
from adsopt.store.runs import recorded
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
    database: Database, command: str, as_of: date, decide: Callable[[Snapshot], R], *, publish: bool
) -> R:
    if not publish:
        with database.reading() as snapshot:
            return decide(snapshot)
    with recorded(database, command, as_of) as run:
        with database.reading() as snapshot:
            result = decide(snapshot)
        with database.writing() as snapshot:
            result.write(snapshot)
            run.finish(snapshot, dict(result.counts()), result.faults)
    return result
