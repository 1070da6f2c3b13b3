"""The default detector: each day, look for a new step in the sixteen weeks that end on it.

What a day reports depends on the MEMORY_DAYS before it and on nothing else, so it is the same
wherever a run begins.
"""

from collections.abc import Iterator
from itertools import groupby

import numpy as np

from adsopt.domain.columns import group_codes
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


def calibrated(series: Series, false_alarms_a_year: float, first_day: int = 0) -> list[list[Shift]]:
    """For each series, the shifts detected from the first day on."""
    error_rate = false_alarms_a_year / TESTS_A_YEAR / 2
    sightings: list[list[Shift]] = [[] for _ in range(len(series))]
    for row, shift in _sightings(series, error_rate, max(first_day - ECHO_DAYS, 0)):
        sightings[row].append(shift)
    return [[new for new in _news(seen) if new.detected >= first_day] for seen in sightings]


def _sightings(series: Series, error_rate: float, first_day: int) -> Iterator[tuple[int, Shift]]:
    """Every recent step that each day's window shows, with the row of its series."""
    padded = [
        np.pad(values, [(0, 0), (WINDOW_DAYS - 1, 0)])
        for values in (series.impressions, series.hotels, series.log_bid)
    ]
    destination = group_codes(series.hotel_country)
    for day in range(first_day, series.hotels.shape[1]):
        counts, exposure, log_bid = (values[:, day : day + WINDOW_DAYS] for values in padded)
        window = Window(counts, exposure, log_bid, destination)
        rows = np.flatnonzero(np.count_nonzero(window.exposure, axis=1) >= FEWEST_DAYS)
        if not len(rows):
            continue
        for steps in real_steps(window.take(rows), error_rate):
            steps = steps.take(steps.holds & (steps.start >= WINDOW_DAYS - NEWS_DAYS))
            starts = (steps.start + day + 1 - WINDOW_DAYS).tolist()
            for row, start, before, after in zip(
                rows[steps.series], starts, steps.before, steps.after, strict=True
            ):
                yield row, Shift(day, start, before, after)


def _news(sightings: list[Shift]) -> Iterator[Shift]:
    """A day's newest step, unless it is a second sight of one seen lately, or older than that."""
    lately: list[Shift] = []
    for day, of_day in groupby(sightings, key=lambda shift: shift.detected):
        *_, shift = of_day
        lately = [old for old in lately if old.detected >= day - ECHO_DAYS]
        newest = max(lately, key=lambda old: old.started, default=None)
        if newest is None or _follows(shift, newest):
            yield shift
        lately.append(shift)


def _follows(shift: Shift, old: Shift) -> bool:
    apart = SAME_STEP_DAYS if shift.direction == old.direction else 1
    return shift.started - old.started >= apart
