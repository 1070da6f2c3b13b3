"""How much of a step a smooth trend through the same weeks explains.

Against a constant, any drift passes for a step once it has gone far enough. Arrays are
[series, day], `is_after` marks the days from the step on, and moves are in logs.
"""

import numpy as np

from adsopt.domain.columns import Flags, Floats, Ints, group_sums, ratio
from adsopt.trends.noise import USUAL_VARIANCE, WEEK

SLOPE_NOISE = 0.1  # a line through sixteen steady weeks can show this move by chance
BEND_WEEKS = (8, 12, 16)  # a quicker change counts as a shift


def move_of_line(counts: Floats, exposure: Floats, is_after: Flags) -> Floats:
    """What the series' own slope, on either side of the step, adds up to across it."""
    days = np.arange(counts.shape[1])
    sides = np.array([~is_after, is_after])
    weights = exposure * sides
    middle = ratio(weights @ days, weights.sum(axis=2))
    offset = days - middle[..., None]
    relative = ratio(counts * sides, _level(counts * sides, weights)[..., None])
    slope = ratio((offset * relative).sum(axis=(0, 2)), (offset**2 * weights).sum(axis=(0, 2)))
    move = slope * (middle[1] - middle[0])
    return np.asarray(move - np.clip(move, -SLOPE_NOISE, SLOPE_NOISE))


def move_of_bend(counts: Floats, exposure: Floats, is_after: Flags) -> Floats:
    """The whole move across the step, where a gradual one fits better; otherwise 0."""
    excess = counts - _level(counts, exposure)[:, None] * exposure

    def fit(shape: Floats) -> Floats:
        centred = shape - _level(exposure * shape, exposure)[:, None]
        return ratio((excess * shape).sum(axis=1) ** 2, (exposure * centred**2).sum(axis=1))

    ages = np.arange(counts.shape[1])[::-1]
    bends = [fit(np.maximum(weeks * WEEK - ages, 0).astype(float)) for weeks in BEND_WEEKS]
    sides = np.array([~is_after, is_after])
    before, after = _level(counts * sides, exposure * sides)
    is_gradual = np.max(bends, axis=0) > fit(is_after.astype(float))
    return np.asarray(np.log(ratio(after, before, 1.0).clip(1e-9)) * is_gradual)


def pooled(counts: Floats, exposure: Floats, group: Ints) -> Floats:
    """The counts and exposure of each series' group, in which no busy series drowns the rest."""
    expected = _level(counts, exposure)[:, None] * exposure
    weight = 1 / (1 + expected * USUAL_VARIANCE)
    sums = [group_sums(group, weight * each, group.max() + 1) for each in (counts, expected)]
    return np.array(sums)[:, group]


def _level(counts: Floats, exposure: Floats) -> Floats:
    return ratio(counts.sum(axis=-1), exposure.sum(axis=-1))
