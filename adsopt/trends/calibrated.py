"""The default detector: each day, look for a new step in the sixteen weeks that end on it.

What a day reports depends on the MEMORY_DAYS before it and on nothing else, so it is the same
wherever a run begins.
"""

from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from adsopt.domain.columns import Ints, group_codes
from adsopt.trends.loads import trailing_sum
from adsopt.trends.noise import WEEK
from adsopt.trends.series import Series, Shift
from adsopt.trends.steps import Window, real_steps

WINDOW_DAYS = 16 * WEEK
FEWEST_DAYS = 4 * WEEK  # a series is not judged until its window holds this many
NEWS_DAYS = 4 * WEEK  # a step that began longer ago is not news
ECHO_DAYS = 3 * WEEK  # a step seen within these days has been reported already...
SAME_STEP_DAYS = 4 * WEEK  # ...even if its estimated start has moved by this much
MEMORY_DAYS = WINDOW_DAYS + ECHO_DAYS

# Each day tests many starts, on much the same data as the day before. Simulated steady series
# raise as many alarms as this number of independent tests would.
TESTS_A_YEAR = 600
WINDOWS_AT_ONCE = 800  # enough to repay each call to NumPy, in a few megabytes


def calibrated(series: Series, false_alarms_a_year: float, first_day: int = 0) -> list[list[Shift]]:
    """For each series, the shifts detected from the first day on."""
    error_rate = false_alarms_a_year / TESTS_A_YEAR / 2
    sightings: list[list[Shift]] = [[] for _ in range(len(series))]
    for row, shift in _sightings(series, error_rate, max(first_day - ECHO_DAYS, 0)):
        sightings[row].append(shift)
    return [[new for new in _news(seen) if new.detected >= first_day] for seen in sightings]


def _sightings(series: Series, error_rate: float, first_day: int) -> Iterator[tuple[int, Shift]]:
    """Every recent step that each day's window shows, with the row of its series."""
    for row, day, windows in _windows(series, first_day):
        for steps in real_steps(windows, error_rate):
            steps = steps.take(steps.holds & (steps.start >= WINDOW_DAYS - NEWS_DAYS))
            detected = day[steps.series]
            started = detected + steps.start + 1 - WINDOW_DAYS
            shifts = map(Shift, detected.tolist(), started.tolist(), steps.before, steps.after)
            yield from zip(row[steps.series].tolist(), shifts, strict=True)


def _windows(series: Series, first_day: int) -> Iterator[tuple[Ints, Ints, Window]]:
    """Those that hold enough days, a few days' at a time, after each one's row and last day."""
    counts, exposure, log_bid = (
        sliding_window_view(np.pad(values, [(0, 0), (WINDOW_DAYS - 1, 0)]), WINDOW_DAYS, axis=1)
        for values in (series.impressions, series.hotels, series.log_bid)
    )
    is_judged = trailing_sum(series.hotels > 0, WINDOW_DAYS) >= FEWEST_DAYS
    destination = group_codes(series.hotel_country)
    days_at_once = 1 + WINDOWS_AT_ONCE // max(len(series), 1)
    for start in range(first_day, is_judged.shape[1], days_at_once):
        row, later = np.nonzero(is_judged[:, start : start + days_at_once])
        if len(row):
            at = row, start + later
            season = group_codes(destination[row], later)
            yield *at, Window(counts[at], exposure[at], log_bid[at], season)


def _news(sightings: list[Shift]) -> Iterator[Shift]:
    """A day's newest step, unless it is a second sight of one seen lately, or older than that."""
    lately: list[Shift] = []
    detected = attrgetter("detected")
    for day, of_day in groupby(sorted(sightings, key=detected), key=detected):
        *_, shift = of_day
        lately = [old for old in lately if old.detected >= day - ECHO_DAYS]
        newest = max(lately, key=lambda old: old.started, default=None)
        if newest is None or _follows(shift, newest):
            yield shift
        lately.append(shift)


def _follows(shift: Shift, old: Shift) -> bool:
    apart = SAME_STEP_DAYS if shift.direction == old.direction else 1
    return shift.started - old.started >= apart
