"""Daily impressions between pairs of countries, and the shifts found in them."""

from dataclasses import dataclass
from datetime import date
from typing import Self

import numpy as np
import pandas as pd

from adsopt.domain.columns import Columns, Floats, Texts, ratio

PAIR = ["hotel_country", "user_country"]
DETECTION_COLUMNS: dict[str, type] = {
    **dict.fromkeys([*PAIR, "detected_on"], str),
    "direction": int,
    "started_on": str,
    "factor": float,
}
SPAN_DAYS = 183  # the six months that a run examines


@dataclass(frozen=True)
class Series(Columns):
    """A row for each pair of countries. The numbers are [series, day], oldest day first."""

    hotel_country: Texts
    user_country: Texts
    impressions: Floats
    hotels: Floats  # how many hotels those impressions stand for; 0 on a day without usable data
    log_bid: Floats  # an index of the bids that can move the impressions; only its changes count

    @property
    def per_hotel(self) -> Floats:
        """NaN on a day without usable data."""
        return ratio(self.impressions, self.hotels, np.nan)

    def newest(self, days: int) -> Self:
        numbers = (self.impressions, self.hotels, self.log_bid)
        return type(self)(self.hotel_country, self.user_country, *(n[:, -days:] for n in numbers))


@dataclass(frozen=True)
class Shift:
    """Days are positions in the series, and levels are daily impressions per hotel."""

    detected: int
    started: int
    before: float
    after: float

    @property
    def direction(self) -> int:
        return 1 if self.after > self.before else -1


def detections(series: Series, shifts: list[list[Shift]], last_day: date) -> pd.DataFrame:
    """The shifts of the last SPAN_DAYS, oldest first in each pair. `factor` is after / before."""
    days = series.hotels.shape[1]
    dates = pd.date_range(end=last_day, periods=days).strftime("%Y-%m-%d")
    rows = [
        (
            *pair,
            dates[shift.detected],
            shift.direction,
            dates[shift.started],
            round(shift.after / shift.before, 3) if shift.before else np.nan,
        )
        for *pair, found in zip(series.hotel_country, series.user_country, shifts, strict=True)
        for shift in found
        if shift.detected >= days - SPAN_DAYS
    ]
    return pd.DataFrame(rows, columns=list(DETECTION_COLUMNS)).astype(DETECTION_COLUMNS)


def latest_directions(found: pd.DataFrame) -> "pd.Series[int]":
    """+1 or -1, indexed by hotel_country and user_country. A pair without a shift is absent."""
    return found.sort_values("detected_on").groupby(PAIR).direction.last()
