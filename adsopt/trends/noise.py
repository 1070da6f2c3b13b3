"""How daily counts vary when demand is steady: weekdays, outliers and autocorrelated noise.

Arrays are [series, day]. A day's expected count is the level of demand times its *exposure*, and
a day without exposure is missing.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from adsopt.domain.columns import Flags, Floats, Ints, ratio

WEEK = 7
MAX_OUTLIER_DAYS = 4  # an excursion no longer than this is a holiday or a bad load, not a shift
SUSPECT_SDS, OUTLIER_SDS = 2, 3  # from the running median, in the first and the second pass
MAX_GAP_SDS = 5  # a larger gap between two days is left out of the estimate of the noise
LONG_LAGS = (2 * WEEK, 3 * WEEK, 4 * WEEK)  # far enough apart for the noise to be uncorrelated
SD_PER_MEDIAN_DEVIATION = 1.4826

# Priors on the noise, each with its weight in pairs of days.
PRIOR_VARIANCE, PRIOR_VARIANCE_PAIRS = 0.15**2, 2
PRIOR_CORRELATION, PRIOR_CORRELATION_PAIRS = 0.5, 40
WEEKDAY_PSEUDO_COUNT = 2  # shrinks each weekday's factor toward 1


@dataclass(frozen=True)
class Noise:
    """The variation of log demand beyond Poisson noise, as a first-order autoregression."""

    variance: Floats
    correlation: Floats  # between one day and the next

    def variance_of_step(self, days: Floats) -> Floats:
        """The variance of the gap between the means of two adjacent runs of days, [2, series]."""
        rho = self.correlation
        with_next_day = (1 - rho**days) / (days * (1 - rho))
        of_means = (1 + rho - 2 * rho * with_next_day) / (days * (1 - rho))
        shared = rho * with_next_day.prod(axis=0)
        return np.asarray(self.variance * (of_means.sum(axis=0) - 2 * shared))


def adjusted(counts: Floats, exposure: Floats) -> tuple[Floats, Floats]:
    """Counts and exposure with outlying days made missing, and the weekdays in the exposure."""
    is_ordinary = ~_outliers(counts, _with_weekdays(counts, exposure))
    return counts * is_ordinary, _with_weekdays(counts * is_ordinary, exposure * is_ordinary)


def day_weight(expected: Floats) -> Floats:
    """The share of a count's variance that is Poisson: its weight in a quasi-likelihood."""
    return 1 / (1 + expected * PRIOR_VARIANCE)


def _with_weekdays(counts: Floats, exposure: Floats) -> Floats:
    """The exposure times each weekday's factor. The window holds whole weeks."""
    counts, weeks = (values.reshape(len(values), -1, WEEK) for values in (counts, exposure))
    factors = np.ones((len(counts), WEEK, 1))
    weekly_counts = counts @ factors
    for _ in range(2):  # the second pass corrects the levels of weeks that lack a day
        level = ratio(weekly_counts, weeks @ factors)
        expected = level * weeks
        weight = day_weight(expected)
        seen, due = (np.einsum("swd,swd->sd", weight, each) for each in (counts, expected))
        factors = ((seen + WEEKDAY_PSEUDO_COUNT) / (due + WEEKDAY_PSEUDO_COUNT))[..., None]
    return np.asarray((weeks * factors.mT).reshape(exposure.shape))


def _outliers(counts: Floats, exposure: Floats) -> Flags:
    """Days far from the running median. At the window's ends, the nearest full one is used."""
    exposure = np.where(exposure > 0, exposure, np.nan)
    level = np.log((counts + 1) / exposure)
    usual_sd = _robust_sd(level[:, WEEK:] - level[:, :-WEEK]) / np.sqrt(2)

    def sds_from_median(rate: Floats) -> Floats:
        around = median(sliding_window_view(rate, 2 * MAX_OUTLIER_DAYS + 1, axis=1))
        expected = np.pad(around, [(0, 0), (MAX_OUTLIER_DAYS,) * 2], "edge") * exposure
        poisson_sd = 1 / np.sqrt(np.minimum(counts, expected) + 1)
        gap = np.log((counts + 1) / (expected + 1))
        return np.asarray(np.abs(gap) / np.fmax(usual_sd, poisson_sd))

    # Several odd days pull the median toward them, so it is taken again without the suspects.
    rate = counts / exposure
    is_suspect = sds_from_median(rate) > SUSPECT_SDS
    return sds_from_median(np.where(is_suspect, np.nan, rate)) > OUTLIER_SDS


def estimate_noise(counts: Floats, exposure: Floats, segment: Ints) -> Noise:
    """From the gaps between days of one `segment`, which labels the days between two steps."""
    daily, _ = _semivariance(counts, exposure, segment, [1])
    variance, pairs = _semivariance(counts, exposure, segment, LONG_LAGS)
    weight = pairs / (pairs + PRIOR_CORRELATION_PAIRS)
    measured = np.minimum(daily / variance, 1)  # estimates 1 - correlation
    return Noise(variance, 1 - measured**weight * (1 - PRIOR_CORRELATION) ** (1 - weight))


def _semivariance(
    counts: Floats, exposure: Floats, segment: Ints, lags: Sequence[int]
) -> tuple[Floats, Floats]:
    """The semivariance of log demand at these lags, and the effective number of pairs of days.

    Given a pair's total, Poisson noise divides it binomially. Any further spread is demand's.
    """
    days = np.arange(counts.shape[1])
    late = np.concatenate([days[lag:] for lag in lags])
    early = np.concatenate([days[:-lag] for lag in lags])
    total = counts[:, late] + counts[:, early]
    share = ratio(exposure[:, late], exposure[:, late] + exposure[:, early])
    binomial = total * share * (1 - share) * (segment[:, late] == segment[:, early])
    gap = ratio(counts[:, late] - total * share, np.sqrt(binomial), np.nan)
    # A gap's expected square is 1, plus `extra` if the series has the prior variance.
    extra = 2 * PRIOR_VARIANCE * binomial * np.maximum(ratio(total - 1, total), 0)
    usual_sd = np.sqrt(1 + extra)
    kept = np.abs(gap) <= MAX_GAP_SDS * np.fmax(_robust_sd(gap / usual_sd) * usual_sd, 1)
    weight = kept * extra / (1 + extra) ** 2 / len(lags)
    excess = np.maximum(np.nansum(weight * (gap**2 - 1), axis=1), 0)
    pairs = (weight * extra).sum(axis=1)
    return PRIOR_VARIANCE * (excess + PRIOR_VARIANCE_PAIRS) / (pairs + PRIOR_VARIANCE_PAIRS), pairs


def _robust_sd(gaps: Floats) -> Floats:
    """[series, 1]: from the median absolute deviation about 0."""
    return SD_PER_MEDIAN_DEVIATION * median(np.abs(gaps))[:, None]


def median(values: Floats) -> Floats:
    """Along the last axis, ignoring NaN. Unlike np.nanmedian, it is quick on many short rows."""
    known = np.count_nonzero(~np.isnan(values), axis=-1, keepdims=True)
    middles = np.concatenate([np.maximum(known - 1, 0) // 2, known // 2], axis=-1)
    low, high = np.moveaxis(np.take_along_axis(np.sort(values), middles, axis=-1), -1, 0)
    return np.asarray((low + high) / 2)
