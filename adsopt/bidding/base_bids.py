"""Platforms take one base bid a country, and a multiplier a device (Alessandrelli eq. 2.8)."""

import numpy as np
import pandas as pd

from adsopt.domain.columns import Flags, Floats, Ints, group_codes
from adsopt.domain.names import DEVICES
from adsopt.domain.portfolio import SubCampaigns

LOWEST_MULTIPLIER, HIGHEST_MULTIPLIER = 0.1, 10.0
EPSILON = 1e-7  # allows for floating-point error, which must not cost a step when rounding

# Round bases in bid_steps, best first. Whole percents of 100, or of a divisor, reach every step.
_ROUND_BASES = np.r_[
    100, 50, 20, 10, 5, 2, 1, np.outer(10.0 ** np.arange(2, 9), [2, 5, 10]).ravel()
]
# Every whole percent in the range, nearest to 100% first.
_MULTIPLIERS = np.array(sorted(range(10, 1001), key=lambda m: abs(np.log(m / 100)))) / 100
# A base scores a point for each bid that is a whole percent of it. These outweigh all such points.
_REACHES_BIDS, _REACHES_RANGE = 8, 4


def base_bids(
    subs: SubCampaigns, bids: Floats, low: Floats, high: Floats, bid_step: Floats
) -> Floats:
    """Each sub-campaign's base bid; NaN where its country's bids are too far apart for one.

    In order of importance: the allowed multipliers of a base should reach `bids`, they should
    reach everything from `low` to `high`, and many `bids` should be whole percents of it.
    """
    country = group_codes(subs.campaign, subs.user_country)
    device = pd.Index(DEVICES).get_indexer(pd.Index(subs.device))
    # [bid, low or high; country; device]
    table = np.full((3, country.max(initial=-1) + 1, len(DEVICES)), np.nan)
    rows = (bids > 0) & (device >= 0)
    table[:, country[rows], device[rows]] = bids[rows], low[rows], high[rows]
    step = np.empty((table.shape[1], 1))
    step[country, 0] = bid_step

    base, score = _best(step * _ROUND_BASES, table)
    # Where no round base is perfect, also try those that give the largest bid in whole percents.
    retry = np.flatnonzero(score < _REACHES_BIDS + _REACHES_RANGE + len(DEVICES))
    largest = np.nanmax(table[0, retry], axis=1, keepdims=True)
    others = np.maximum(1, np.round(largest / _MULTIPLIERS / step[retry])) * step[retry]
    base[retry], score[retry] = _best(np.c_[base[retry], others], table[:, retry])
    return np.where(score >= _REACHES_BIDS, base.round(9), np.nan)[country]


def bid_spacing(base: Floats, bid_step: Floats) -> Floats:
    """The gap between neighbouring bids that whole percents of a base can give."""
    percent = base / 100
    return np.where(_is_whole(bid_step / percent) & (percent <= bid_step), bid_step, percent)


def _best(candidates: Floats, table: Floats) -> tuple[Floats, Ints]:
    """The first of each country's candidates that has the highest score, and that score."""
    bids, low, high = table
    score = _REACHES_BIDS * _reaches(candidates, bids, bids)
    score += _REACHES_RANGE * _reaches(candidates, low, high)
    for bid in bids.T[..., None]:
        score += _is_whole(100 * bid / candidates) | np.isnan(bid)
    return candidates[np.arange(len(candidates)), score.argmax(axis=1)], score.max(axis=1)


def _reaches(candidates: Floats, low: Floats, high: Floats) -> Flags:
    lowest = np.fmin.reduce(low, axis=1, initial=np.inf)[:, None]
    highest = np.fmax.reduce(high, axis=1, initial=0)[:, None]
    small_enough = candidates * LOWEST_MULTIPLIER <= lowest * (1 + EPSILON)
    return np.asarray(small_enough & (candidates * HIGHEST_MULTIPLIER >= highest * (1 - EPSILON)))


def _is_whole(values: Floats) -> Flags:
    return np.abs(values - np.round(values)) < EPSILON
