"""How a market moves: weekdays, seasons, slow drifts and sudden shifts."""

from dataclasses import dataclass
from datetime import date
from typing import Self

import numpy as np
from numpy.random import Generator

from adsopt.domain.columns import Floats

WEEKDAY_DEMAND = np.array([1.12, 1.07, 1.02, 0.97, 0.86, 0.84, 1.12])  # from Monday
WAVES = 4


@dataclass(frozen=True)
class Drift:
    """A smooth random wander for each of some groups, known for any day: a sum of slow waves."""

    spread: float  # the standard deviation of its logarithm
    period_days: Floats  # [group, wave]
    phase: Floats

    @classmethod
    def draw(cls, groups: int, spread: float, rng: Generator) -> Self:
        periods = np.exp(rng.uniform(np.log(45), np.log(600), (groups, WAVES)))
        return cls(spread, periods, rng.uniform(0, 2 * np.pi, (groups, WAVES)))

    def on(self, day: int) -> Floats:
        waves = np.sin(2 * np.pi * day / self.period_days + self.phase)
        return np.asarray(np.exp(self.spread * np.sqrt(2 / WAVES) * waves.sum(axis=1)))


@dataclass(frozen=True)
class Conditions:
    """Each array and drift has a row a campaign."""

    peak_day_of_year: Floats
    seasonality: Floats  # the logarithm of the peak's demand over the year's usual
    demand_drift: Drift
    competition_drift: Drift
    booking_drift: Drift

    def demand(self, day: int, on: date) -> Floats:
        return np.asarray(
            WEEKDAY_DEMAND[on.weekday()] * self._season(on) * self.demand_drift.on(day)
        )

    def room_price(self, on: date) -> Floats:
        """Rooms cost more in the high season."""
        return self._season(on) ** 0.35

    def _season(self, on: date) -> Floats:
        turn = 2 * np.pi * (on.timetuple().tm_yday - self.peak_day_of_year) / 365.25
        return np.asarray(np.exp(self.seasonality * np.cos(turn)))


def draw_conditions(peak_day_of_year: Floats, rng: Generator) -> Conditions:
    campaigns = len(peak_day_of_year)
    return Conditions(
        peak_day_of_year=peak_day_of_year + rng.normal(0, 20, campaigns),
        seasonality=rng.uniform(0.05, 0.4, campaigns),
        demand_drift=Drift.draw(campaigns, 0.08, rng),
        competition_drift=Drift.draw(campaigns, 0.07, rng),
        booking_drift=Drift.draw(campaigns, 0.1, rng),
    )
