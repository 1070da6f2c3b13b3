"""How each of the two databases is connected to."""

from pathlib import Path

import sqlalchemy as sa

from adsopt.settings import DatabaseSettings


def create_engine(url: sa.URL, settings: DatabaseSettings) -> sa.Engine:
    return _sqlite(url, settings) if url.drivername == "sqlite" else _mariadb(url, settings)


def sqlite_path(url: sa.URL) -> Path | None:
    """None for MariaDB, and for a database in memory."""
    if url.drivername != "sqlite" or url.database in (None, "", ":memory:"):
        return None
    return Path(url.database or "")


def _sqlite(url: sa.URL, settings: DatabaseSettings) -> sa.Engine:
    engine = sa.create_engine(
        url,
        poolclass=sa.NullPool if sqlite_path(url) else sa.StaticPool,
        connect_args={"timeout": settings.connect_seconds, "isolation_level": None},
        hide_parameters=True,
    )

    # Left to itself, the driver opens no transaction for reads or for DDL.
    @sa.event.listens_for(engine, "begin")
    def begin(connection: sa.Connection) -> None:
        writes = connection.get_execution_options().get("writes")
        connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")

    return engine


def _mariadb(url: sa.URL, settings: DatabaseSettings) -> sa.Engine:
    from pymysql.constants import FIELD_TYPE
    from pymysql.converters import conversions

    return sa.create_engine(
        url,
        poolclass=sa.NullPool,
        isolation_level="REPEATABLE READ",
        connect_args={
            "connect_timeout": settings.connect_seconds,
            "read_timeout": settings.query_seconds,
            "write_timeout": settings.query_seconds,
            "conv": conversions | {FIELD_TYPE.NEWDECIMAL: float},
        },
        hide_parameters=True,
    )
