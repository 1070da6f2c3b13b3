"""The series that cusum and adwin watch (Alessandrelli §7.2.2)."""

from datetime import date

import numpy as np
import pandas as pd

from adsopt.trends.loads import is_silent
from adsopt.trends.series import PAIR, SPAN_DAYS, Series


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
