"""What the steps beside the bids need: their latest date, and to fail without harming the rest."""

from collections.abc import Callable
from datetime import date

import sqlalchemy as sa

from adsopt.store.db.snapshot import Snapshot
from adsopt.store.outputs.history import FINISHED
from adsopt.store.outputs.results import latest_date
from adsopt.store.tables.runs import runs


def latest_published(snapshot: Snapshot, command: str, table: str) -> date | None:
    """A run that had no row to write counts too."""
    finished = runs.c.command.in_([command, "nightly"]), runs.c.outcome.in_(FINISHED)
    ran = snapshot.connection.scalar(sa.select(sa.func.max(runs.c.as_of)).where(*finished))
    return max(filter(None, [ran, latest_date(snapshot, table)]), default=None)


def write_or_undo(snapshot: Snapshot, write: Callable[[Snapshot], None]) -> None:
    """An error takes back what was written, and leaves the transaction usable."""
    with snapshot.connection.begin_nested():
        write(snapshot)
