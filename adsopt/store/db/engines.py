"""How each of the two databases is connected to."""

import ssl
from functools import partial
from typing import Any

import sqlalchemy as sa

from adsopt.errors import UsageError
from adsopt.settings import DatabaseSettings
from adsopt.store.db.address import sqlite_path
from adsopt.store.db.failures import OutageError, explain

# Longer than any fit, and short enough that a vanished machine's lock ends before the next night.
IDLE_SECONDS = 12 * 3600
SUMS_BYTES = 2**29  # past its default 16 MB the server sums on disk, at half the speed

# The server's own defaults may cut text short unnoticed, or drop a connection during a long fit.
SESSION = f"""SET SESSION sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION',
    tmp_table_size = {SUMS_BYTES}, max_heap_table_size = {SUMS_BYTES},
    group_concat_max_len = {2**20}, wait_timeout = {IDLE_SECONDS}
    /*M! , idle_transaction_timeout = 0, idle_readonly_transaction_timeout = 0,
    idle_write_transaction_timeout = 0 */"""


def create_engine(url: sa.URL, settings: DatabaseSettings) -> sa.Engine:
    """Its failures are AdsoptErrors where they arise, so none passes for one campaign's fault."""
    engine = _sqlite(url, settings) if url.drivername == "sqlite" else _mariadb(url, settings)

    @sa.event.listens_for(engine, "handle_error")
    def fail_clearly(context: sa.engine.ExceptionContext) -> None:
        error, statement = context.original_exception, context.statement or ""
        is_probe = statement.startswith("DESCRIBE")  # has_table awaits its error
        if is_probe or not isinstance(context.sqlalchemy_exception, sa.exc.DBAPIError):
            return
        if statement.startswith("ROLLBACK TO SAVEPOINT"):
            # A deadlock or a full disk has undone the whole transaction. To carry on would write
            # the rest of a night without its beginning.
            raise OutageError(str(error.__context__ or explain(error, url)))
        raise explain(error, url)

    return engine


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
    # The driver waits for a server's greeting as long as for a query, and has no public way to
    # tell the two apart.
    connection._read_timeout = settings.query_seconds
    return connection


def _encryption(options: dict[str, Any]) -> dict[str, Any]:
    """Any ssl option demands TLS and a verified server; the driver's own may skip the check."""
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
