"""Find the days on which a campaign's data was loaded wrongly. Arrays are [campaign, day].

No day is judged by later ones, so a new day's data never changes an earlier detection.
"""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from adsopt.domain.columns import Flags, Floats, Ints, group_sums
from adsopt.trends.noise import SD_PER_MEDIAN_DEVIATION, WEEK, median

BASELINE_DAYS = 2 * WEEK  # over which the normal daily impressions are averaged
SILENT_DAYS = BASELINE_DAYS + WEEK  # after so many without impressions, zeros are taken as true
MEMORY_DAYS = SILENT_DAYS + BASELINE_DAYS
CONVINCING_COUNT = 5  # a Poisson count with this mean is 0 less than once in 100 times

# A day's number of rows is abnormal if it is both this factor and this many sds from the median
# of the days before, and that median is at least MIN_ROWS.
ROWS_FACTOR, ROWS_SDS, ROWS_DAYS, MIN_ROWS = 1.6, 3, 9, 3


def is_misloaded(rows: Floats, impressions: Floats) -> Flags:
    return _has_abnormal_rows(rows) | is_silent(impressions)


def is_silent(impressions: Floats) -> Flags:
    """Days in a run of zeros that chance cannot explain: a missed load, a pause or a departure."""
    last_active = last_day_with(impressions > 0)
    usual = at_days(trailing_sum(impressions, BASELINE_DAYS), last_active) / BASELINE_DAYS
    days = np.arange(impressions.shape[1]) - last_active
    return np.asarray((usual * days >= CONVINCING_COUNT) & (days <= SILENT_DAYS))


def arrivals(impressions: Floats) -> Flags:
    """The days on which a campaign starts, or resumes after a long time without impressions."""
    this_week = trailing_sum(impressions, WEEK)
    is_new = (this_week >= CONVINCING_COUNT) & (trailing_sum(impressions, SILENT_DAYS) == this_week)
    return np.asarray(is_new & ~day_before(is_new))


def _has_abnormal_rows(rows: Floats) -> Flags:
    """Far fewer or far more rows than in the days before: a partial or a duplicated load."""
    recent = sliding_window_view(np.pad(rows, [(0, 0), (ROWS_DAYS, 0)]), ROWS_DAYS, axis=1)[:, :-1]
    usual = median(recent)
    sd = SD_PER_MEDIAN_DEVIATION * median(np.abs(recent - usual[..., None]))
    is_far = np.maximum(rows, usual) >= ROWS_FACTOR * np.minimum(rows, usual)
    return np.asarray(is_far & (np.abs(rows - usual) > ROWS_SDS * sd) & (usual >= MIN_ROWS))


def trailing_sum(values: Floats | Flags, days: int, after: Ints | int = -1) -> Floats:
    """Each day's sum over the days that end on it, leaving out those up to `after`."""
    totals = np.cumsum(values, axis=1, dtype=float)
    edge = np.maximum(np.arange(values.shape[1])[None] - days, after)
    return np.asarray(totals - at_days(totals, edge))


def last_day_with(flags: Flags) -> Ints:
    """The latest flagged day up to and including each day; -1 before the first."""
    return np.maximum.accumulate(np.where(flags, np.arange(flags.shape[1]), -1), axis=1)


def at_days(values: Floats, days: Ints) -> Floats:
    """Each row's values on the given days, and 0 on day -1."""
    return np.where(days < 0, 0, np.take_along_axis(values, days, axis=1))


def day_before(values: NDArray[Any], at_first: int = 0) -> NDArray[Any]:
    first = np.full((len(values), 1), at_first, values.dtype)
    return np.concatenate([first, values[:, :-1]], axis=1)


def sum_by(group: Ints, values: Floats) -> Floats:
    return group_sums(group, values, group.max(initial=-1) + 1)
