"""Second looks, for the few campaigns and days whose totals raise a suspicion."""

from collections.abc import Iterator
from dataclasses import fields, replace

import numpy as np
import pandas as pd
import sqlalchemy as sa

from adsopt.domain.calendar import Calendar
from adsopt.domain.columns import Flags, Floats, ratio
from adsopt.domain.names import InputTable
from adsopt.domain.portfolio import Campaigns
from adsopt.quality.flaws import BookingHistory
from adsopt.store.db.snapshot import Snapshot
from adsopt.store.inputs.cleaning import LARGEST, Expression, during, is_clean, observed_bid
from adsopt.store.inputs.dated import DATED, of_nights
from adsopt.store.inputs.observations import REAL, by_campaign_and_day, in_window, sums
from adsopt.store.tables.bids import campaign_plans

DAYS_A_QUERY = 100  # SQLite refuses a condition of over 1,000 terms


def read_stops(snapshot: Snapshot, campaigns: Campaigns, calendar: Calendar) -> Flags:
    """[campaign, age]: a country was closed, a bid switched off or a pause advised."""
    hotels, plans = set(campaigns.hotel_id), campaign_plans.c
    paused = sa.select(plans.hotel_id, plans.as_of.label("date"), plans.metasearch).where(
        of_nights(campaign_plans, hotels, calendar.first_day, calendar.last_day),
        plans.status == "pause",
    )
    found = [snapshot.frame(paused, dates=["date"])]
    found += [_switched_off(snapshot, table, hotels, calendar) for table in DATED]
    return by_day(pd.concat(found).assign(stops=1.0), "stops", campaigns, calendar) > 0


def _switched_off(
    snapshot: Snapshot, table: InputTable, hotels: set[str], calendar: Calendar
) -> pd.DataFrame:
    """Zeros that follow something else. A platform may repeat every switch every day."""
    rows, earlier = snapshot.rows(table, hotels), snapshot.rows(table)
    key, switch = DATED[table]
    before = (
        sa.select(earlier.c[switch])
        .where(*(earlier.c[name] == rows.c[name] for name in key), earlier.c.date < rows.c.date)
        .order_by(earlier.c.date.desc())
        .limit(1)
        .scalar_subquery()
    )
    is_new_zero = sa.and_(rows.c[switch] == 0, sa.func.coalesce(before, 1) != 0)
    query = by_campaign_and_day(rows).where(in_window(rows, calendar), is_new_zero)
    return snapshot.frame(query, dates=["date"])


def read_distinct_impressions(
    snapshot: Snapshot, campaigns: Campaigns, calendar: Calendar, asked: Flags
) -> Floats:
    """[campaign, age]: impressions with identical rows counted once; NaN where not asked."""
    totals, rows = np.zeros(asked.shape), snapshot.rows("observations")
    # A second download of a day may have found more bookings.
    same = [column for column in rows.c if not column.name.startswith("conversion")]
    for is_wanted in _on_days(snapshot, rows, campaigns, calendar, asked):
        once = sa.select(*same).where(is_wanted).distinct().subquery()
        query = by_campaign_and_day(once, *sums(once, ["impressions"]))
        totals += by_day(snapshot.frame(query, dates=["date"]), "impressions", campaigns, calendar)
    return np.where(asked, totals, np.nan)


def read_even_counts(
    snapshot: Snapshot, campaigns: Campaigns, calendar: Calendar, asked: Flags
) -> Floats:
    """[campaign, age]: the counts above 0 in a day's rows; 0 if one is odd, or if not asked."""
    totals, rows = np.zeros((2, *asked.shape)), snapshot.rows("observations")
    c = rows.c
    missed = sa.func.coalesce(c.eligible_impressions + REAL - c.impressions, 0)
    counts = (c.impressions, c.clicks, missed)
    tests = {"counts": [each > 0 for each in counts], "odd": [each % 2 != 0 for each in counts]}
    tallies = [
        sa.func.sum(sum(sa.case((test, 1), else_=0) for test in tests[name])).label(name)
        for name in tests
    ]
    for is_wanted in _on_days(snapshot, rows, campaigns, calendar, asked):
        query = by_campaign_and_day(rows, *tallies).where(is_wanted)
        found = snapshot.frame(query, dates=["date"])
        totals += [by_day(found, name, campaigns, calendar) for name in tests]
    return np.where(asked & (totals[1] == 0), totals[0], 0)


