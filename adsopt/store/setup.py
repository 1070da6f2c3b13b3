"""Create and upgrade the tables."""

from pathlib import Path

import sqlalchemy as sa
from alembic import command
from alembic.config import Config

from adsopt.settings import TableSettings
from adsopt.store.database import Database
from adsopt.store.tables import OWN_TABLES
from adsopt.store.tables.inputs import input_tables

MIGRATIONS = Path(__file__).with_name("migrations")


def set_up(database: Database) -> list[str]:
    """Migrate adsopt's own tables and add the missing inputs. Returns the tables created."""
    with database.transaction(writes=True) as connection:
        database.stored_format(connection)
        inputs = input_tables(database.settings.tables).values()
        exists = sa.inspect(connection).has_table
        missing = [t for t in [*inputs, *OWN_TABLES.sorted_tables] if not exists(t.name)]
        command.upgrade(migration_config(connection), "head")
        for table in missing:
            table.create(connection, checkfirst=True)
    return [table.name for table in missing]


def migration_config(connection: sa.Connection) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    return config


def ddl(dialect: sa.Dialect) -> str:
    """What set_up creates under the default names, as SQL text."""
    statements: list[sa.schema.ExecutableDDLElement] = []
    for table in [*input_tables(TableSettings()).values(), *OWN_TABLES.sorted_tables]:
        statements.append(sa.schema.CreateTable(table))
        statements += map(sa.schema.CreateIndex, sorted(table.indexes, key=lambda i: str(i.name)))
    text = "".join(f"{str(part.compile(dialect=dialect)).strip()};\n\n" for part in statements)
    return text.replace(" \n", "\n").replace("\t", "    ").rstrip() + "\n"
