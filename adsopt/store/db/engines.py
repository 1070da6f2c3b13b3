"""Create SQLAlchemy engines for SQLite and MariaDB."""

import ssl
from functools import partial
from typing import Any

import sqlalchemy as sa

from adsopt.errors import UsageError
from adsopt.settings import DatabaseSettings
from adsopt.store.db.address import sqlite_path
from adsopt.store.db.failures import OutageError, explain

# Longer than any model fit, but a crashed machine's lock still expires before the next night.
IDLE_SECONDS = 12 * 3600
TEMP_TABLE_BYTES = 2**29  # a GROUP BY that outgrows this (by default 16 MB) runs at half the speed

# The server's own defaults may silently truncate text, or drop a connection during a long fit.
SESSION = f"""SET SESSION sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION',
    tmp_table_size = {TEMP_TABLE_BYTES}, max_heap_table_size = {TEMP_TABLE_BYTES},
    group_concat_max_len = {2**30}, wait_timeout = {IDLE_SECONDS}
    /*M! , idle_transaction_timeout = 0, idle_readonly_transaction_timeout = 0,
    idle_write_transaction_timeout = 0 */"""


def create_engine(url: sa.URL, settings: DatabaseSettings) -> sa.Engine:
    """The engine raises driver errors as AdsoptErrors, so none is blamed on a single campaign."""
    engine = _sqlite(url, settings) if url.drivername == "sqlite" else _mariadb(url, settings)

    @sa.event.listens_for(engine, "handle_error")
    def fail_clearly(context: sa.engine.ExceptionContext) -> None:
        error, statement = context.original_exception, context.statement or ""
        is_probe = statement.startswith("DESCRIBE")  # has_table expects to catch this error
        if is_probe or not isinstance(context.sqlalchemy_exception, sa.exc.DBAPIError):
            return
        if statement.startswith("ROLLBACK TO SAVEPOINT"):
            # A deadlock or a full disk has rolled back the whole transaction. Continuing would
            # commit only the later part of the night's results.
            raise OutageError(str(error.__context__ or explain(error, url)))
        raise explain(error, url)

    return engine


def non_transactional_engine(connection: sa.Connection, table: str) -> str | None:
    """The name of the table's MariaDB storage engine, if that engine has no transactions."""
    engine: str = sa.inspect(connection).get_table_options(table).get("mysql_engine", "")
    return engine if engine.lower() in ("myisam", "aria", "memory", "csv") else None


def _sqlite(url: sa.URL, settings: DatabaseSettings) -> sa.Engine:
    engine = sa.create_engine(
        url,
        poolclass=sa.NullPool if sqlite_path(url) else sa.StaticPool,
        connect_args={"timeout": settings.connect_seconds, "isolation_level": None},
        hide_parameters=True,
    )

    # By default, the driver opens no transaction for reads or for DDL.
    @sa.event.listens_for(engine, "begin")
    def begin(connection: sa.Connection) -> None:
        writes = connection.get_execution_options().get("writes")
        connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")

    return engine


def _mariadb(url: sa.URL, settings: DatabaseSettings) -> sa.Engine:
    return sa.create_engine(
        "mysql+pymysql://",
        creator=partial(_connect, url, settings, _encryption(dict(url.query))),
        poolclass=sa.NullPool,
        pool_reset_on_return=None,
        isolation_level="REPEATABLE READ",
        hide_parameters=True,
    )


def _connect(url: sa.URL, settings: DatabaseSettings, encryption: dict[str, Any]) -> Any:
    import pymysql
    from pymysql.constants import CLIENT, FIELD_TYPE
    from pymysql.converters import conversions

    options: dict[str, Any] = dict(url.query)
    connection: Any = pymysql.connect(
        host=url.host,
        port=url.port or 0,
        unix_socket=options.get("unix_socket"),
        user=url.username,
        password=options.get("password", url.password or "").encode(),  # else sent as Latin-1
        database=url.database,
        charset="utf8mb4",
        init_command=SESSION,
        client_flag=CLIENT.FOUND_ROWS,
        conv=conversions | {FIELD_TYPE.NEWDECIMAL: float},
        connect_timeout=settings.connect_seconds,
        read_timeout=settings.connect_seconds,
        write_timeout=settings.query_seconds,
        **encryption,
    )
    # PyMySQL has one read timeout for both the handshake and queries, and no public way to change
    # it after connecting.
    connection._read_timeout = settings.query_seconds
    return connection


def _encryption(options: dict[str, Any]) -> dict[str, Any]:
    """Any ssl option requires TLS and a verified certificate, which PyMySQL might not check."""
    if options.get("ssl") == "false":
        return {"ssl_disabled": True}
    if not any(name.startswith("ssl") for name in options):
        return {"ssl_disabled": "unix_socket" in options}
    try:
        context = ssl.create_default_context(cafile=options.get("ssl_ca"))
        if "ssl_cert" in options:
            context.load_cert_chain(options["ssl_cert"], options.get("ssl_key"), password="")
    except OSError as error:
        raise UsageError(
            f"Cannot load the TLS files: {error.strerror}. In the URL, ssl_ca, ssl_cert and "
            "ssl_key must name readable PEM files without a passphrase."
        ) from None
    context.check_hostname = options.get("ssl_check_hostname") != "false"
    return {"ssl": context}
