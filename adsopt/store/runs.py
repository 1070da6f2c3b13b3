"""Record each run that writes: when it began, and how it ended."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import Any

from adsopt import __version__
from adsopt.errors import AdsoptError
from adsopt.store.database import Database
from adsopt.store.snapshot import Snapshot
from adsopt.store.tables.runs import runs


@dataclass(frozen=True)
class Run:
    id: int

    def finish(self, snapshot: Snapshot, counts: dict[str, Any], faults: list[str]) -> None:
        """Call it in the transaction that writes the results, so that the two always agree."""
        self.end(snapshot, "partial" if faults else "done", "\n".join(faults), counts=counts)

    def end(self, snapshot: Snapshot, outcome: str, message: str, **more: Any) -> None:
        ending = {"end": _now(), "outcome": outcome, "message": message[:10_000] or None, **more}
        snapshot.connection.execute(runs.update().where(runs.c.id == self.id), ending)


@contextmanager
def recorded(database: Database, command: str, as_of: date | None) -> Iterator[Run]:
    with database.writing() as snapshot:
        beginning = runs.insert().values(
            command=command,
            as_of=as_of,
            start=_now(),
            outcome="running",
            version=__version__,
            settings=database.settings.without_secrets(),
        )
        run = Run(snapshot.connection.execute(beginning).lastrowid)
    try:
        yield run
    except Exception as error:
        with suppress(AdsoptError), database.writing() as snapshot:
            run.end(snapshot, "failed", str(error))
        raise


def _now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None, microsecond=0)
