"""The thesis's adaptive window test (Alessandrelli, algorithms 8 and 10)."""

from collections.abc import Iterator

import numpy as np

from adsopt.domain.columns import Floats
from adsopt.settings import TrendSettings
from adsopt.trends.series import Shift

SHORTEST_SIDE_DAYS = 7


def adwin(per_hotel: Floats, settings: TrendSettings) -> Iterator[Shift]:
    """The shifts in one series, skipping its NaN days."""
    days = np.flatnonzero(~np.isnan(per_hotel))
    totals = np.concatenate([[0], np.cumsum(per_hotel[days])])
    first = 0
    for last in range(len(days)):
        splits = np.arange(first + SHORTEST_SIDE_DAYS, last + 2 - SHORTEST_SIDE_DAYS)
        before = (totals[splits] - totals[first]) / (splits - first)
        after = (totals[last + 1] - totals[splits]) / (last + 1 - splits)
        gap = np.abs(after - before)
        is_candidate = (gap >= settings.adwin_threshold * before) & (before > 0)
        if is_candidate.any():
            widest = np.argmax(gap * is_candidate)
            yield Shift(int(days[last]), int(days[splits[widest]]), before[widest], after[widest])
            first = last
