"""One writing command at a time. The kernel or the server holds the lock, so it dies with a run."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from pathlib import Path

import sqlalchemy as sa

from adsopt.errors import AdsoptError
from adsopt.store.db.address import sqlite_path
from adsopt.store.db.database import Database

WAIT_SECONDS = 1  # for a server to notice a dead run, and for a new holder to record itself
NAME = sa.func.concat("adsopt:", sa.func.database())  # a server's databases share its lock names


def try_lock(database: Database) -> AbstractContextManager[bool]:
    """Gives whether the lock was won."""
    if database.url.drivername != "sqlite":
        return _server_lock(database)
    file = _lock_file(database)
    return _file_lock(file) if file else nullcontext(True)


def is_locked(database: Database, connection: sa.Connection) -> bool:
    if database.url.drivername != "sqlite":
        return connection.scalar(sa.select(sa.func.is_used_lock(NAME))) is not None
    file = _lock_file(database)
    if file is None or not file.exists():
        return False
    with suppress(AdsoptError), _file_lock(file, wait_seconds=0) as is_won:
        return not is_won
    return True  # someone who may only read cannot tell a dead run's file from a live one's


@contextmanager
def _server_lock(database: Database) -> Iterator[bool]:
    with closing(database.connect()) as connection:
        try:
            yield bool(connection.scalar(sa.select(sa.func.get_lock(NAME, WAIT_SECONDS))))
        finally:
            connection.invalidate()  # hangs up, which frees the lock, and awaits no answer


def _lock_file(database: Database) -> Path | None:
    """Not the database itself: on macOS and NFS, a lock on that would collide with SQLite's."""
    path = sqlite_path(database.url)
    return Path(f"{path.resolve()}-lock") if path else None


@contextmanager
def _file_lock(file: Path, wait_seconds: float = WAIT_SECONDS) -> Iterator[bool]:
    import filelock

    lock = filelock.FileLock(file)
    try:
        lock.acquire(timeout=wait_seconds)
    except filelock.Timeout:
        pass
    except OSError as error:
        raise AdsoptError(
            f"Cannot create {file}: {error.strerror}. A run must be able to write to the "
            "database's folder; --dry-run need not."
        ) from None
    try:
        yield lock.is_locked
    finally:
        if lock.is_locked:
            with suppress(OSError):
                file.unlink()
            lock.release()
