"""Lay the sums of observations out as the arrays of a Portfolio."""

from dataclasses import fields, replace

import numpy as np
import pandas as pd

from adsopt.domain.calendar import Calendar
from adsopt.domain.columns import Floats, Ints, Texts, group_sums, places, ratio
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
from adsopt.store.inputs.observations import sums_by_bid_level, sums_by_day, sums_of_older_bookings
from adsopt.store.inputs.subcampaigns import read_subcampaigns

DECIMALS = 6  # sums are rounded, so that the order of the rows cannot show in them
MOST_BOOKINGS_A_CLICK, SPARE_BOOKINGS = 1.5, 5  # a column with more than these holds money


def read_days(snapshot: Snapshot, campaigns: Campaigns, calendar: Calendar) -> DailyTotals:
    """Every day counts as sound until it is judged."""
    found = sums_by_day(snapshot, set(campaigns.hotel_id), calendar).dropna(subset="date")
    campaign = campaigns.rows_of(found)
    age = calendar.ages(found.date.to_numpy()).astype(int)
    shape = (len(campaigns), calendar.window_days)
    totals = (_spread(found[field.name], campaign, age, shape) for field in fields(DailyTotals)[1:])
    return DailyTotals(np.ones(shape, bool), *totals)


def read_portfolio(
    snapshot: Snapshot, campaigns: Campaigns, days: DailyTotals, calendar: Calendar
) -> Portfolio:
    """Read all else, leaving out the days that are not sound."""
    hotels = set(campaigns.hotel_id)
    window = sums_by_bid_level(snapshot, hotels, calendar, bad_days(campaigns, days, calendar))
    broken = window.broken_rule.notna()
    cells = window[~broken & (window.mean_bid != 0)]
    memory = pd.concat([cells, sums_of_older_bookings(snapshot, hotels, calendar)])
    subs = read_subcampaigns(snapshot, campaigns, calendar, memory[[*SUBCAMPAIGN, "period"]])
    sub = subs.index.get_indexer(pd.MultiIndex.from_frame(memory[SUBCAMPAIGN]))
    shape = (len(subs), len(calendar.memory_edges) - 1)
    by_period = {
        name: _spread(memory[name], sub, memory.period.to_numpy(int), shape)
        for name in [*(field.name for field in fields(Bookings)), "unvalued_conversions"]
    }
    unvalued = by_period.pop("unvalued_conversions")
    portfolio = Portfolio(
        calendar=calendar,
        campaigns=campaigns,
        days=days,
        dropped_rows=_dropped_rows(campaigns, window[broken]),
        subs=SubCampaigns.from_frame(subs),
        traffic=_traffic(cells.assign(sub=sub[: len(cells)]), len(subs)),
        bookings=Bookings(**by_period),
    )
    return _with_bookings_valued(portfolio, unvalued)


def bad_days(campaigns: Campaigns, days: DailyTotals, calendar: Calendar) -> pd.DataFrame:
    """The (hotel_id, metasearch, date) that have rows, but are not to be believed."""
    campaign, age = np.nonzero(~days.is_usable & (days.rows > 0))
    return campaigns.frame()[CAMPAIGN].iloc[campaign].assign(date=list(map(calendar.day, age)))


def _spread(values: "pd.Series[float]", row: Ints, column: Ints, shape: tuple[int, int]) -> Floats:
    """Sum values into a table. Row -1 belongs to no active campaign."""
    kept = row >= 0
    cell = row[kept] * shape[1] + column[kept]
    sums = group_sums(cell, np.nan_to_num(values.to_numpy(float)[kept]), shape[0] * shape[1])
    return sums.reshape(shape).round(DECIMALS)


def _dropped_rows(campaigns: Campaigns, broken: pd.DataFrame) -> Floats:
    campaign = campaigns.rows_of(broken)
    shape = (len(campaigns), len(CLEANING_RULES))
    return _spread(broken["rows"], campaign, broken.broken_rule.to_numpy(int), shape)


def _traffic(cells: pd.DataFrame, subs: int) -> Traffic:
    cells = cells[cells["sub"] >= 0].assign(bid_rows=cells.mean_bid * cells["rows"])
    counts = cells.drop(columns=SUBCAMPAIGN).groupby(["sub", "period", "level"], dropna=False)
    cells = counts.sum().reset_index()  # two spellings of a key become one cell
    sub = cells["sub"].to_numpy()
    place = places(sub)

    def table(name: str) -> Floats:
        return _spread(cells[name], sub, place, (subs, place.max(initial=0) + 1))

    rows, impressions, eligible = table("rows"), table("impressions"), table("eligible_impressions")
    bid = ratio(table("bid_rows"), rows).round(DECIMALS)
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
        if conversions[row] > MOST_BOOKINGS_A_CLICK * clicks[row] + SPARE_BOOKINGS:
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
