"""The thesis's two detectors, and the series that they watch (Alessandrelli ch. 7)."""

from collections.abc import Iterator
from datetime import date

import numpy as np
import pandas as pd

from adsopt.domain.columns import Floats
from adsopt.settings import TrendSettings
from adsopt.trends.loads import is_silent
from adsopt.trends.series import PAIR, SPAN_DAYS, Series, Shift


def series_per_hotel(sums: pd.DataFrame, last_day: date) -> Series:
    """Impressions over the hotels that had any that day, from each series' first impression on.

    `sums` has a pair of countries, date, impressions and hotels, perhaps in several parts.
    """
    ages = (pd.Timestamp(last_day) - sums.date).dt.days.to_numpy(int)
    by_pair = sums.groupby(PAIR)
    pairs = np.array(by_pair.size().index.tolist(), object).reshape(-1, 2)
    impressions, hotels = np.zeros((2, len(pairs), ages.max(initial=SPAN_DAYS - 1) + 1))
    for name, table in {"impressions": impressions, "hotels": hotels}.items():
        np.add.at(table, (by_pair.ngroup().to_numpy(int), -1 - ages), sums[name].to_numpy(float))
    has_begun = np.cumsum(impressions, axis=1) > 0
    is_loaded = ~is_silent(impressions.sum(axis=0, keepdims=True))
    hotels = np.maximum(hotels, 1) * (has_begun & is_loaded)
    return Series(pairs[:, 0], pairs[:, 1], impressions, hotels, np.zeros(hotels.shape))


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
