"""Read the tables whose rows apply from their date until the next row: bids and open countries."""

from collections.abc import Collection
from datetime import date, timedelta

import pandas as pd
import sqlalchemy as sa

from adsopt.domain.calendar import Calendar
from adsopt.domain.names import COUNTRY, SUBCAMPAIGN, InputTable
from adsopt.store.db.snapshot import Snapshot
from adsopt.store.inputs.cleaning import LARGEST, Expression, during, up_to

# Each table's key, and the column that switches it off with a 0.
DATED: dict[InputTable, tuple[list[str], str]] = {
    "metasearches_countries": (COUNTRY, "is_open"),
    "bids": (SUBCAMPAIGN, "bid"),
}


def open_countries(snapshot: Snapshot, hotels: Collection[str], day: date) -> pd.DataFrame:
    """By campaign and country: is_open on the day, with the other columns of _in_force."""
    return _in_force(snapshot, "metasearches_countries", hotels, day)


def bids_in_force(snapshot: Snapshot, hotels: Collection[str], day: date) -> pd.DataFrame:
    """By sub-campaign: the bid on the day, with the other columns of _in_force."""
    return _in_force(snapshot, "bids", hotels, day)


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
    snapshot: Snapshot, table: InputTable, hotels: Collection[str], day: date
) -> pd.DataFrame:
    """By key: the value in force on the day, and the value a `week_ago`.

    `was_off` says whether the value was ever 0. `since` is the date of the first row after the
    last 0 or, if there was no 0, of the key's first row.
    """
    # Nightly bids make millions of rows, so one scan of `rows` lists the keys, and all else is
    # looked up through the index in `other`, which is the same table without the filter on hotels.
    key, value = DATED[table]
    rows, other = snapshot.rows(table, hotels), snapshot.rows(table)
    columns, known = [rows.c[name] for name in key], up_to(rows.c.date, day)
    dated = sa.select(*columns, sa.func.max(rows.c.date).label("date")).where(known)
    newest = dated.group_by(*columns).subquery()
    last_off = dated.where(rows.c[value] == 0).group_by(*columns).subquery()

    def look_up(column: str, of: sa.Subquery, when: Expression, *, latest: bool) -> Expression:
        same_key = (other.c[name] == of.c[name] for name in key)
        order = other.c.date.desc() if latest else other.c.date
        found = sa.select(other.c[column]).where(*same_key, when)
        return found.order_by(order).limit(1).scalar_subquery()

    same_row = (other.c[name] == newest.c[name] for name in [*key, "date"])
    lowest = sa.select(sa.func.min(other.c[value])).where(*same_row).scalar_subquery()
    week_ago = look_up(value, newest, up_to(other.c.date, day - timedelta(7)), latest=True)
    first = look_up("date", newest, sa.true(), latest=False)
    on_again = look_up("date", last_off, other.c.date > last_off.c.date, latest=False)
    now = sa.select(newest, lowest.label(value), week_ago.label("week_ago"), first.label("since"))
    resumed = sa.select(last_off, on_again.label("since"))
    found = newest_rows(snapshot.frame(now, dates=["date", "since"]), key, value)
    off = newest_rows(snapshot.frame(resumed, dates=["date", "since"]), key, "since")
    was_off = found.index.isin(off.index)
    return found.assign(was_off=was_off * 1.0, since=found.since.mask(was_off, off.since))


def of_nights(table: sa.Table, hotels: Collection[str], first: date, last: date) -> Expression:
    """A filter for adsopt's dated tables. BETWEEN would scan the other hotels' rows as well."""
    nights = pd.date_range(first, last).date.tolist()
    return table.c.as_of.in_(nights) & table.c.hotel_id.in_(sorted(hotels))


def newest_rows(frame: pd.DataFrame, key: list[str], value: str) -> pd.DataFrame:
    """Each key's newest row, indexed by key. On a tie, the lower value wins, as it spends less."""
    ordered = frame.dropna(subset="date").sort_values(["date", value], ascending=[False, True])
    return ordered.drop_duplicates(key).set_index(key)
