"""Tracking outages from before the window, which would lower a click's value for a year."""

from dataclasses import replace

import numpy as np

from adsopt.domain.columns import Flags, Floats, Texts, ratio
from adsopt.domain.portfolio import Bookings, Portfolio
from adsopt.quality import tracking
from adsopt.quality.day_statistics import is_newest, surprise
from adsopt.quality.flaws import BookingHistory
from adsopt.quality.tracking import BOOKING_DRIFT, FAULT_SURPRISE

PERIOD_SURPRISE = 3.5  # it only asks for a second look


def outage_ages(
    memory: BookingHistory, metasearch: Texts, window_days: int
) -> dict[str, list[int]]:
    """By metasearch, its days without tracking from before the window."""
    ages = {}
    for name in np.unique(metasearch):
        is_dry = tracking.untracked_days(memory.take(metasearch == name), 1)
        ages[name] = (window_days + np.flatnonzero(is_dry[window_days:])).tolist()
    return ages


def has_lean_period(portfolio: Portfolio) -> Flags:
    """By campaign: one of its older periods has oddly few bookings."""
    bookings = portfolio.bookings
    clicks, count = portfolio.total(bookings.clicks), portfolio.total(bookings.conversions)
    rate = ratio(*(part.sum(axis=1, keepdims=True) - part for part in (count, clicks)))
    is_lean = surprise(count, rate * clicks, BOOKING_DRIFT) > PERIOD_SURPRISE
    return np.asarray(is_lean[:, len(portfolio.calendar.window_edges) - 1 :].any(axis=1))


def without_old_outages(
    portfolio: Portfolio, memory: BookingHistory, is_dry_load: Flags
) -> Portfolio:
    """Take their clicks out of each older period, alike from all of a campaign's sub-campaigns."""
    calendar, campaign = portfolio.calendar, portfolio.subs.campaign
    events = tracking.bookings_and_clicks(memory, 1)
    is_lost = tracking.dry_surprise(*events, BOOKING_DRIFT) > FAULT_SURPRISE
    is_lost |= tracking.shares_drought(*events, is_dry_load)
    is_lost &= ~is_newest(is_lost)  # one that goes on is evidence for holding the campaign
    is_lost[:, : calendar.window_days] = False

    def share_kept(daily: Floats) -> Floats:
        starts = calendar.memory_edges[:-1]
        lost, total = (np.add.reduceat(part, starts, axis=1) for part in (daily * is_lost, daily))
        return np.asarray(1 - ratio(lost, total))[campaign]

    old = portfolio.bookings
    clicks, count = share_kept(memory.clicks), share_kept(memory.conversions)
    kept = Bookings(
        old.clicks * clicks,
        old.cost * clicks,
        old.conversions * count,
        old.conversion_value * count,
    )
    return replace(portfolio, bookings=kept)
