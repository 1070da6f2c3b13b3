"""Write and read adsopt's dated tables."""

from collections.abc import Collection
from datetime import date
from typing import Any

import pandas as pd
import sqlalchemy as sa

from adsopt.store.snapshot import Snapshot
from adsopt.store.tables import OWN_TABLES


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
    # Tuples go straight to the driver: SQLAlchemy's work on each value costs more than the insert.
    dialect = snapshot.connection.dialect
    positional = type(dialect)(paramstyle="qmark" if dialect.name == "sqlite" else "format")  # type: ignore[call-arg]
    names = [column.name for column in table.c if column.name in rows]
    statement = table.insert().compile(dialect=positional, column_keys=names)
    columns = (_nullable(rows[name]) for name in names)
    snapshot.connection.exec_driver_sql(str(statement), list(zip(*columns, strict=True)))


def _nullable(values: "pd.Series[Any]") -> list[Any]:
    return values.astype(object).where(values.notna(), None).tolist()
