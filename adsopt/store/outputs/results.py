"""Write and read adsopt's dated tables."""

from collections.abc import Collection, Iterator
from datetime import date
from typing import Any

import numpy as np
import pandas as pd
import sqlalchemy as sa

from adsopt.store.db.snapshot import Snapshot
from adsopt.store.tables import OWN_TABLES

STATEMENT_ROWS = 50  # SQLite inserts them twice as fast together as one by one
STATEMENT_CHARACTERS = 250_000  # under 1 MB in any script, the smallest usual max_allowed_packet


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
    """Insert the table's own columns of a frame, whose dates are ISO text. NaN becomes NULL."""
    if rows.empty:
        return
    # Rows go straight to the driver: SQLAlchemy's work on each value costs more than the insert.
    connection = snapshot.connection
    names = [column.name for column in table.c if column.name in rows]
    statement = str(table.insert().compile(connection, column_keys=names))
    start, _, marks = statement.rpartition(" VALUES ")
    if connection.dialect.name == "sqlite":
        for count, values in _bound_values(rows[names]):
            connection.exec_driver_sql(f"{start} VALUES {','.join([marks] * count)}", values)
    else:
        for literals in _escaped_values(connection, rows[names]):
            text = f"{start.replace('%%', '%')} VALUES {literals}"
            connection.exec_driver_sql(text, None, {"no_parameters": True})


def _bound_values(rows: pd.DataFrame) -> Iterator[tuple[int, list[tuple[Any, ...]]]]:
    """How many rows a statement takes, and the values for each time that it is run."""
    cells = np.where(rows.isna(), np.array(None), rows.to_numpy(object))
    rest, most = np.split(cells, [len(rows) % STATEMENT_ROWS])
    for count, part in ((len(rest), rest), (STATEMENT_ROWS, most)):
        if len(part):
            yield count, list(map(tuple, part.reshape(len(part) // count, -1).tolist()))


def _escaped_values(connection: sa.Connection, rows: pd.DataFrame) -> Iterator[str]:
    """PyMySQL escapes each distinct value once. Left to itself, it would escape every cell."""
    driver: Any = connection.connection.driver_connection
    columns = []
    for _, column in rows.items():
        codes, distinct = pd.factorize(column)
        literals = [*map(driver.escape, distinct.tolist()), "NULL"]
        columns.append(np.array(literals, object)[codes].tolist())
    tuples = [f"({','.join(row)})" for row in zip(*columns, strict=True)]
    step = max(1, STATEMENT_CHARACTERS // max(map(len, tuples)))
    return (",".join(tuples[at : at + step]) for at in range(0, len(tuples), step))
