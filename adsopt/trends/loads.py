"""Tell from a campaign's past which of its days show demand. Arrays are [campaign, day].

No day is judged by later ones, so tonight's load never changes an earlier detection.
"""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from adsopt.domain.columns import Flags, Floats, Ints
from adsopt.trends.noise import SD_PER_MEDIAN_DEVIATION, WEEK, median

USUAL_DAYS = 2 * WEEK
SILENT_DAYS = USUAL_DAYS + WEEK  # after these, a silent campaign has plainly nothing to add
MEMORY_DAYS = SILENT_DAYS + USUAL_DAYS
CONVINCING_COUNT = 5  # where this many are due, none at all happens less than once in 100 times

ROWS_DAYS = 9  # an odd number of rows is the usual one once it has lasted half of these
ODD_FACTOR, ODD_SDS, FEWEST_ROWS = 1.6, 3, 3


def is_misloaded(rows: Floats, impressions: Floats) -> Flags:
    return _has_odd_rows(rows) | is_silent(impressions)


def is_silent(impressions: Floats) -> Flags:
    """Days in a run of zeros that chance cannot explain: a missed load, a pause or a departure."""
    last_heard = last_day_with(impressions > 0)
    usual = at_days(trailing_sum(impressions, USUAL_DAYS), last_heard) / USUAL_DAYS
    days = np.arange(impressions.shape[1]) - last_heard
    return np.asarray((usual * days >= CONVINCING_COUNT) & (days <= SILENT_DAYS))


def arrivals(impressions: Floats) -> Flags:
    """The days on which a campaign that was long silent proves to be running."""
    this_week = trailing_sum(impressions, WEEK)
    is_new = (this_week >= CONVINCING_COUNT) & (trailing_sum(impressions, SILENT_DAYS) == this_week)
    return np.asarray(is_new & ~day_before(is_new))


def _has_odd_rows(rows: Floats) -> Flags:
    """Far fewer or far more rows than lately: part of a load, or a load twice."""
    lately = sliding_window_view(np.pad(rows, [(0, 0), (ROWS_DAYS, 0)]), ROWS_DAYS, axis=1)[:, :-1]
    usual = median(lately)
    sd = SD_PER_MEDIAN_DEVIATION * median(np.abs(lately - usual[..., None]))
    is_far = np.maximum(rows, usual) >= ODD_FACTOR * np.minimum(rows, usual)
    return np.asarray(is_far & (np.abs(rows - usual) > ODD_SDS * sd) & (usual >= FEWEST_ROWS))


def trailing_sum(values: Floats | Flags, days: int, after: Ints | int = -1) -> Floats:
    """Each day's sum over the days that end on it, leaving out those up to `after`."""
    totals = np.cumsum(values, axis=1, dtype=float)
    edge = np.maximum(np.arange(values.shape[1]) - days, after)
    return np.asarray(totals - at_days(totals, edge))


def last_day_with(flags: Flags) -> Ints:
    """Up to and including each day; -1 before the first."""
    return np.maximum.accumulate(np.where(flags, np.arange(flags.shape[1]), -1), axis=1)


def at_days(values: Floats, days: Ints) -> Floats:
    """0 on day -1."""
    padded = np.concatenate([np.zeros((len(values), 1), values.dtype), values], axis=1)
    day_0 = np.arange(1, padded.size, padded.shape[1])[:, None]
    return padded.take(day_0 + days)  # a flat take is thrice as quick as take_along_axis


def day_before(values: NDArray[Any], at_first: int = 0) -> NDArray[Any]:
    first = np.full((len(values), 1), at_first, values.dtype)
    return np.concatenate([first, values[:, :-1]], axis=1)
