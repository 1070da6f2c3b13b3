"""The frame of every job that decides: one snapshot to read, and one transaction to write."""

from collections.abc import Callable, Mapping
from typing import Any, Protocol, TypeVar

from adsopt.pipeline.request import Request, covered_hotels
from adsopt.settings import Settings
from adsopt.store.db.database import Database
from adsopt.store.db.snapshot import Snapshot
from adsopt.store.outputs.runs import Run, recorded


class Result(Protocol):
    @property
    def faults(self) -> list[str]:
        """What was left out because of a fault, each named."""

    def counts(self) -> Mapping[str, Any]:
        """For the runs row."""

    def write(self, snapshot: Snapshot) -> None: ...


R = TypeVar("R", bound=Result)
Why = TypeVar("Why")


def vet(
    database: Database,
    request: Request,
    why_unpublished: Callable[[Snapshot, Request, Settings], Why],
) -> Why:
    """Before a run begins: refuse a request that can give no result, and ask if it may publish."""

    def read() -> Why:
        with database.reading() as snapshot:
            covered_hotels(snapshot, request, database.settings)
            return why_unpublished(snapshot, request, database.settings)

    return database.retried(read)


def run_job(
    database: Database,
    command: str,
    request: Request,
    decide: Callable[[Snapshot], R],
    *,
    publish: bool,
) -> R:
    """After an outage, `decide` or the result's `write` is called again from its beginning."""

    def write(result: R, run: Run) -> None:
        with database.writing() as snapshot:
            result.write(snapshot)
            run.finish(snapshot, dict(result.counts()), result.faults)

    if not publish:
        return request.crew.read(database, decide)
    with recorded(database, command, request.as_of, request.hotels) as run:
        result = request.crew.read(database, decide)
        database.retried(lambda: write(result, run))
    return result
