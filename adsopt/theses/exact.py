"""Choose one option a row under an ROI floor and a budget, exactly (Alessandrelli eq. 5.1)."""

from dataclasses import dataclass

import numpy as np

from adsopt.domain.columns import Floats, Ints
from adsopt.theses.search import TOLERANCE, search

DECIMALS = 11  # of a sum's span, so that a currency's scale cannot break a tie
ROI_TOLERANCE = 1e-3


@dataclass(frozen=True)
class Options:
    """Each is [row, option]. `gain` is maximised; `revenue` and `cost` face the limits."""

    gain: Floats
    revenue: Floats
    cost: Floats

    def roi(self, choice: Ints) -> float:
        cost = total(self.cost, choice)
        return total(self.revenue, choice) / cost if cost > 0 else np.inf


def total(values: Floats, choice: Ints) -> float:
    return float(values[np.arange(len(choice)), choice].sum())


def most_gain(options: Options, min_roi: float, budget: float) -> Ints | None:
    """Each row's option, or None if no choice keeps both limits."""
    tables = np.stack([options.gain, options.cost, min_roi * options.cost - options.revenue])
    least = tables.min(axis=2, keepdims=True)
    span = np.ptp(tables, axis=2).sum(axis=1)
    span[span == 0] = 1
    shares = ((tables - least) / span[:, None, None]).round(DECIMALS)
    room = ([budget, 0] - least[1:].sum(axis=(1, 2))) / span[1:]
    return search(shares[0], shares[1:], np.minimum(room + TOLERANCE, 2).round(DECIMALS))


def highest_roi(options: Options, min_roi: float, budget: float) -> Ints | None:
    """The most gain at the highest floor that can be kept (Alessandrelli alg. 2)."""
    best = most_gain(options, min_roi, budget)
    if best is None or not options.revenue.any():
        return best
    kept, missed = options.roi(best), np.inf
    while kept < (1 - ROI_TOLERANCE) * missed and missed > TOLERANCE:
        floor = (kept + missed) / 2 if np.isfinite(missed) else (2 * kept or 1)
        choice = most_gain(options, floor, budget)
        if choice is None:
            missed = floor
        else:
            best, kept = choice, max(floor, options.roi(choice))
    return best
