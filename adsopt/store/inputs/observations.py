"""The three sums of observations that a night needs. Rows are cleaned and merged in SQL."""

import math
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd
import sqlalchemy as sa

from adsopt.domain.calendar import Calendar
from adsopt.domain.columns import Ints
from adsopt.domain.names import CAMPAIGN, SUBCAMPAIGN
from adsopt.store.db.snapshot import Snapshot
from adsopt.store.inputs.cleaning import Expression, broken_rule, during, is_clean, observed_bid

# Thirty levels to a power of ten, so that restating a currency moves no bid across an edge.
LEVELS_A_LOG_UNIT = 30 / math.log(10)
FINE_DAYS = 14  # older days get half as many levels: a curve's steps have moved since
REAL: Expression = sa.literal_column("0e0")  # added to a count, so that no absurd one overflows
TRAFFIC = ["eligible_impressions", "impressions", "clicks", "cost"]
BOOKINGS = ["conversions", "conversion_value"]
MERGED = ["date", *SUBCAMPAIGN, *TRAFFIC, *BOOKINGS]
SORT_KEY = ("user_country", "device", "metasearch", "hotel_id")  # rows differ soonest by the first
BITS = 64
EVERY_ROW = 2**62  # a LIMIT that leaves nothing out


def sums_by_day(snapshot: Snapshot, hotels: Collection[str], calendar: Calendar) -> pd.DataFrame:
    """The window's clean rows, by campaign and date."""
    rows = snapshot.rows("observations", hotels)
    switched_on = sa.case((rows.c.bid_device == 0, 0), else_=rows.c.eligible_impressions + REAL)
    eligible = sa.func.sum(switched_on).label("eligible_impressions")
    others = sums(rows, ["impressions", "clicks", "cost", *BOOKINGS])
    query = by_campaign_and_day(rows, sa.func.count().label("rows"), eligible, *others)
    clean = query.where(in_window(rows, calendar), is_clean(rows, rows.c.bid_device))
    return snapshot.frame(clean, dates=["date"])


def sums_by_bid_level(
    snapshot: Snapshot, hotels: Collection[str], calendar: Calendar, bad_days: pd.DataFrame
) -> pd.DataFrame:
    """The window by sub-campaign, period and bid level, and apart by the rule that rows break."""

    def wanted(rows: sa.Subquery) -> list[Expression]:
        return [in_window(rows, calendar), *_outside(snapshot, rows, bad_days)]

    def with_own_bid(rows: sa.Subquery) -> sa.Executable:
        own = sa.select(rows).where(*wanted(rows), rows.c.bid_device.is_not(None))
        return _by_bid_level(snapshot, own.subquery(), calendar)

    def with_listed_bid(rows: sa.Subquery) -> sa.Executable:
        listed = sa.select(*rows.c[tuple(MERGED)], observed_bid(snapshot, rows).label("bid_device"))
        # The limit keeps the database from merging this query, and looking each bid up thrice.
        listed = listed.where(*wanted(rows), rows.c.bid_device.is_(None)).limit(EVERY_ROW)
        return _by_bid_level(snapshot, listed.subquery(), calendar)

    parts = (snapshot.summed(hotels, query) for query in (with_own_bid, with_listed_bid))
    return pd.concat(parts, ignore_index=True)


def _by_bid_level(snapshot: Snapshot, rows: sa.Subquery, calendar: Calendar) -> sa.Executable:
    bid, is_recent = rows.c.bid_device, rows.c.date >= calendar.day(FINE_DAYS - 1).isoformat()
    fineness = sa.case((is_recent, LEVELS_A_LOG_UNIT), else_=LEVELS_A_LOG_UNIT / 2)
    cell = [
        *rows.c[SORT_KEY],
        _period(rows, calendar, calendar.window_edges, 0).label("period"),
        sa.func.round(sa.func.ln(sa.func.nullif(bid, 0)) * fineness).label("level"),
        broken_rule(rows, bid).label("broken_rule"),
    ]
    return sa.select(
        *cell,
        sa.func.avg(bid).label("mean_bid"),
        sa.func.count().label("rows"),
        sa.func.count(rows.c.eligible_impressions).label("rows_with_eligible"),
        _days_in_period(snapshot, rows.c.date, calendar).label("days"),
        *sums(rows, TRAFFIC + BOOKINGS),
        unvalued_conversions(rows),
    ).group_by(*cell)


