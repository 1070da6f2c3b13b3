"""How a market changes from day to day: weekdays, seasons and slow drifts."""

from datetime import date

import numpy as np
from numpy.random import Generator

from adsopt.domain.columns import Floats

WEEKDAY_DEMAND = np.array([1.12, 1.07, 1.02, 0.97, 0.86, 0.84, 1.12])  # from Monday
WAVES = 4


class Drift:
    """A smooth random factor for each campaign: a sum of sine waves, so any day can be computed."""

    def __init__(self, campaigns: int, log_sd: float, rng: Generator) -> None:
        self.log_sd = log_sd
        self.period_days = np.exp(rng.uniform(np.log(45), np.log(600), (campaigns, WAVES)))
        self.phase = rng.uniform(0, 2 * np.pi, (campaigns, WAVES))

    def on(self, day: int) -> Floats:
        waves = np.sin(2 * np.pi * day / self.period_days + self.phase)
        return np.asarray(np.exp(self.log_sd * np.sqrt(2 / WAVES) * waves.sum(axis=1)))


class Conditions:
    """Randomly drawn factors on each campaign's usual figures."""

    def __init__(self, peak_day_of_year: Floats, rng: Generator) -> None:
        campaigns = len(peak_day_of_year)
        self.peak_day_of_year = peak_day_of_year + rng.normal(0, 20, campaigns)
        self.seasonality = rng.uniform(0.05, 0.4, campaigns)  # log(peak demand / usual demand)
        self.demand_drift = Drift(campaigns, 0.08, rng)
        self.competition_drift = Drift(campaigns, 0.07, rng)
        self.booking_drift = Drift(campaigns, 0.1, rng)

    def demand(self, day: int, on: date) -> Floats:
        weekday = float(WEEKDAY_DEMAND[on.weekday()])
        return weekday * self._season(on) * self.demand_drift.on(day)

    def room_price(self, on: date) -> Floats:
        """Rooms cost more in the high season."""
        return self._season(on) ** 0.35

    def _season(self, on: date) -> Floats:
        angle = 2 * np.pi * (on.timetuple().tm_yday - self.peak_day_of_year) / 365.25
        return np.asarray(np.exp(self.seasonality * np.cos(angle)))
