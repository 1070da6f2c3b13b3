"""The default detector: each day, look for a new step in the sixteen weeks that end on it.

What a day reports depends on the MEMORY_DAYS before it and on nothing else, so it is the same
wherever a run begins.
"""

from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from adsopt.domain.columns import Ints, group_codes
from adsopt.trends.loads import trailing_sum
from adsopt.trends.noise import WEEK
from adsopt.trends.series import Series, Shift
from adsopt.trends.steps import Window, significant_steps

WINDOW_DAYS = 16 * WEEK
FEWEST_DAYS = 4 * WEEK  # a series is not tested until its window has data on this many days
MAX_STEP_AGE_DAYS = 4 * WEEK  # a step that began longer ago is not reported
REPEAT_DAYS = 3 * WEEK  # a step that was also found within these days is not reported again...
SAME_STEP_DAYS = 4 * WEEK  # ...even if its estimated start has moved by this much
MEMORY_DAYS = WINDOW_DAYS + REPEAT_DAYS

# Each day tests many starts, on much the same data as the day before. Simulated steady series
# raise as many alarms as this number of independent tests would.
TESTS_A_YEAR = 600
WINDOWS_AT_ONCE = 800  # enough to make NumPy's overhead negligible, in a few megabytes


def calibrated(series: Series, false_alarms_a_year: float, first_day: int = 0) -> list[list[Shift]]:
    """For each series, the shifts detected from the first day on."""
    error_rate = false_alarms_a_year / TESTS_A_YEAR / 2  # in each direction
    candidates: list[list[Shift]] = [[] for _ in range(len(series))]
    for row, shift in _candidates(series, error_rate, max(first_day - REPEAT_DAYS, 0)):
        candidates[row].append(shift)
    return [[s for s in _without_repeats(each) if s.detected >= first_day] for each in candidates]


def _candidates(series: Series, error_rate: float, first_day: int) -> Iterator[tuple[int, Shift]]:
    """Every recent step in each day's window, with the row of its series. Most are repeats."""
    for row, day, windows in _windows(series, first_day):
        for steps in significant_steps(windows, error_rate):
            steps = steps.take(steps.persists & (steps.start >= WINDOW_DAYS - MAX_STEP_AGE_DAYS))
            detected = day[steps.series]
            started = detected + steps.start + 1 - WINDOW_DAYS
            shifts = map(Shift, detected.tolist(), started.tolist(), steps.before, steps.after)
            yield from zip(row[steps.series].tolist(), shifts, strict=True)


def _windows(series: Series, first_day: int) -> Iterator[tuple[Ints, Ints, Window]]:
    """Batches of the windows with enough data: their series' rows, their last days, their data."""
    counts, exposure, log_bid = (
        sliding_window_view(np.pad(values, [(0, 0), (WINDOW_DAYS - 1, 0)]), WINDOW_DAYS, axis=1)
        for values in (series.impressions, series.hotels, series.log_bid)
    )
    has_enough = trailing_sum(series.hotels > 0, WINDOW_DAYS) >= FEWEST_DAYS
    destination = group_codes(series.hotel_country)
    days_at_once = 1 + WINDOWS_AT_ONCE // max(len(series), 1)
    for start in range(first_day, has_enough.shape[1], days_at_once):
        row, offset = np.nonzero(has_enough[:, start : start + days_at_once])
        if len(row):
            at = row, start + offset
            peers = group_codes(destination[row], offset)
            yield *at, Window(counts[at], exposure[at], log_bid[at], peers)


def _without_repeats(candidates: list[Shift]) -> Iterator[Shift]:
    """Each day's newest step, if it began after every step that was found in the days before."""
    recent: list[Shift] = []
    last_of_day = {shift.detected: shift for shift in candidates}
    for day, shift in sorted(last_of_day.items()):
        recent = [old for old in recent if old.detected >= day - REPEAT_DAYS]
        newest = max(recent, key=lambda old: old.started, default=None)
        if newest is None or _is_later_step(shift, newest):
            yield shift
        recent.append(shift)


def _is_later_step(shift: Shift, old: Shift) -> bool:
    min_days_apart = SAME_STEP_DAYS if shift.direction == old.direction else 1
    return shift.started - old.started >= min_days_apart
