"""The most gain within some limits, by growing partial choices a row at a time (Orlando alg. 3.2).

No grid rounds their sums. Instead, any prices on the limits put a ceiling on what a partial choice
can still gain, and it is dropped once a ceiling is no higher than the best choice found. HiGHS
gives the same answers as an integer programme, but far more slowly.
"""

from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

from adsopt.domain.columns import Flags, Floats, Ints

TOLERANCE = 1e-9
# The partial choices that each pass may keep. Unlike a time limit, the last stops at the same
# answer on every machine.
WIDTHS = (32, 512, 4096)
NUDGES = (-1, -0.3, -0.1, -0.03, 0, 0.03, 0.1, 0.3, 1, 3)  # to a price, as shares of their sum
INFEASIBLE = 2


@dataclass(frozen=True)
class _Row:
    """The options of a row that are worth trying."""

    options: Ints
    figures: Floats  # [option, gain and then each load]
    losses: Floats  # [option, prices]: how far it lowers each ceiling


def search(gain: Floats, loads: Floats, room: Floats) -> Ints | None:
    """Each row's option, or None if no choice's loads fit in the room.

    `gain` is [row, option] and `loads` is [limit, row, option]. Each row's least is 0, and no
    choice sums to much over 1.
    """
    rows, greediest = np.arange(len(gain)), gain.argmax(axis=1)
    if (loads[:, rows, greediest].sum(axis=1) <= room).all():
        return np.asarray(greediest)
    is_tried = _is_worth_trying(gain, loads)
    if (room < 0).any() or (prices := _prices(gain, loads, room, is_tried)) is None:
        return None
    figures = np.stack([gain, *loads], axis=-1)
    profits = gain[..., None] - figures[..., 1:] @ prices.T
    ceilings = profits.max(axis=1).sum(axis=0) + prices @ room
    losses = profits.max(axis=1, keepdims=True) - profits
    order = np.argsort(-loads.max(axis=2).sum(axis=0), kind="stable")  # small rows fill the gaps
    tried = [(row, np.flatnonzero(is_tried[row])) for row in order]
    steps = [_Row(options, figures[row, options], losses[row, options]) for row, options in tried]
    best, to_beat = None, -1.0
    for width in WIDTHS:
        found, unexplored = _grow(steps, ceilings, room, to_beat, width)
        if found is not None:
            best = found[np.argsort(order)]
            to_beat = gain[rows, best].sum() + TOLERANCE
        if unexplored <= to_beat:
            break
    return best


def _grow(
    rows: list[_Row], ceilings: Floats, room: Floats, to_beat: float, width: int
) -> tuple[Ints | None, float]:
    """The best choice that gains over `to_beat`, and the highest ceiling that `width` cut off."""
    sums, ceilings, unexplored = np.zeros((1, 1 + len(room))), ceilings[None], -np.inf
    trail = []
    for row in rows:
        parent, option = np.nonzero(ceilings[:, :1] - row.losses[:, 0] > to_beat)
        sums, ceilings = sums[parent] + row.figures[option], ceilings[parent] - row.losses[option]
        hope = ceilings.min(axis=1)
        alive = np.flatnonzero((hope > to_beat) & (sums[:, 1:] <= room).all(axis=1))
        if len(alive) > width:
            ranked = alive[np.argsort(-hope[alive], kind="stable")]
            alive, unexplored = ranked[:width], max(unexplored, hope[ranked[width]])
        sums, ceilings = sums[alive], ceilings[alive]
        trail.append((parent[alive], row.options[option[alive]]))
    if not len(sums):
        return None, unexplored
    at, choice = sums[:, 0].argmax(), []
    for parent, option in reversed(trail):
        choice.append(option[at])
        at = parent[at]
    return np.array(choice[::-1]), unexplored


def _prices(gain: Floats, loads: Floats, room: Floats, is_tried: Flags) -> Floats | None:
    """[prices, limit]: first those of the linear relaxation, then some near them.

    None if not even a blend of options fits.
    """
    row, option = np.nonzero(is_tried)
    one_a_row: Any = sparse.csr_array((np.ones(len(row)), (row, np.arange(len(row)))))
    relaxed = linprog(
        -gain[row, option], loads[:, row, option], room, one_a_row, np.ones(len(gain))
    )
    if relaxed.status == INFEASIBLE:
        return None
    if not relaxed.success:
        raise RuntimeError(f"the solver gave no answer ({relaxed.message})")
    best = np.maximum(-relaxed.ineqlin.marginals, 0)
    nudges = (best.sum() or 1) * np.array(list(product(NUDGES, repeat=len(room))))
    return np.vstack([best, np.unique(np.maximum(best + nudges, 0), axis=0)])


def _is_worth_trying(gain: Floats, loads: Floats) -> Flags:
    """False for an option that another of its row beats, or that an earlier one equals."""
    merits = np.concatenate([gain[None], -loads])
    is_as_good = (merits[..., :, None] >= merits[..., None, :]).all(axis=0)
    is_earlier = np.triu(np.ones(is_as_good.shape[1:], bool), 1)
    return np.asarray(~(is_as_good & (is_earlier | ~is_as_good.mT)).any(axis=1))
