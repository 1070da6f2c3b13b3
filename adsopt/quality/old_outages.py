"""Remove tracking outages older than the window, which would lower a click's value for a year."""

from dataclasses import replace

import numpy as np

from adsopt.domain.columns import Flags, Floats, Texts, ratio
from adsopt.domain.portfolio import Bookings, Portfolio
from adsopt.quality import tracking
from adsopt.quality.day_statistics import current_run, surprisal
from adsopt.quality.flaws import BookingHistory
from adsopt.quality.thresholds import THRESHOLDS


def outage_ages(
    memory: BookingHistory, metasearch: Texts, window_days: int
) -> dict[str, list[int]]:
    """By metasearch, its days without tracking from before the window."""
    ages = {}
    for name in np.unique(metasearch):
        is_outage = tracking.untracked_days(memory.take(metasearch == name))
        ages[name] = (window_days + np.flatnonzero(is_outage[window_days:])).tolist()
    return ages


def has_low_booking_period(portfolio: Portfolio) -> Flags:
    """By campaign: a period older than the window has suspiciously few bookings."""
    bookings = portfolio.bookings
    clicks, count = portfolio.total(bookings.clicks), portfolio.total(bookings.conversions)
    rate = ratio(*(part.sum(axis=1, keepdims=True) - part for part in (count, clicks)))
    found = surprisal(count, rate * clicks, THRESHOLDS.booking_rate_cv)
    is_low = found > THRESHOLDS.old_period_surprisal
    return np.asarray(is_low[:, len(portfolio.calendar.window_edges) - 1 :].any(axis=1))


def without_old_outages(
    portfolio: Portfolio, memory: BookingHistory, is_metasearch_outage: Flags
) -> Portfolio:
    """Remove the outages' share of each older period, equally from a campaign's sub-campaigns."""
    calendar, campaign = portfolio.calendar, portfolio.subs.campaign
    is_lost = tracking.is_untracked(*tracking.bookings_and_clicks(memory), is_metasearch_outage)
    is_lost &= ~current_run(is_lost)  # an ongoing outage stays, so that find_holds can see it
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