def _days_in_period(snapshot: Snapshot, day: Expression, calendar: Calendar) -> Expression:
    """MariaDB counts distinct values only by sorting, but a bit for each day needs no order."""
    if snapshot.connection.dialect.name == "sqlite" or max(np.diff(calendar.window_edges)) > BITS:
        return sa.func.count(day.distinct())
    bit = sa.literal_column("1").bitwise_lshift(sa.func.to_days(day).bitwise_and(BITS - 1))
    return sa.func.bit_count(sa.func.bit_or(bit))


def sums_of_older_bookings(
    snapshot: Snapshot, hotels: Collection[str], calendar: Calendar
) -> pd.DataFrame:
    """Clicks and bookings from before the window, by sub-campaign and period."""
    first, last = calendar.day(calendar.memory_days - 1), calendar.day(calendar.window_days)

    def by_period(rows: sa.Subquery) -> sa.Executable:
        period = _period(rows, calendar, calendar.memory_edges, len(calendar.window_edges) - 1)
        cell = [*rows.c[SORT_KEY], period.label("period")]
        return (
            sa.select(*cell, *sums(rows, ["clicks", "cost", *BOOKINGS]), unvalued_conversions(rows))
            .where(during(rows.c.date, first, last), (rows.c.clicks > 0) | (rows.c.conversions > 0))
            .where(is_clean(rows, rows.c.bid_device))
            .group_by(*cell)
        )

    return snapshot.summed(hotels, by_period)


def has_observations(snapshot: Snapshot, hotels: Collection[str], calendar: Calendar) -> bool:
    rows = snapshot.rows("observations", hotels)
    found = sa.select(rows.c.hotel_id).where(in_window(rows, calendar)).limit(1)
    return snapshot.connection.scalar(found) is not None


def by_campaign_and_day(rows: sa.FromClause, *totals: Expression) -> sa.Select[*tuple[Any, ...]]:
    key = [rows.c.hotel_id, rows.c.date, rows.c.metasearch]  # the index's order
    return sa.select(*key, *totals).group_by(*key)


def in_window(rows: sa.FromClause, calendar: Calendar) -> Expression:
    return during(rows.c.date, calendar.first_day, calendar.last_day)


def _outside(snapshot: Snapshot, rows: sa.FromClause, bad_days: pd.DataFrame) -> list[Expression]:
    """The condition, if one is needed, that leaves out these (hotel_id, metasearch, date)."""
    if bad_days.empty:
        return []
    day = sa.func.substr(rows.c.date, 1, 10, type_=sa.String)
    hotel, metasearch = (sa.func.trim(rows.c[name], type_=sa.String) for name in CAMPAIGN)
    key = day + sa.func.lower(metasearch, type_=sa.String) + "/" + hotel
    bad = [f"{day:%Y-%m-%d}{site}/{hotel}" for hotel, site, day in bad_days.to_numpy()]
    is_sound_day = key.not_in(sa.bindparam(None, bad, expanding=True, literal_execute=True))
    # Most rows are spared the making of their key.
    return [
        rows.c.hotel_id.not_in(snapshot.spellings("observations", set(bad_days.hotel_id)))
        | is_sound_day
    ]


def sums(rows: sa.FromClause, columns: Sequence[str]) -> list[sa.Label[Any]]:
    return [sa.func.sum(rows.c[name] + REAL).label(name) for name in columns]


def unvalued_conversions(rows: sa.FromClause) -> sa.Label[Any]:
    unvalued = sa.case((rows.c.conversion_value.is_(None), rows.c.conversions))
    return sa.func.sum(unvalued).label("unvalued_conversions")


def _period(rows: sa.FromClause, calendar: Calendar, edges: Ints, first: int) -> Expression:
    oldest_days = [calendar.day(edge - 1).isoformat() for edge in edges[1:]]
    cases = [(rows.c.date >= day, period) for period, day in enumerate(oldest_days)]
    return sa.case(*cases[min(first, len(cases) - 1) :])
