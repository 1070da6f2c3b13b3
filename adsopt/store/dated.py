"""Tables whose rows hold from their date until the next row: bids, and open countries."""

from collections.abc import Collection
from datetime import date

import pandas as pd
import sqlalchemy as sa

from adsopt.domain.calendar import Calendar
from adsopt.domain.names import COUNTRY, SUBCAMPAIGN, InputTable
from adsopt.store.cleaning import LARGEST, Expression, during, up_to
from adsopt.store.snapshot import Snapshot


def open_countries(snapshot: Snapshot, hotels: Collection[str], day: date) -> pd.DataFrame:
    """By country of a campaign: is_open on the day, and `since` when; see _in_force."""
    return _in_force(snapshot, "metasearches_countries", COUNTRY, "is_open", hotels, day)


def bids_in_force(snapshot: Snapshot, hotels: Collection[str], day: date) -> pd.DataFrame:
    """By sub-campaign: the bid on the day, and `since` when it has been above 0."""
    return _in_force(snapshot, "bids", SUBCAMPAIGN, "bid", hotels, day)


def last_bids_seen(
    snapshot: Snapshot, hotels: Collection[str], calendar: Calendar, day: date
) -> pd.DataFrame:
    """By sub-campaign: the newest bid_device that a run may see, up to the day."""
    rows = snapshot.rows("observations", hotels)
    key = [rows.c[name] for name in SUBCAMPAIGN]
    seen = during(rows.c.date, calendar.day(calendar.memory_days - 1), min(day, calendar.last_day))
    usable = rows.c.bid_device.between(0, LARGEST)
    newest = sa.select(*key, sa.func.max(rows.c.date).label("date")).where(seen, usable)
    latest = newest.group_by(*key).subquery()
    same_day = sa.and_(*(rows.c[name] == latest.c[name] for name in ["date", *SUBCAMPAIGN]))
    query = sa.select(latest, rows.c.bid_device.label("bid")).join_from(latest, rows, same_day)
    return newest_rows(snapshot.frame(query.where(usable), dates=["date"]), SUBCAMPAIGN, "bid")


def _in_force(
    snapshot: Snapshot,
    table: InputTable,
    key: list[str],
    value: str,
    hotels: Collection[str],
    day: date,
) -> pd.DataFrame:
    """`since` is the first date after the last 0, and `was_off` says whether there was one."""
    rows, other = snapshot.rows(table, hotels), snapshot.rows(table)
    columns = [rows.c[name] for name in key]
    spans = (
        sa.select(
            *columns,
            sa.func.min(rows.c.date).label("first"),
            sa.func.max(rows.c.date).label("date"),
            sa.func.max(sa.case((rows.c[value] == 0, rows.c.date))).label("last_off"),
        )
        .where(up_to(rows.c.date, day))
        .group_by(*columns)
        .subquery()
    )

    def least(column: Expression, when: Expression) -> Expression:
        same_key = (other.c[name] == spans.c[name] for name in key)
        return sa.select(sa.func.min(column)).where(*same_key, when).scalar_subquery()

    was_off = spans.c.last_off.is_not(None)
    on_again = least(other.c.date, other.c.date > spans.c.last_off)
    query = sa.select(
        *(spans.c[name] for name in [*key, "date"]),
        least(other.c[value], other.c.date == spans.c.date).label(value),
        sa.case((was_off, on_again), else_=spans.c.first).label("since"),
        was_off.label("was_off"),
    )
    return newest_rows(snapshot.frame(query, dates=["date", "since"]), key, value)


def newest_rows(frame: pd.DataFrame, key: list[str], value: str) -> pd.DataFrame:
    """One row a key, as its index. Of two on one date, the lower value is the safer."""
    ordered = frame.dropna(subset="date").sort_values(["date", value], ascending=[False, True])
    return ordered.drop_duplicates(key).set_index(key)
