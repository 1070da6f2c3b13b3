"""Each campaign's total demand tonight, from its weekdays and its newest days."""

from dataclasses import dataclass
from itertools import product
from typing import Self

import numpy as np
from pydantic import BaseModel

from adsopt.domain.calendar import FORTNIGHT_PERIODS
from adsopt.domain.columns import Flags, Floats, ratio
from adsopt.domain.portfolio import Portfolio

DAILY_DRIFTS = (0.01, 0.015, 0.022, 0.033, 0.05, 0.075, 0.11)
DAILY_NOISES = (0.03, 0.05, 0.07, 0.1, 0.14, 0.2, 0.3)
# First guesses, as sds on a log scale.
MARKET_WEEK_SD = 0.15  # of the market's weekday about a flat week
WEEK_SD = 0.05  # of a campaign's weekday about the market's
DRIFT_SD = 0.05  # of the level, from day to day
NOISE_SD = 0.15  # of a day about the level, besides counting noise
LEAST_WEEK_SD = 0.02
GUESS_WEIGHT = 10 / WEEK_SD**4  # as much as ten weekdays measured exactly
STEADY_DAYS = 14  # the two newest periods
WILD = 5**2  # no day counts as a surprise of more variances than this
FEWEST_A_DAY = 3  # under this, the log of a day's count is too rough a measure


class RhythmPrior(BaseModel, frozen=True):
    """On a log scale."""

    week: list[float] = [0.0] * 7  # the market's weekdays, from Monday
    week_variance: float = WEEK_SD**2
    drift_variance: float = DRIFT_SD**2
    noise_variance: float = NOISE_SD**2


@dataclass(frozen=True)
class DailyDemand:
    """[campaign, age]: each day's log demand, up to a constant, and its counting variance."""

    log_demand: Floats
    variance: Floats  # infinite on a day that is not sound
    weekday: Flags  # [age, 7]

    @classmethod
    def of(cls, portfolio: Portfolio, daily_share: Floats) -> Self:
        """`daily_share` undoes our own bid changes where eligible impressions are missing."""
        days = portfolio.days
        has_eligible_impressions = (days.eligible_impressions >= days.impressions).all(
            axis=1, keepdims=True
        )
        counts = np.where(has_eligible_impressions, days.eligible_impressions, days.impressions)
        usual = ratio((counts * days.is_usable).sum(axis=1), days.is_usable.sum(axis=1))[:, None]
        return cls(
            np.log((counts + 0.5) / np.where(has_eligible_impressions, 1, daily_share)),
            np.where(days.is_usable, 1 / (usual + 0.5), np.inf),
            portfolio.calendar.weekdays[:, None] == np.arange(7),
        )

    def weekdays(self, noise_variance: float) -> tuple[Floats, Floats]:
        """[campaign, 7]: each weekday's excess over the week around it, and its precision."""
        sound, ages = np.isfinite(self.variance), np.arange(len(self.weekday))
        around = np.abs(ages[:, None] - ages) <= 3
        has_week = sound @ around.astype(float) == 7
        excess = self.log_demand - (self.log_demand * sound) @ around / 7
        weight = has_week / (self.variance + noise_variance)
        return ratio((weight * excess) @ self.weekday, weight @ self.weekday), weight @ self.weekday


@dataclass(frozen=True)
class Tonight:
    """A row for each campaign."""

    week: Floats  # [campaign, 7]: demand by weekday, over the week's mean
    demand: Floats  # of the whole campaign; NaN where its daily totals cannot tell
    variance: Floats  # of its log


def learn_rhythm(series: DailyDemand) -> RhythmPrior:
    week = _market_week(series)
    drift, noise = _likeliest_variances(series, week)
    return RhythmPrior(
        week=list(week),
        week_variance=_week_variance(series, week, noise),
        drift_variance=drift,
        noise_variance=noise,
    )


