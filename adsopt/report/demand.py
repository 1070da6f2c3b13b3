"""Which series of demand a report draws, and the shifts that it lists."""

from dataclasses import dataclass
from typing import Self

import pandas as pd

from adsopt.trends.series import PAIR, Series

CHARTS = 6


@dataclass(frozen=True)
class Demand:
    charts: pd.DataFrame  # by pair of countries: `daily` figures, oldest first, and its shifts
    shifts: pd.DataFrame  # as in country_trends, the newest first

    @classmethod
    def of(cls, series: Series, shifts: pd.DataFrame) -> Self:
        """Choose the largest series that shifted, and then the largest of the others."""
        pairs = pd.DataFrame({name: getattr(series, name) for name in PAIR})
        shifts = shifts.sort_values("detected_on", ascending=False, kind="stable")
        of_pair = {pair: rows.to_dict("records") for pair, rows in shifts.groupby(PAIR)}
        found = [of_pair.get(tuple(pair), []) for pair in pairs.to_numpy()]
        pairs = pairs.assign(
            daily=pd.Series(list(series.per_hotel), dtype=object),
            shifts=pd.Series(found, dtype=object),
            has_shifted=list(map(bool, found)),
            impressions=series.impressions.sum(axis=1),
        )
        ranked = pairs.sort_values(["has_shifted", "impressions"], ascending=False)
        return cls(ranked.head(CHARTS), shifts)
