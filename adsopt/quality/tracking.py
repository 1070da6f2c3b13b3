"""Find outages: bookings that stop while clicks continue, or clicks while impressions continue.

Both are tested as *events* out of *trials*. A rate that only halves is a change in the market,
and must never be taken for an outage.
"""

import numpy as np

from adsopt.domain.columns import Flags, Floats, ratio
from adsopt.domain.portfolio import DailyTotals
from adsopt.quality.day_statistics import medians_where, run_totals, surprisal
from adsopt.quality.flaws import BookingHistory
from adsopt.quality.thresholds import THRESHOLDS

MIN_EVENTS = 0.01  # keeps the uncertainty of a rate finite when there are no events at all


def bookings_and_clicks(
    days: DailyTotals | BookingHistory, reported: Floats | float = 1
) -> tuple[Floats, Floats]:
    """Bookings, and the clicks whose bookings should have been reported already."""
    bookings, clicks = _without_bursts(np.minimum(days.conversions, days.clicks + 1), days.clicks)
    return bookings, clicks * reported


def _without_bursts(events: Floats, trials: Floats) -> tuple[Floats, Floats]:
    """Scale down bursts of bot traffic, which bring no events and would look like an outage."""
    usual = medians_where(trials > 0, trials)[:, None]
    capped = np.fmin(trials, THRESHOLDS.burst_factor * usual + THRESHOLDS.burst_margin)
    return events * ratio(capped, trials, 1), capped


def outage_surprisal(
    events: Floats,
    trials: Floats,
    rate_cv: float = THRESHOLDS.booking_rate_cv,
    level: Floats | float = 1,
) -> Floats:
    """On each day of a run with almost no events, the surprisal of the whole run; 0 elsewhere.

    The run is expected to have the rate of all other days, multiplied by `level`.
    """
    all_events, all_trials = events.sum(axis=1, keepdims=True), trials.sum(axis=1, keepdims=True)
    in_run = events <= THRESHOLDS.outage_share * ratio(all_events, all_trials) * trials
    run_events, run_trials = run_totals(in_run, events), run_totals(in_run, trials)
    other_events = all_events - run_events
    expected = ratio(other_events, all_trials - run_trials) * run_trials
    expected *= ratio(run_totals(in_run, trials * level), run_trials)
    # When traffic collapses, what remains is a different mix of visitors, with a different rate.
    daily_trials = ratio(run_trials, run_totals(in_run, in_run))
    low_traffic = THRESHOLDS.low_traffic_share * trials.mean(axis=1, keepdims=True)
    expected *= np.clip(ratio(daily_trials, low_traffic), THRESHOLDS.low_traffic_level, 1)
    cv = np.sqrt(rate_cv**2 + 1 / np.maximum(other_events, MIN_EVENTS))
    return surprisal(run_events, expected, cv) * in_run


def is_untracked(
    bookings: Floats, clicks: Floats, is_metasearch_outage: Flags, level: Floats | float = 1
) -> Flags:
    """The days of a campaign's own tracking outage, or of its metasearch's."""
    is_own = outage_surprisal(bookings, clicks, level=level) > THRESHOLDS.campaign_outage_surprisal
    return is_own | _shares_outage(bookings, clicks, is_metasearch_outage)


def lacks_clicks(days: DailyTotals) -> Flags:
    """Days with suspiciously few clicks. A low bid can cause that too, so it proves nothing."""
    found = outage_surprisal(*_clicks_and_impressions(days), THRESHOLDS.click_rate_cv)
    return found > THRESHOLDS.lost_clicks_surprisal


def is_clickless(days: DailyTotals, lost_rows: Floats, is_metasearch_outage: Flags) -> Flags:
    """The days whose clicks cleaning dropped, or that lost them with the whole metasearch."""
    in_run = lacks_clicks(days)
    many = run_totals(in_run, days.rows) / THRESHOLDS.rows_per_lost_row
    were_dropped = run_totals(in_run, lost_rows) >= np.maximum(THRESHOLDS.min_lost_rows, many)
    return were_dropped | _shares_outage(*_clicks_and_impressions(days), is_metasearch_outage)


def _clicks_and_impressions(days: DailyTotals) -> tuple[Floats, Floats]:
    return _without_bursts(days.clicks, days.impressions)


def _shares_outage(events: Floats, trials: Floats, is_outage: Flags) -> Flags:
    """The days of a metasearch's outage, for each campaign that did not clearly escape it."""
    expected = run_totals(is_outage, _expected_events(events, trials))
    return is_outage & (run_totals(is_outage, events) <= THRESHOLDS.unaffected_share * expected)


def clickless_days(days: DailyTotals) -> Flags:
    """By age, for one metasearch: its clicks were lost."""
    is_outage = _metasearch_outage(*_clicks_and_impressions(days), THRESHOLDS.click_rate_cv)
    return np.asarray(is_outage & ((days.rows > 0).sum(axis=0) >= THRESHOLDS.many_campaigns))


def untracked_days(days: DailyTotals | BookingHistory, reported: Floats | float = 1) -> Flags:
    """By age, for one metasearch: its bookings were lost."""
    return _metasearch_outage(*bookings_and_clicks(days, reported), THRESHOLDS.booking_rate_cv)


def _metasearch_outage(events: Floats, trials: Floats, rate_cv: float) -> Flags:
    """By age: too few events in total, even for a rate that has halved."""
    seen, expected = events.sum(axis=0), _expected_events(events, trials).sum(axis=0)
    found = outage_surprisal(seen[None], expected[None], rate_cv, THRESHOLDS.lowest_market_level)
    return np.asarray(found[0] > THRESHOLDS.metasearch_outage_surprisal)


def booking_levels(days: DailyTotals, reported: Floats) -> Floats:
    """By age, for one metasearch: bookings as a share of the usual, where tracking still works."""
    bookings, clicks = bookings_and_clicks(days, reported)
    is_tracked = outage_surprisal(bookings, clicks) < THRESHOLDS.suspected_outage_surprisal
    bookings, clicks = bookings * is_tracked, clicks * is_tracked
    seen, expected = (
        np.convolve(part.sum(axis=0), np.ones(THRESHOLDS.market_level_days), "same")
        + THRESHOLDS.market_level_prior
        for part in (bookings, _expected_events(bookings, clicks))
    )
    return np.clip(seen / expected, THRESHOLDS.lowest_market_level, 1).round(3)


def _expected_events(events: Floats, trials: Floats) -> Floats:
    """Uses each campaign's own rate, so that a shift of traffic between campaigns is no outage."""
    return trials * ratio(events.sum(axis=1, keepdims=True), trials.sum(axis=1, keepdims=True))