def _on_days(
    snapshot: Snapshot, rows: sa.FromClause, campaigns: Campaigns, calendar: Calendar, asked: Flags
) -> Iterator[Expression]:
    """Conditions, one a query, that pick the asked days' clean rows with impressions."""
    ages = np.flatnonzero(asked.any(axis=0))
    for start in range(0, len(ages), DAYS_A_QUERY):
        days = (
            rows.c.hotel_id.in_(snapshot.spellings("observations", campaigns.hotel_id[asked[:, a]]))
            & during(rows.c.date, calendar.day(a), calendar.day(a))
            for a in ages[start : start + DAYS_A_QUERY]
        )
        yield sa.or_(*days) & (rows.c.impressions > 0) & is_clean(rows, rows.c.bid_device)


def read_memory(
    snapshot: Snapshot, campaigns: Campaigns, calendar: Calendar, asked: Flags
) -> BookingHistory:
    """Zeros for the campaigns that are not asked."""
    calendar = replace(calendar, window_days=int(calendar.memory_edges[-1]))
    rows = snapshot.rows("observations", set(campaigns.hotel_id[asked]))
    names = [field.name for field in fields(BookingHistory)]
    query = by_campaign_and_day(rows, *sums(rows, names)).where(
        in_window(rows, calendar),
        (rows.c.clicks > 0) | (rows.c.conversions > 0),
        is_clean(rows, rows.c.bid_device),
    )
    found = snapshot.frame(query, dates=["date"])
    return BookingHistory(
        *(by_day(found, name, campaigns, calendar) * asked[:, None] for name in names)
    )


def read_prices_per_bid(
    snapshot: Snapshot, campaigns: Campaigns, calendar: Calendar, asked: Flags
) -> Floats:
    """[campaign, age]: cost over clicks times bid; NaN where unknown, or not asked."""
    if not asked.any():
        return np.full((len(campaigns), calendar.window_days), np.nan)
    rows = snapshot.rows("observations", set(campaigns.hotel_id[asked]))
    bid = observed_bid(snapshot, rows)
    offered = sa.func.sum(rows.c.clicks * bid).label("offered")
    query = by_campaign_and_day(rows, offered, *sums(rows, ["cost"]))
    is_priced = (rows.c.clicks > 0) & is_clean(rows, bid) & bid.between(0, LARGEST)
    found = snapshot.frame(query.where(in_window(rows, calendar), is_priced), dates=["date"])
    cost, offers = (by_day(found, name, campaigns, calendar) for name in ("cost", "offered"))
    return np.where(asked[:, None] & (cost > 0), ratio(cost, offers, np.nan), np.nan)


def read_lost_rows(
    snapshot: Snapshot, campaigns: Campaigns, calendar: Calendar, asked: Flags
) -> Floats:
    """[campaign, age]: rows that have only one of clicks and cost; 0 where not asked."""
    rows = snapshot.rows("observations", set(campaigns.hotel_id[asked]))
    has_clicks, has_cost = (
        sa.case((column.between(1e-9, LARGEST), 1), else_=0)
        for column in (rows.c.clicks, rows.c.cost)
    )
    query = by_campaign_and_day(rows, sa.func.count().label("rows"))
    lost = query.where(in_window(rows, calendar), has_clicks != has_cost)
    found = snapshot.frame(lost, dates=["date"])
    return by_day(found, "rows", campaigns, calendar) * asked[:, None]


def read_bills(snapshot: Snapshot, campaigns: Campaigns, calendar: Calendar) -> pd.DataFrame:
    """Cost by campaign and date, up to the last day. Even a row too odd to learn from counts."""
    rows = snapshot.rows("observations", set(campaigns.hotel_id))
    query = by_campaign_and_day(rows, *sums(rows, ["cost"]))
    billed = query.where(in_window(rows, calendar), rows.c.cost.between(0, LARGEST))
    return snapshot.frame(billed, dates=["date"])


def by_day(found: pd.DataFrame, name: str, campaigns: Campaigns, calendar: Calendar) -> Floats:
    """Sum a column of rows that have a campaign and a date into [campaign, age]."""
    campaign = campaigns.rows_of(found)
    age = calendar.ages(found.date.to_numpy("datetime64[s]"))
    kept = (campaign >= 0) & (age >= 0) & (age < calendar.window_days)
    table = np.zeros((len(campaigns), calendar.window_days))
    np.add.at(table, (campaign[kept], age[kept].astype(int)), found[name].to_numpy(float)[kept])
    return table.round(6)
