"""A database, lent out one transaction at a time."""

from collections.abc import Iterator
from contextlib import contextmanager

import sqlalchemy as sa

from adsopt.errors import AdsoptError
from adsopt.settings import Settings
from adsopt.store.address import describe, parse_url
from adsopt.store.engines import create_engine, sqlite_path
from adsopt.store.snapshot import Snapshot
from adsopt.store.tables import FORMAT, FORMAT_TABLE, OWN_TABLES


class Database:
    def __init__(self, settings: Settings, url: str | None = None) -> None:
        """Nothing is opened yet. Without a URL, the one in the settings serves."""
        self.settings = settings
        self.url = parse_url(url or settings.database.url.get_secret_value())
        self.name = describe(self.url)
        self._engine = create_engine(self.url, settings.database)

    @contextmanager
    def reading(self) -> Iterator[Snapshot]:
        """One consistent view: a load that arrives meanwhile is not seen."""
        with self._ready_transaction(writes=False) as snapshot:
            yield snapshot

    @contextmanager
    def writing(self) -> Iterator[Snapshot]:
        """All of it is written, or none."""
        with self._ready_transaction(writes=True) as snapshot:
            yield snapshot

    @contextmanager
    def transaction(self, *, writes: bool) -> Iterator[sa.Connection]:
        """A transaction that asks for no tables, and creates a missing SQLite file."""
        try:
            with self._engine.execution_options(writes=writes).begin() as connection:
                yield connection
        except sa.exc.DBAPIError as error:
            raise AdsoptError(
                f"Cannot use the {self.name}: {error.orig}. Check --database and the server."
            ) from None

    def stored_format(self, connection: sa.Connection) -> str | None:
        """The format of adsopt's own tables, if it has any. A later release's is refused."""
        if not sa.inspect(connection).has_table(FORMAT_TABLE):
            return None
        version = sa.table(FORMAT_TABLE, sa.column("version_num", sa.String))
        stored: str | None = connection.scalar(sa.select(version.c.version_num))
        if stored is not None and stored > FORMAT:
            raise AdsoptError(
                f"The {self.name} is in format {stored}, from a newer adsopt; this one reads "
                f"{FORMAT}. Upgrade adsopt. Nothing was changed."
            )
        return stored

    @contextmanager
    def _ready_transaction(self, *, writes: bool) -> Iterator[Snapshot]:
        path = sqlite_path(self.url)
        if path and not path.exists():
            raise AdsoptError(
                f"There is no {self.name}. Check --database, or create it with: adsopt init-db"
            )
        with self.transaction(writes=writes) as connection:
            self._check_tables(connection)
            yield Snapshot(connection, self.settings.tables)

    def _check_tables(self, connection: sa.Connection) -> None:
        stored = self.stored_format(connection)
        inspector = sa.inspect(connection)
        needed = [*self.settings.tables.model_dump().values(), *OWN_TABLES.tables]
        if missing := [name for name in needed if not inspector.has_table(name)]:
            raise AdsoptError(
                f"The {self.name} lacks these tables: {', '.join(missing)}. "
                "Run adsopt init-db, or name your own inputs under [tables] in the settings."
            )
        if stored != FORMAT:
            raise AdsoptError(f"The {self.name} is in an older format. Run: adsopt init-db")
