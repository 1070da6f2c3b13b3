"""Choose one option a row under an ROI floor and a budget, exactly (Alessandrelli eq. 5.1)."""

import ctypes
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp

from adsopt.domain.columns import Flags, Floats, Ints

# HiGHS's tolerances are absolute, so it is given every sum as a share of its span, times this.
SPAN = 1e4
TOLERANCE = 1e-9
DECIMALS = 11  # of a span, so that a currency's scale cannot break a tie
MAX_NODES = 20_000  # unlike a time limit, this stops at the same answer on every machine
ROI_TOLERANCE = 1e-3
INFEASIBLE = 2
STDOUT = 1
_STDOUT_LOCK = threading.Lock()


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
    gain = gain - gain.min(axis=1, keepdims=True)
    gain = (gain / _span(gain)).round(DECIMALS)
    room = np.minimum(room / _span(loads), 2).round(DECIMALS)
    loads = (loads / _span(loads)[:, None, None]).round(DECIMALS)
    row, option = np.nonzero(_is_worth_trying(gain, loads))
    ones = np.ones(len(row), int)
    with _silenced():
        result = milp(
            -SPAN * gain[row, option],
            integrality=ones,
            bounds=Bounds(0, 1),
            constraints=[
                LinearConstraint(sparse.csr_array((ones, (row, np.arange(len(row))))), 1, 1),
                LinearConstraint(SPAN * loads[:, row, option], ub=SPAN * room),
            ],
            options={"mip_rel_gap": 0, "node_limit": MAX_NODES},
        )
    if result.status == INFEASIBLE:
        return None
    if result.x is None:
        raise RuntimeError(f"the solver gave no answer ({result.message})")
    return option[result.x > 0.5]


def _is_worth_trying(gain: Floats, loads: Floats) -> Flags:
    """False for an option that another of its row beats, or that an earlier one equals."""
    merits = np.concatenate([gain[None], -loads])
    is_as_good = (merits[..., :, None] >= merits[..., None, :]).all(axis=0)
    is_earlier = np.triu(np.ones(is_as_good.shape[1:], bool), 1)
    return np.asarray(~(is_as_good & (is_earlier | ~is_as_good.mT)).any(axis=1))


@contextmanager
def _silenced() -> Iterator[None]:
    """HiGHS prints a line of debugging from C, whatever its options, and stdout holds results."""
    with _STDOUT_LOCK, Path(os.devnull).open("wb") as nowhere:
        stdout = os.dup(STDOUT)
        os.dup2(nowhere.fileno(), STDOUT)
        try:
            yield
        finally:
            ctypes.CDLL(None).fflush(None)
            os.dup2(stdout, STDOUT)
            os.close(stdout)


def _span(values: Floats) -> Floats:
    """The largest sum of [..., row, option] that a choice can give; 1 where that is 0."""
    largest = values.max(axis=-1).sum(axis=-1)
    return np.where(largest > 0, largest, 1)
