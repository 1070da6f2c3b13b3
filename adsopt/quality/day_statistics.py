"""Sums and medians along the days, and the odds of a run of days without something."""

import numpy as np
from scipy.special import betainc

from adsopt.domain.columns import Flags, Floats, ratio

FEWEST_USUAL_DAYS = 7
SD_PER_MEDIAN_DEVIATION = 1.4826


def has_begun(rows: Floats) -> Flags:
    return np.cumsum(rows[:, ::-1], axis=1)[:, ::-1] > 0


def is_newest(flags: Flags) -> Flags:
    """The run of flagged days that reaches the newest day."""
    return np.logical_and.accumulate(flags, axis=1)


def run_totals(flags: Flags, values: Floats | Flags) -> Floats:
    """On each flagged day, the sum over its whole run of flagged days; 0 elsewhere."""
    run = np.cumsum(np.c_[np.ones(len(flags), bool), ~flags]).reshape(len(flags), -1)[:, 1:]
    totals = np.bincount(run.ravel(), (values * flags).ravel())
    return np.asarray(totals[run] * flags, float)


def medians(values: Floats) -> Floats:
    """Along the last axis, passing over NaN. Of two in the middle, the lower."""
    middle = np.maximum((~np.isnan(values)).sum(axis=-1, keepdims=True) - 1, 0) // 2
    return np.take_along_axis(np.sort(values, axis=-1), middle, axis=-1)[..., 0]


def deviations(values: Floats) -> Floats:
    """A standard deviation along the last axis that a few bad days cannot move."""
    return SD_PER_MEDIAN_DEVIATION * medians(np.abs(values - medians(values)[..., None]))


def days_before(values: Floats, counted: Flags, days: int) -> Floats:
    """[campaign, age, day]: the nearest counted days before each. The oldest borrow newer ones."""
    packed = np.take_along_axis(
        np.where(counted, values, np.nan), np.argsort(~counted, axis=1, kind="stable"), axis=1
    )
    packed = np.pad(packed, ((0, 0), (0, days)), constant_values=np.nan)
    last_start = np.maximum(counted.sum(axis=1, keepdims=True) - FEWEST_USUAL_DAYS, 0)
    start = np.minimum(np.cumsum(counted, axis=1), last_start)
    spans = np.lib.stride_tricks.sliding_window_view(packed, days, axis=1)
    return np.asarray(spans[np.arange(len(values))[:, None], start])


def carried_on(values: Floats, is_known: Flags) -> Floats:
    """Each day's value, or else that of the nearest known day before it; 0 without one."""
    ages = np.where(is_known, np.arange(values.shape[1]), values.shape[1])
    nearest = np.minimum.accumulate(ages[:, ::-1], axis=1)[:, ::-1]
    return np.take_along_axis(np.pad(values, ((0, 0), (0, 1))), nearest, axis=1)


def surprise(seen: Floats | float, expected: Floats, spread: Floats | float) -> Floats:
    """-ln of the chance of so few, for a count whose true mean is uncertain by `spread`.

    The count is negative binomial. 14 means once in a million.
    """
    shape = 1 / np.square(spread)
    chance = betainc(shape, seen + 1, shape / (shape + expected))
    return np.asarray(-np.log(np.maximum(chance, 1e-300)))


def drought(events: Floats, trials: Floats, is_dry: Flags, drift: float) -> tuple[Floats, Floats]:
    """For each dry day's run: the events that the other days' rate promised, and their spread."""
    elsewhere = events.sum(axis=1, keepdims=True) - run_totals(is_dry, events)
    run_trials = run_totals(is_dry, trials)
    rate = ratio(elsewhere, trials.sum(axis=1, keepdims=True) - run_trials)
    return rate * run_trials, np.sqrt(drift**2 + 1 / np.maximum(elsewhere, 0.01))
