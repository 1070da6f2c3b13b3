"""Write and read adsopt's dated tables."""

from collections.abc import Collection, Iterator
from datetime import date
from typing import Any

import numpy as np
import pandas as pd
import sqlalchemy as sa

from adsopt.store.db.snapshot import Snapshot
from adsopt.store.tables import OWN_TABLES

MAX_STATEMENT_CHARACTERS = 250_000  # at most 1 MB, the smallest usual max_allowed_packet


def latest_date(snapshot: Snapshot, table: str) -> date | None:
    newest = sa.func.max(OWN_TABLES.tables[table].c.as_of)
    latest: date | None = snapshot.connection.scalar(sa.select(newest))
    return latest


def replace_rows(
    snapshot: Snapshot, table: str, as_of: date, rows: pd.DataFrame, **only: Collection[str]
) -> None:
    """Replace a date's rows. Each filter that is not empty, such as hotel_id, narrows them."""
    target = OWN_TABLES.tables[table]
    narrowed = (target.c[name].in_(values) for name, values in only.items() if values)
    snapshot.connection.execute(target.delete().where(target.c.as_of == as_of, *narrowed))
    insert_rows(snapshot, target, rows.assign(as_of=as_of.isoformat()))


def insert_rows(snapshot: Snapshot, table: sa.TableClause, rows: pd.DataFrame) -> None:
    """Insert those of the frame's columns that the table has. Dates are ISO text; NaN is NULL."""
    if rows.empty:
        return
    # The rows go straight to the driver. Through SQLAlchemy's insert(), importing a week of
    # 535 campaigns takes nearly twice the CPU time, on either database.
    connection = snapshot.connection
    names = [column.name for column in table.c if column.name in rows]
    statement = str(table.insert().compile(connection, column_keys=names))
    if connection.dialect.name == "sqlite":
        columns = (np.where(rows[n].isna(), np.array(None), rows[n]).tolist() for n in names)
        connection.exec_driver_sql(statement, list(zip(*columns, strict=True)))
    else:
        start = statement.rpartition(" VALUES ")[0].replace("%%", "%")
        for values in _escaped_values(connection, rows[names]):
            connection.exec_driver_sql(f"{start} VALUES {values}", None, {"no_parameters": True})


def _escaped_values(connection: sa.Connection, rows: pd.DataFrame) -> Iterator[str]:
    """The rows as SQL text for MariaDB, in pieces that each fit in one statement.

    Each distinct value is escaped once, whereas PyMySQL's executemany escapes every cell. That
    saves a quarter of the CPU time of importing a week of 535 campaigns.
    """
    driver: Any = connection.connection.driver_connection
    columns = []
    for _, column in rows.items():
        codes, distinct = pd.factorize(column)
        literals = [*map(driver.escape, distinct.tolist()), "NULL"]
        columns.append(np.array(literals, object)[codes].tolist())
    tuples = [f"({','.join(row)})" for row in zip(*columns, strict=True)]
    step = max(1, MAX_STATEMENT_CHARACTERS // max(map(len, tuples)))
    return (",".join(tuples[at : at + step]) for at in range(0, len(tuples), step))
