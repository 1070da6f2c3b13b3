"""A market as rows of the input tables. Dates are ISO text, as the store takes them."""

import numpy as np
import pandas as pd

from adsopt.domain.columns import Flags, Floats, group_sums
from adsopt.domain.names import CAMPAIGN, COUNTRY
from adsopt.simulation.market import Market, Report


def hotel_rows(market: Market) -> pd.DataFrame:
    hotels = market.campaigns.frame().drop_duplicates("hotel_id")
    named = hotels.rename(columns={"hotel_country": "country", "hotel_name": "name"})
    return named[["hotel_id", "country", "name", "currency", "average_booking_value"]]


def constraint_rows(market: Market) -> pd.DataFrame:
    limits = ["min_roi", "daily_budget", "min_bid", "max_bid", "bid_unit", "bid_step"]
    return market.campaigns.frame()[[*CAMPAIGN, *limits]]


def key_rows(market: Market, which: Flags | slice = slice(None)) -> pd.DataFrame:
    """The four columns that name each sub-campaign."""
    subs = market.subs.take(which)
    return pd.DataFrame(
        {
            "hotel_id": market.campaigns.hotel_id[subs.campaign],
            "metasearch": market.campaigns.metasearch[subs.campaign],
            "user_country": subs.user_country,
            "device": subs.device,
        },
        dtype=object,
    )


def opening_rows(market: Market, day: int, which: Flags) -> pd.DataFrame:
    return _dated(market, day, which).drop_duplicates(COUNTRY)[["date", *COUNTRY]].assign(is_open=1)


def bid_rows(market: Market, day: int, bids: Floats, which: Flags) -> pd.DataFrame:
    return _dated(market, day, which).assign(bid=bids[which])


def observation_rows(market: Market, report: Report, age: int) -> pd.DataFrame:
    """A day as known `age` days after it was first reported. Rows of zeros are left out."""
    traffic = {
        "eligible_impressions": report.eligible_impressions,
        "impressions": report.impressions,
        "clicks": report.clicks,
        "cost": report.cost,
    }
    figures = pd.DataFrame(traffic | _booked(report, report.bookings.days_late <= age))
    shown = (report.impressions > 0) | (report.eligible_impressions > 0)
    return _observations(market, report, figures, shown)


def late_booking_rows(market: Market, report: Report, age: int) -> pd.DataFrame:
    """The rows that restate a day by the bookings that arrive at this age."""
    no_traffic = {
        "eligible_impressions": 0 * report.eligible_impressions,
        **dict.fromkeys(["impressions", "clicks", "cost"], 0 * report.clicks),
    }
    booked = _booked(report, report.bookings.days_late == age)
    return _observations(
        market, report, pd.DataFrame(no_traffic | booked), booked["conversions"] > 0
    )


def _booked(report: Report, which: Flags) -> dict[str, Floats]:
    bookings, subs = report.bookings.take(which), len(report.bids)
    return {
        "conversions": group_sums(bookings.sub, np.ones(len(bookings)), subs),
        "conversion_value": group_sums(bookings.sub, bookings.value, subs).round(2),
    }


def _observations(
    market: Market, report: Report, figures: pd.DataFrame, which: Flags
) -> pd.DataFrame:
    shown = figures.assign(bid_device=report.bids)[which].reset_index(drop=True)
    return _dated(market, report.day, which).join(shown)


def _dated(market: Market, day: int, which: Flags) -> pd.DataFrame:
    return key_rows(market, which).assign(date=market.date(day).isoformat())
