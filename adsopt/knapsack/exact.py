"""Choose one option a row under an ROI floor and a budget, exactly (Alessandrelli eq. 5.1)."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp

from adsopt.domain.columns import Floats, Ints

# HiGHS's tolerances are absolute, so it is given every sum in units of its own span.
SPAN = 1e4
TOLERANCE = 1e-9
MAX_NODES = 20_000  # unlike a time limit, this stops at the same answer on every machine
ROI_TOLERANCE = 1e-3
INFEASIBLE = 2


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
    loads = np.stack([options.cost, min_roi * options.cost - options.revenue])
    least = loads.min(axis=2, keepdims=True)
    room = np.array([budget, 0]) - least.sum(axis=(1, 2))
    loads = loads - least
    room += TOLERANCE * _span(loads)
    if (room < 0).any():
        return None
    best: Ints = options.gain.argmax(axis=1)
    if all(total(load, best) <= limit for load, limit in zip(loads, room, strict=True)):
        return best
    return _branch_and_bound(options.gain, loads, room)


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


def _branch_and_bound(gain: Floats, loads: Floats, room: Floats) -> Ints | None:
    rows, width = gain.shape
    gain = gain - gain.min(axis=1, keepdims=True)
    scale = SPAN / _span(loads)
    one_a_row = sparse.kron(sparse.eye_array(rows), np.ones((1, width)), format="csr")
    limits = (loads.reshape(len(loads), -1) * scale[:, None]).round(7)
    result = milp(
        -(gain.ravel() * SPAN / _span(gain)).round(7),
        integrality=np.ones(gain.size, int),
        bounds=Bounds(0, 1),
        constraints=[
            LinearConstraint(one_a_row, 1, 1),
            LinearConstraint(limits, ub=np.minimum(room * scale, 2 * SPAN).round(7)),
        ],
        options={"presolve": False, "mip_rel_gap": 0, "node_limit": MAX_NODES},
    )
    if result.status == INFEASIBLE:
        return None
    if result.x is None:
        raise RuntimeError(f"the solver gave no answer ({result.message})")
    return np.asarray(result.x.reshape(rows, width).argmax(axis=1))


def _span(values: Floats) -> Floats:
    """The largest sum of [..., row, option] that a choice can give; 1 where that is 0."""
    largest = values.max(axis=-1).sum(axis=-1)
    return np.where(largest > 0, largest, 1)
