"""Follow-up queries for the quality checks, on the campaigns or days whose totals look wrong.

`asked` selects those, as a mask over campaigns or over [campaign, age]. A day's age counts back
from the last observed day.
"""

from collections.abc import Iterator
from dataclasses import fields, replace

import numpy as np
import pandas as pd
import sqlalchemy as sa

from adsopt.domain.calendar import Calendar
from adsopt.domain.columns import Flags, Floats
from adsopt.domain.names import InputTable, Status
from adsopt.domain.portfolio import Campaigns, DailyTotals
from adsopt.quality.copies import days_to_check_for_even_counts, days_to_check_for_repeats
from adsopt.quality.flaws import BookingHistory, RowChecks
from adsopt.store.db.snapshot import Snapshot
from adsopt.store.inputs.cleaning import (
    LARGEST,
    Expression,
    during,
    is_adjustment,
    is_clean,
)
from adsopt.store.inputs.dated import DATED, of_nights
from adsopt.store.inputs.observations import (
    FLOAT_ZERO,
    in_window,
    read_by_day,
    sum_into_table,
    sums,
)
from adsopt.store.tables.outputs import campaign_plans

DAYS_PER_QUERY = 100  # SQLite refuses a condition of over 1,000 terms


def read_row_checks(
    snapshot: Snapshot, campaigns: Campaigns, calendar: Calendar, days: DailyTotals, stops: Flags
) -> RowChecks:
    where = (snapshot, campaigns, calendar)
    return RowChecks(
        stops,
        read_distinct_impressions(*where, days_to_check_for_repeats(days)),
        read_even_counts(*where, days_to_check_for_even_counts(days)),
    )


def read_stops(snapshot: Snapshot, campaigns: Campaigns, calendar: Calendar) -> Flags:
    """[campaign, age]: a country was closed, a bid switched off or a pause advised."""
    hotels, plans = set(campaigns.hotel_id), campaign_plans.c
    paused = sa.select(plans.hotel_id, plans.as_of.label("date"), plans.metasearch).where(
        of_nights(campaign_plans, hotels, calendar.first_day, calendar.last_day),
        plans.status == Status.PAUSE.value,
    )
    found = [snapshot.frame(paused, dates=["date"])]
    found += [_switched_off(snapshot, table, hotels, calendar) for table in DATED]
    return by_day(pd.concat(found).assign(stops=1.0), "stops", campaigns, calendar) > 0


def _switched_off(
    snapshot: Snapshot, table: InputTable, hotels: set[str], calendar: Calendar
) -> pd.DataFrame:
    """The days on which a value changed to 0. A platform may repeat the same 0 every day."""
    rows, earlier = snapshot.rows(table, hotels), snapshot.rows(table)
    key, value = DATED[table]
    before = (
        sa.select(earlier.c[value])
        .where(*(earlier.c[name] == rows.c[name] for name in key), earlier.c.date < rows.c.date)
        .order_by(earlier.c.date.desc())
        .limit(1)
        .scalar_subquery()
    )
    is_new_zero = sa.and_(rows.c[value] == 0, sa.func.coalesce(before, 1) != 0)
    return read_by_day(snapshot, rows, [], in_window(rows, calendar), is_new_zero)


def read_distinct_impressions(
    snapshot: Snapshot, campaigns: Campaigns, calendar: Calendar, asked: Flags
) -> Floats:
    """[campaign, age]: impressions with identical rows counted once; NaN where not asked."""
    totals, rows = np.zeros(asked.shape), snapshot.rows("observations")
    # Conversions are not compared, because a second download of a day may report more of them.
    same = [column for column in rows.c if not column.name.startswith("conversion")]
    for is_wanted in _on_days(snapshot, rows, campaigns, calendar, asked):
        once = sa.select(*same).where(is_wanted).distinct().subquery()
        found = read_by_day(snapshot, once, sums(once, ["impressions"]))
        totals += by_day(found, "impressions", campaigns, calendar)
    return np.where(asked, totals, np.nan)


def read_even_counts(
    snapshot: Snapshot, campaigns: Campaigns, calendar: Calendar, asked: Flags
) -> Floats:
    """[campaign, age]: how many positive counts a day's rows hold; 0 if any is odd, or not asked.

    Many counts that are all even suggest that a day was loaded twice and summed.
    """
    totals, rows = np.zeros((2, *asked.shape)), snapshot.rows("observations")
    c = rows.c
    missed = sa.func.coalesce(c.eligible_impressions + FLOAT_ZERO - c.impressions, 0)
    counts = (c.impressions, c.clicks, missed)
    tests = {"counts": [each > 0 for each in counts], "odd": [each % 2 != 0 for each in counts]}
    aggregates = [
        sa.func.sum(sum(sa.case((test, 1), else_=0) for test in tests[name])).label(name)
        for name in tests
    ]
    for is_wanted in _on_days(snapshot, rows, campaigns, calendar, asked):
        found = read_by_day(snapshot, rows, aggregates, is_wanted)
        totals += [by_day(found, name, campaigns, calendar) for name in tests]
    return np.where(asked & (totals[1] == 0), totals[0], 0)


def _on_days(
    snapshot: Snapshot, rows: sa.FromClause, campaigns: Campaigns, calendar: Calendar, asked: Flags
) -> Iterator[Expression]:
    """Conditions, one for each query, that select the asked days' clean rows with impressions."""
    ages = np.flatnonzero(asked.any(axis=0))
    for start in range(0, len(ages), DAYS_PER_QUERY):
        days = (
            rows.c.hotel_id.in_(snapshot.spellings("observations", campaigns.hotel_id[asked[:, a]]))
            & during(rows.c.date, calendar.day(a), calendar.day(a))
            for a in ages[start : start + DAYS_PER_QUERY]
        )
        yield sa.or_(*days) & (rows.c.impressions > 0) & is_clean(rows)


def read_booking_history(
    snapshot: Snapshot, campaigns: Campaigns, calendar: Calendar, asked: Flags
) -> BookingHistory:
    """Daily clicks and bookings over the whole booking history; 0 for campaigns not asked."""
    calendar = replace(calendar, window_days=int(calendar.memory_edges[-1]))
    rows = snapshot.rows("observations", set(campaigns.hotel_id[asked]))
    names = [field.name for field in fields(BookingHistory)]
    is_wanted = ((rows.c.clicks > 0) | (rows.c.conversions > 0)) & is_clean(rows)
    found = read_by_day(snapshot, rows, sums(rows, names), in_window(rows, calendar), is_wanted)
    return BookingHistory(
        *(by_day(found, name, campaigns, calendar) * asked[:, None] for name in names)
    )


def read_bills(snapshot: Snapshot, campaigns: Campaigns, calendar: Calendar) -> pd.DataFrame:
    """The window's cost by campaign and date, net of credits. Dropped rows count too."""
    rows = snapshot.rows("observations", set(campaigns.hotel_id))
    has_cost = rows.c.cost.between(0, LARGEST) | is_adjustment(rows)
    return read_by_day(snapshot, rows, sums(rows, ["cost"]), in_window(rows, calendar), has_cost)


def by_day(found: pd.DataFrame, name: str, campaigns: Campaigns, calendar: Calendar) -> Floats:
    """Sum a column of rows that have a campaign and a date into [campaign, age]."""
    age = calendar.ages(found.date.to_numpy("datetime64[s]"))
    kept = (age >= 0) & (age < calendar.window_days)
    campaign, shape = campaigns.rows_of(found[kept]), (len(campaigns), calendar.window_days)
    return sum_into_table(found[name][kept], campaign, age[kept].astype(int), shape)
