"""Storage for a night's optional steps, which may fail without losing the bids."""

from collections.abc import Callable
from datetime import date

import sqlalchemy as sa

from adsopt.store.db.snapshot import Snapshot
from adsopt.store.outputs.history import FINISHED
from adsopt.store.outputs.results import latest_date
from adsopt.store.tables.bids import runs


def latest_published(snapshot: Snapshot, command: str, table: str) -> date | None:
    """The latest date that the command published, even if it had no rows to write."""
    finished = runs.c.command.in_([command, "nightly"]), runs.c.outcome.in_(FINISHED)
    ran = snapshot.connection.scalar(sa.select(sa.func.max(runs.c.as_of)).where(*finished))
    return max(filter(None, [ran, latest_date(snapshot, table)]), default=None)


def write_or_undo(snapshot: Snapshot, write: Callable[[Snapshot], None]) -> None:
    """Write within a savepoint: an error undoes this write, and leaves the transaction usable."""
    with snapshot.connection.begin_nested():
        write(snapshot)
