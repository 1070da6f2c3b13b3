"""What a window of daily counts does when demand is steady.

Arrays are [series, day]. A day's expected count is the level of demand times its *exposure*, and
a day without exposure is missing.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from adsopt.domain.columns import Flags, Floats, Ints, ratio

WEEK = 7
BLIP_DAYS = 4  # a departure no longer than this is a holiday or a bad load, and no new level
SUSPECT_SDS, BLIP_SDS = 2, 3
WILD_GAP_SDS = 5
LONG_LAGS = (2 * WEEK, 3 * WEEK, 4 * WEEK)  # a series that roams shows it only this far apart
SD_PER_MEDIAN_DEVIATION = 1.4826

# What is assumed until a series has spoken, and how much evidence each assumption is worth.
USUAL_VARIANCE, USUAL_VARIANCE_PAIRS = 0.15**2, 2
USUAL_CORRELATION, USUAL_CORRELATION_PAIRS = 0.5, 40
EVEN_WEEK_COUNTS = 2


@dataclass(frozen=True)
class Noise:
    """The wandering of log demand beyond Poisson chance, as a first-order autoregression."""

    variance: Floats
    correlation: Floats  # between one day and the next

    def of_difference(self, days: Floats) -> Floats:
        """The variance of the gap between the means of two adjacent runs of days, [2, series]."""
        rho = self.correlation
        with_next_day = (1 - rho**days) / (days * (1 - rho))
        of_means = (1 + rho - 2 * rho * with_next_day) / (days * (1 - rho))
        shared = rho * with_next_day.prod(axis=0)
        return np.asarray(self.variance * (of_means.sum(axis=0) - 2 * shared))


def with_weekdays(counts: Floats, exposure: Floats) -> Floats:
    """The exposure times each weekday's factor. The window holds whole weeks."""
    counts, weeks = (values.reshape(len(values), -1, WEEK) for values in (counts, exposure))
    factors = np.ones((len(counts), WEEK, 1))
    weekly_counts = counts @ factors
    for _ in range(2):  # the second pass corrects the levels of weeks that lack a day
        level = ratio(weekly_counts, weeks @ factors)
        expected = level * weeks
        weight = 1 / (1 + expected * USUAL_VARIANCE)
        seen, due = (np.einsum("swd,swd->sd", weight, each) for each in (counts, expected))
        factors = ((seen + EVEN_WEEK_COUNTS) / (due + EVEN_WEEK_COUNTS))[..., None]
    return np.asarray((weeks * factors.mT).reshape(exposure.shape))


def blips(counts: Floats, exposure: Floats) -> Flags:
    """Days far from the median of those around them, or of the newest ones at the window's end."""
    exposure = np.where(exposure > 0, exposure, np.nan)
    level = np.log((counts + 1) / exposure)
    usual_sd = _sd(level[:, WEEK:] - level[:, :-WEEK]) / np.sqrt(2)

    def sds_from_median(rate: Floats) -> Floats:
        around = median(sliding_window_view(rate, 2 * BLIP_DAYS + 1, axis=1))
        expected = np.pad(around, [(0, 0), (BLIP_DAYS, BLIP_DAYS)], "edge") * exposure
        chance_sd = 1 / np.sqrt(np.minimum(counts, expected) + 1)
        gap = np.log((counts + 1) / (expected + 1))
        return np.asarray(np.abs(gap) / np.fmax(usual_sd, chance_sd))

    # Several odd days pull the median toward them, so it is taken again without the suspects.
    rate = counts / exposure
    is_suspect = sds_from_median(rate) > SUSPECT_SDS
    return sds_from_median(np.where(is_suspect, np.nan, rate)) > BLIP_SDS


def estimate_noise(counts: Floats, exposure: Floats, stretch: Ints) -> Noise:
    """From the gaps between days of one `stretch`, which numbers the days between two steps."""
    daily, _ = _half_variance_of_gaps(counts, exposure, stretch, [1])
    variance, pairs = _half_variance_of_gaps(counts, exposure, stretch, LONG_LAGS)
    trust = pairs / (pairs + USUAL_CORRELATION_PAIRS)
    renewed = np.minimum(daily / variance, 1) ** trust * (1 - USUAL_CORRELATION) ** (1 - trust)
    return Noise(variance, 1 - renewed)


def _half_variance_of_gaps(
    counts: Floats, exposure: Floats, stretch: Ints, lags: Sequence[int]
) -> tuple[Floats, Floats]:
    """In log demand, between days that lie a lag apart; and how many exact pairs that is worth.

    Given a pair's total, Poisson chance divides it binomially. Any more spread is wandering.
    """
    days = np.arange(counts.shape[1])
    late = np.concatenate([days[lag:] for lag in lags])
    early = np.concatenate([days[:-lag] for lag in lags])
    total = counts[:, late] + counts[:, early]
    share = ratio(exposure[:, late], exposure[:, late] + exposure[:, early])
    chance = total * share * (1 - share) * (stretch[:, late] == stretch[:, early])
    gap = ratio(counts[:, late] - total * share, np.sqrt(chance), np.nan)
    # A gap's expected square is 1, and `wandering` more in a series of the usual variance.
    wandering = 2 * USUAL_VARIANCE * chance * np.maximum(ratio(total - 1, total), 0)
    usual_sd = np.sqrt(1 + wandering)
    kept = np.abs(gap) <= WILD_GAP_SDS * np.fmax(_sd(gap / usual_sd) * usual_sd, 1)
    weight = kept * wandering / (1 + wandering) ** 2 / len(lags)
    excess = np.maximum(np.nansum(weight * (gap**2 - 1), axis=1), 0)
    pairs = (weight * wandering).sum(axis=1)
    return USUAL_VARIANCE * (excess + USUAL_VARIANCE_PAIRS) / (pairs + USUAL_VARIANCE_PAIRS), pairs


def _sd(gaps: Floats) -> Floats:
    """Of each row's values around 0, unmoved by a few large ones: [series, 1]."""
    return SD_PER_MEDIAN_DEVIATION * median(np.abs(gaps))[:, None]


def median(values: Floats) -> Floats:
    """Along the last axis, without NaN. Unlike np.nanmedian, it is quick on many short rows."""
    length = values.shape[-1]
    ordered = np.sort(values, axis=-1).reshape(-1, length)
    known = (~np.isnan(ordered) @ np.ones(length, np.float32)).astype(int)  # quicker than a sum
    first = np.arange(0, ordered.size, length)
    low, high = (
        ordered.take(first + np.maximum(known - 1, 0) // 2),
        ordered.take(first + known // 2),
    )
    return np.asarray((low + high) / 2).reshape(values.shape[:-1])