def _market_week(series: DailyDemand) -> Floats:
    excess, precision = series.weekdays(NOISE_SD**2)
    weight = ratio(precision, 1 + precision * WEEK_SD**2)
    return np.asarray((weight * excess).sum(axis=0) / (weight.sum(axis=0) + MARKET_WEEK_SD**-2))


def _likeliest_variances(series: DailyDemand, week: Floats) -> tuple[float, float]:
    """Of the level's drift and of a day's noise, among all pairs on a grid."""
    drifts, noises = np.array(list(product(DAILY_DRIFTS, DAILY_NOISES))).T[:, :, None] ** 2
    adjusted = series.log_demand - series.weekday @ week
    *_, evidence = _filter(adjusted, series.variance, drifts, noises)
    # Without evidence, a lively market is the safer guess.
    best = np.argmax(evidence.sum(axis=1) - np.log(drifts[:, 0] / DRIFT_SD**2) ** 2 / 4)
    return drifts[best, 0], noises[best, 0]


def _week_variance(series: DailyDemand, week: Floats, noise_variance: float) -> float:
    """How far campaigns' weekdays lie from the market's, beyond what noise explains."""
    excess, precision = series.weekdays(noise_variance)
    weight = ratio(precision, 1 + precision * WEEK_SD**2) ** 2
    spread = (weight * ((excess - week) ** 2 - ratio(np.ones(1), precision))).sum()
    variance = (spread + GUESS_WEIGHT * WEEK_SD**2) / (weight.sum() + GUESS_WEIGHT)
    return max(LEAST_WEEK_SD**2, float(variance))


def forecast_tonight(portfolio: Portfolio, series: DailyDemand, prior: RhythmPrior) -> Tonight:
    calendar, subs, traffic = portfolio.calendar, portfolio.subs, portfolio.traffic
    excess, precision = series.weekdays(prior.noise_variance)
    week_variance = 1 / (precision + 1 / prior.week_variance)
    week = prior.week + week_variance * precision * (excess - prior.week)
    drift, noise = np.array([[prior.drift_variance]]), np.array([[prior.noise_variance]])
    adjusted = series.log_demand - week @ series.weekday.T
    (level,), (variance,), _ = _filter(adjusted, series.variance, drift, noise)

    # A country opened or closed lately moves the campaign's total, and says nothing of demand.
    was_seen = ((traffic.days > 0) & (traffic.period < FORTNIGHT_PERIODS)).any(axis=1)
    has_changed = portfolio.total(was_seen & (subs.live_days < STEADY_DAYS)) > 0
    can_tell = ~has_changed & (series.variance[:, :7] < 1 / FEWEST_A_DAY).any(axis=1)
    weekday = calendar.as_of.weekday()
    demand = np.exp(level + week[:, weekday] + prior.noise_variance / 2)
    variance = np.where(can_tell, variance, 4 * prior.drift_variance)
    variance += (calendar.delay_days - 1) * prior.drift_variance + week_variance[:, weekday]
    days = np.exp(week) / np.exp(week).mean(axis=1, keepdims=True)
    return Tonight(days, np.where(can_tell, demand, np.nan), variance)


def _filter(
    log_demand: Floats, counting: Floats, drift: Floats, noise: Floats
) -> tuple[Floats, Floats, Floats]:
    """A Kalman filter for each of [setting, 1] variances: level, variance and log evidence."""
    shape = (len(drift), len(log_demand))
    level, variance, evidence = np.zeros(shape), np.full(shape, 1e4), np.zeros(shape)
    for seen, own_noise in zip(log_demand.T[::-1], counting.T[::-1], strict=True):
        spread = variance + noise + own_noise
        surprise = np.minimum((seen - level) ** 2 / spread, WILD) + np.log(spread)
        evidence -= np.where(np.isfinite(own_noise), surprise, 0) / 2
        level += variance / spread * (seen - level)
        variance += drift - variance**2 / spread
    return level, variance, evidence
