"""Arrange the sums of observations into the arrays of a Portfolio."""

from dataclasses import fields, replace

import numpy as np
import pandas as pd

from adsopt.domain.calendar import Calendar
from adsopt.domain.columns import Floats, Texts, places, ratio
from adsopt.domain.names import CAMPAIGN, SUBCAMPAIGN
from adsopt.domain.portfolio import (
    CLEANING_RULES,
    Bookings,
    Campaigns,
    DailyTotals,
    Portfolio,
    SubCampaigns,
    Traffic,
)
from adsopt.store.db.snapshot import Snapshot
from adsopt.store.inputs.observations import (
    DECIMALS,
    sum_into_table,
    sums_by_bid_level,
    sums_by_day,
    sums_of_older_bookings,
)
from adsopt.store.inputs.row_checks import by_day
from adsopt.store.inputs.subcampaigns import read_subcampaigns

# With more conversions than these allow, the column probably holds money instead of a count.
MAX_CONVERSIONS_PER_CLICK = 1.5
EXTRA_CONVERSIONS_ALLOWED = 5


def read_days(snapshot: Snapshot, campaigns: Campaigns, calendar: Calendar) -> DailyTotals:
    """Every day is marked usable: the quality checks come later."""
    found = sums_by_day(snapshot, set(campaigns.hotel_id), calendar)
    totals = (by_day(found, field.name, campaigns, calendar) for field in fields(DailyTotals)[1:])
    return DailyTotals(np.ones((len(campaigns), calendar.window_days), bool), *totals)


def read_portfolio(
    snapshot: Snapshot, campaigns: Campaigns, days: DailyTotals, calendar: Calendar
) -> Portfolio:
    """Read traffic, bookings, bids and limits. Days that `days` marks unusable are left out."""
    hotels = set(campaigns.hotel_id)
    window = sums_by_bid_level(snapshot, hotels, calendar, _bad_days(campaigns, days, calendar))
    broken = window[window.broken_rule.notna()]
    cells = window[window.broken_rule.isna() & (window.mean_bid != 0)]
    memory = pd.concat([cells, sums_of_older_bookings(snapshot, hotels, calendar)])
    subs = read_subcampaigns(snapshot, campaigns, calendar, memory[[*SUBCAMPAIGN, "period"]])
    sub = subs.index.get_indexer(pd.MultiIndex.from_frame(memory[SUBCAMPAIGN]))
    shape = (len(subs), len(calendar.memory_edges) - 1)
    by_period = {
        name: sum_into_table(memory[name], sub, memory.period.to_numpy(int), shape)
        for name in [*(field.name for field in fields(Bookings)), "unvalued_conversions"]
    }
    unvalued = by_period.pop("unvalued_conversions")
    rule, by_rule = broken.broken_rule.to_numpy(int), (len(campaigns), len(CLEANING_RULES))
    portfolio = Portfolio(
        calendar=calendar,
        campaigns=campaigns,
        days=days,
        dropped_rows=sum_into_table(broken["rows"], campaigns.rows_of(broken), rule, by_rule),
        subs=SubCampaigns.from_frame(subs),
        traffic=_traffic(cells.assign(sub=sub[: len(cells)]), len(subs)),
        bookings=Bookings(**by_period),
    )
    return _with_bookings_valued(portfolio, unvalued)


def _bad_days(campaigns: Campaigns, days: DailyTotals, calendar: Calendar) -> pd.DataFrame:
    """The (hotel_id, metasearch, date) that have rows, but failed the quality checks."""
    campaign, age = np.nonzero(~days.is_usable & (days.rows > 0))
    return campaigns.frame()[CAMPAIGN].iloc[campaign].assign(date=list(map(calendar.day, age)))


def _traffic(cells: pd.DataFrame, subs: int) -> Traffic:
    cells = cells[cells["sub"] >= 0].assign(bid_sum=cells.mean_bid * cells["rows"])
    counts = cells.drop(columns=SUBCAMPAIGN).groupby(["sub", "period", "level"], dropna=False)
    cells = counts.sum().reset_index()  # two spellings of a key become one cell
    sub = cells["sub"].to_numpy()
    place = places(sub)

    def table(name: str) -> Floats:
        return sum_into_table(cells[name], sub, place, (subs, place.max(initial=0) + 1))

    rows, impressions, eligible = table("rows"), table("impressions"), table("eligible_impressions")
    bid = ratio(table("bid_sum"), rows).round(DECIMALS)
    reported = (table("rows_with_eligible") == rows) & (eligible > 0)
    return Traffic(
        period=table("period").astype(int),
        bid=np.where(bid > 0, bid, np.nan),
        days=table("days"),
        eligible_impressions=np.where(reported, np.maximum(eligible, impressions), np.nan),
        impressions=impressions,
        clicks=table("clicks"),
        cost=table("cost"),
    )


def _with_bookings_valued(portfolio: Portfolio, unvalued: Floats) -> Portfolio:
    """Value the conversions that have no conversion_value at the hotel's average booking value."""
    campaigns, bookings = portfolio.campaigns, portfolio.bookings
    usual = np.nan_to_num(campaigns.average_booking_value)[portfolio.subs.campaign, None]
    return replace(
        portfolio,
        campaigns=replace(campaigns, fault=_booking_faults(portfolio, unvalued)),
        bookings=replace(bookings, conversion_value=bookings.conversion_value + unvalued * usual),
    )


def _booking_faults(portfolio: Portfolio, unvalued: Floats) -> Texts:
    campaigns = portfolio.campaigns
    clicks, conversions, without_value = (
        portfolio.total(values.sum(axis=1))
        for values in (portfolio.bookings.clicks, portfolio.bookings.conversions, unvalued)
    )
    faults = campaigns.fault.copy()
    for row in np.flatnonzero(faults == ""):
        if conversions[row] > MAX_CONVERSIONS_PER_CLICK * clicks[row] + EXTRA_CONVERSIONS_ALLOWED:
            faults[row] = (
                f"It has {conversions[row]:,.0f} conversions from {clicks[row]:,.0f} clicks, so "
                "that column probably holds money. Put the count of bookings in conversions, and "
                "their worth in conversion_value."
            )
        elif without_value[row] > 0 and np.isnan(campaigns.average_booking_value[row]):
            faults[row] = (
                f"{without_value[row]:g} of its conversions have no conversion_value. Load that "
                "column, or set the hotel's average_booking_value."
            )
    return faults
