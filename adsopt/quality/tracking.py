"""Bookings that vanish while clicks go on, and clicks that vanish while impressions do.

A rate that merely halves is news about the market, and must never pass for an outage.
"""

import numpy as np

from adsopt.domain.columns import Flags, Floats, ratio
from adsopt.domain.portfolio import DailyTotals
from adsopt.quality.day_statistics import drought, medians, run_totals, surprise
from adsopt.quality.flaws import BookingHistory
from adsopt.quality.volume import MANY_CAMPAIGNS

FAULT_SURPRISE = 18  # once in 60 million, for a test that every campaign takes every night
LOAD_SURPRISE = 11  # a metasearch takes only one a night, and against half its rate
DOUBT_SURPRISE = 10
CLICK_SURPRISE = 8  # it only asks for a second look
BOOKING_DRIFT, CLICK_DRIFT, SEASON_DRIFT = 0.15, 0.25, 0.3  # how far a true rate wanders
DRY_SHARE = 0.1  # of what a day should bring; a few bookings trickle through most outages
LOWEST_LEVEL = 0.5  # of a rate, what the market itself may leave of it


def bookings_and_clicks(
    days: DailyTotals | BookingHistory, reported: Floats | float
) -> tuple[Floats, Floats]:
    """Bookings, and the clicks whose bookings should be known by now."""
    bookings, clicks = _without_bursts(np.minimum(days.conversions, days.clicks + 1), days.clicks)
    return bookings, clicks * reported


def lacks_clicks(days: DailyTotals) -> Flags:
    """A low bid can do this too, so only the rows that cleaning dropped can tell."""
    return dry_surprise(*_clicks_and_impressions(days), CLICK_DRIFT) > CLICK_SURPRISE


def clickless_days(days: DailyTotals) -> Flags:
    """By age, for one metasearch."""
    is_dry = _dry_days(*_clicks_and_impressions(days), CLICK_DRIFT)
    return np.asarray(is_dry & ((days.rows > 0).sum(axis=0) >= MANY_CAMPAIGNS))


def is_clickless(days: DailyTotals, lost_rows: Floats, is_dry_load: Flags) -> Flags:
    is_dry = lacks_clicks(days)
    is_spoilt = run_totals(is_dry, lost_rows) >= np.maximum(4, run_totals(is_dry, days.rows) / 10)
    return is_spoilt | shares_drought(*_clicks_and_impressions(days), is_dry_load)


def _clicks_and_impressions(days: DailyTotals) -> tuple[Floats, Floats]:
    return _without_bursts(days.clicks, days.impressions)


def _without_bursts(events: Floats, trials: Floats) -> tuple[Floats, Floats]:
    """A robot's burst brings nothing, and is no sign of an outage. Each day keeps its own rate."""
    capped = np.fmin(trials, 3 * medians(np.where(trials > 0, trials, np.nan))[:, None] + 5)
    return events * ratio(capped, trials, 1), capped


def dry_surprise(events: Floats, trials: Floats, drift: float, level: Floats | float = 1) -> Floats:
    """On each day of a run with next to no events, how surprising that whole run is.

    `level` scales what the run's days should have brought.
    """
    rate = ratio(events.sum(axis=1, keepdims=True), trials.sum(axis=1, keepdims=True))
    is_dry = events <= DRY_SHARE * rate * trials
    expected, spread = drought(events, trials, is_dry, drift)
    expected *= ratio(run_totals(is_dry, trials * level), run_totals(is_dry, trials))
    # What is left of a campaign whose traffic has collapsed is another mix, with another rate.
    pace = ratio(run_totals(is_dry, trials), run_totals(is_dry, is_dry))
    expected *= np.clip(ratio(2 * pace, trials.mean(axis=1, keepdims=True)), 0.4, 1)
    return surprise(run_totals(is_dry, events), expected, spread) * is_dry


def _dry_days(events: Floats, trials: Floats, drift: float) -> Flags:
    """By age, for one metasearch: next to no events, even for a rate that has halved."""
    seen, due = events.sum(axis=0), _due(events, trials).sum(axis=0)
    return np.asarray(dry_surprise(seen[None], due[None], drift, LOWEST_LEVEL)[0] > LOAD_SURPRISE)


def untracked_days(days: DailyTotals | BookingHistory, reported: Floats | float) -> Flags:
    """By age, for one metasearch."""
    return _dry_days(*bookings_and_clicks(days, reported), BOOKING_DRIFT)


def booking_levels(days: DailyTotals, reported: Floats) -> Floats:
    """By age, for one metasearch: how far bookings have fallen among hotels that still track."""
    bookings, clicks = bookings_and_clicks(days, reported)
    tracks = dry_surprise(bookings, clicks, BOOKING_DRIFT) < DOUBT_SURPRISE
    seen, due = (
        np.convolve((part * tracks).sum(axis=0), np.ones(3), "same")
        for part in (bookings, _due(bookings * tracks, clicks * tracks))
    )
    return np.clip((seen + 5) / (due + 5), LOWEST_LEVEL, 1).round(3)


def shares_drought(events: Floats, trials: Floats, is_dry_load: Flags) -> Flags:
    """The days of a metasearch's drought, for each campaign that was not plainly spared."""
    due = run_totals(is_dry_load, _due(events, trials))
    return is_dry_load & (run_totals(is_dry_load, events) <= 2 * DRY_SHARE * due)


def _due(events: Floats, trials: Floats) -> Floats:
    """Each day's events at its campaign's own rate, so that a change of mix explains nothing."""
    return trials * ratio(events.sum(axis=1, keepdims=True), trials.sum(axis=1, keepdims=True))
