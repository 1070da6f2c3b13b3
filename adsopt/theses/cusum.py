"""The thesis's cumulative sum test (Alessandrelli, algorithm 9)."""

from collections.abc import Iterator

import numpy as np

from adsopt.domain.columns import Floats
from adsopt.settings import TrendSettings
from adsopt.trends.series import Shift


def cusum(per_hotel: Floats, settings: TrendSettings) -> Iterator[Shift]:
    """The shifts in one series, skipping its NaN days."""
    days = np.flatnonzero(~np.isnan(per_hotel))
    while len(days) > settings.cusum_days:
        learning, days = np.split(days, [settings.cusum_days])
        usual = float(per_hotel[learning].mean())
        if usual == 0:  # the threshold would be 0 too, so learn again
            continue
        excess = per_hotel[days] - usual
        slack = settings.cusum_slack * usual
        rise, fall = _floored_sum(excess - slack), _floored_sum(-excess - slack)
        alarms = np.flatnonzero(np.maximum(rise, fall) > settings.cusum_threshold * usual)
        if not len(alarms):
            return
        end = alarms[0]
        alarming = rise if rise[end] > fall[end] else fall
        start = np.flatnonzero(alarming[:end] == 0).max(initial=-1) + 1
        since = days[start : end + 1]
        yield Shift(int(since[-1]), int(since[0]), usual, float(per_hotel[since].mean()))
        days = days[end + 1 :]


def _floored_sum(terms: Floats) -> Floats:
    """g[t] = max(0, g[t-1] + terms[t]), without the loop."""
    total = np.cumsum(terms)
    return total - np.minimum.accumulate(np.minimum(total, 0))
