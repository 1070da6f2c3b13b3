"""Platforms take one base bid a country, and a multiplier a device (Alessandrelli eq. 2.8)."""

import numpy as np
import pandas as pd

from adsopt.domain.columns import Flags, Floats, Ints, group_codes
from adsopt.domain.names import DEVICES
from adsopt.domain.portfolio import SubCampaigns

LOWEST_MULTIPLIER, HIGHEST_MULTIPLIER = 0.1, 10.0
EPSILON = 1e-7  # the arithmetic's noise, which must not cost a whole step when rounding

# In bid_steps, best first. At 100 or one of its divisors, whole percents reach every bid_step.
_ROUND_BASES = np.r_[
    100, 50, 20, 10, 5, 2, 1, np.outer(10.0 ** np.arange(2, 9), [2, 5, 10]).ravel()
]
# Every whole percent in the range, nearest to 100% first.
_MULTIPLIERS = np.array(sorted(range(10, 1001), key=lambda m: abs(np.log(m / 100)))) / 100
_FITS, _ROOMY = 8, 4  # each outweighs all that follows, down to a point for each whole percent


def base_bids(
    subs: SubCampaigns, bids: Floats, low: Floats, high: Floats, bid_step: Floats
) -> Floats:
    """Each sub-campaign's base bid; NaN where its country's bids are too far apart for one.

    In order of importance, a base brings `bids` within the multipliers' range, then all from
    `low` to `high`, and then gives the most `bids` in whole percents.
    """
    country = group_codes(subs.campaign, subs.user_country)
    device = pd.Index(DEVICES).get_indexer(pd.Index(subs.device))
    # [bid, low or high; country; device]
    table = np.full((3, country.max(initial=-1) + 1, len(DEVICES)), np.nan)
    rows = (bids > 0) & (device >= 0)
    table[:, country[rows], device[rows]] = bids[rows], low[rows], high[rows]
    step = np.empty((table.shape[1], 1))
    step[country, 0] = bid_step

    base, merit = _best(step * _ROUND_BASES, table)
    # Where no round base is perfect, also try those that give the largest bid in whole percents.
    odd = np.flatnonzero(merit < _FITS + _ROOMY + len(DEVICES))
    largest = np.nanmax(table[0, odd], axis=1, keepdims=True)
    others = np.maximum(1, np.round(largest / _MULTIPLIERS / step[odd])) * step[odd]
    base[odd], merit[odd] = _best(np.c_[base[odd], others], table[:, odd])
    return np.where(merit >= _FITS, base.round(9), np.nan)[country]


def bid_spacing(base: Floats, bid_step: Floats) -> Floats:
    """The gap between neighbouring bids that whole percents of a base can give."""
    percent = base / 100
    return np.where(_is_whole(bid_step / percent) & (percent <= bid_step), bid_step, percent)


def _best(candidates: Floats, table: Floats) -> tuple[Floats, Ints]:
    """The first of each country's candidates that has the most merit, and that merit."""
    bids, low, high = table
    merit = _FITS * _reaches(candidates, bids, bids) + _ROOMY * _reaches(candidates, low, high)
    for bid in bids.T[..., None]:
        merit += _is_whole(100 * bid / candidates) | np.isnan(bid)
    return candidates[np.arange(len(candidates)), merit.argmax(axis=1)], merit.max(axis=1)


def _reaches(candidates: Floats, low: Floats, high: Floats) -> Flags:
    lowest = np.fmin.reduce(low, axis=1, initial=np.inf)[:, None]
    highest = np.fmax.reduce(high, axis=1, initial=0)[:, None]
    small_enough = candidates * LOWEST_MULTIPLIER <= lowest * (1 + EPSILON)
    return np.asarray(small_enough & (candidates * HIGHEST_MULTIPLIER >= highest * (1 - EPSILON)))


def _is_whole(values: Floats) -> Flags:
    return np.abs(values - np.round(values)) < EPSILON
