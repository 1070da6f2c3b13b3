"""All that a night believes about a portfolio (Alessandrelli alg. 1, lines 5 to 11)."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from adsopt.bidding.room import FAULTS, Room
from adsopt.bidding.theses.aggregation import aggregate, may_pass
from adsopt.bidding.theses.curves import Curves, fit_from_cold, fit_group
from adsopt.bidding.theses.outlook import Outlook, rough_outlook
from adsopt.domain.columns import Flags, Floats, Texts, group_codes, ratio
from adsopt.domain.daily import ColdCurve, Daily
from adsopt.domain.portfolio import Portfolio
from adsopt.settings import ThesesSettings

RECENT_DAYS = 7  # say whether a campaign overspends
USUAL_DAYS = 28  # say what a sub-campaign without a curve brings

OWN_DATA = "its own curves"
SHARED_DATA = "curves shared with its country's other devices"
STORED_PRIOR = "its cold-start curves"


@dataclass(frozen=True)
class Beliefs:
    outlook: Outlook  # from curves where there are any, else by rule of thumb
    recent: Outlook  # by rule of thumb, from the newest days
    takes_bid: Flags  # it is open, and will run at a known bid
    basis: Texts  # what each sub-campaign's curves rest on; empty without curves
    bookings: Floats  # by campaign, in the window
    click_value: Floats  # by campaign


def needs_days(portfolio: Portfolio, room: Room, stored: Mapping[int, ColdCurve]) -> Flags:
    """The sub-campaigns that may get curves tonight."""
    has_prior = np.isin(np.arange(len(room)), list(stored))
    return np.asarray(_takes_bid(portfolio, room) & (may_pass(portfolio) | has_prior))


def learn(
    portfolio: Portfolio,
    room: Room,
    daily: Daily,
    stored: Mapping[int, ColdCurve],
    settings: ThesesSettings,
) -> Beliefs:
    takes_bid, options = _takes_bid(portfolio, room), room.options()
    stored = {sub: curve for sub, curve in stored.items() if takes_bid[sub]}
    outlook = rough_outlook(portfolio, options, USUAL_DAYS)
    basis = np.full(len(room), "", object)
    for sub, (curves, source) in _fit_all(portfolio, daily, stored, settings).items():
        basis[sub] = source
        for name, values in vars(curves.outlook(options[sub])).items():
            getattr(outlook, name)[sub] = values
    recent = rough_outlook(portfolio, options, RECENT_DAYS)
    return Beliefs(outlook, recent, takes_bid, basis, *_bookings_and_click_value(portfolio))


def _takes_bid(portfolio: Portfolio, room: Room) -> Flags:
    return np.asarray(portfolio.subs.is_open & (room.rest > 0) & ~np.isin(room.reason, FAULTS))


def _fit_all(
    portfolio: Portfolio, daily: Daily, stored: Mapping[int, ColdCurve], settings: ThesesSettings
) -> dict[int, tuple[Curves, str]]:
    """A stored prior serves until its sub-campaign passes the data test alone."""
    country = group_codes(portfolio.subs.campaign, portfolio.subs.user_country)
    fitted = {}
    for group in aggregate(daily, country, stored, is_dynamic=settings.aggregation == "dynamic"):
        for sub, curves in zip(group, fit_group(daily.take(group)), strict=True):
            fitted[int(sub)] = curves, SHARED_DATA if len(group) > 1 else OWN_DATA
    for sub in stored.keys() - fitted.keys():
        fitted[sub] = fit_from_cold(daily.take(slice(sub, sub + 1)), stored[sub]), STORED_PRIOR
    return fitted


def _bookings_and_click_value(portfolio: Portfolio) -> tuple[Floats, Floats]:
    periods, bookings = len(portfolio.calendar.window_edges) - 1, portfolio.bookings
    count, revenue, clicks = (
        portfolio.total(values[:, :periods].sum(axis=1))
        for values in (bookings.conversions, bookings.conversion_value, bookings.clicks)
    )
    return count, ratio(revenue, clicks)
