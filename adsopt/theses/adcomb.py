"""AdComB: choose bids by splitting the budget between sub-campaigns (Orlando §3.2.2 and §5.2).

The split is found by dynamic programming (alg. 5.2). Budgets are whole steps of one grid that
starts at 0, and a value of -inf forbids its cell.
"""

from dataclasses import dataclass

import numpy as np

from adsopt.domain.columns import Flags, Floats, Ints, ratio
from adsopt.theses.exact import Options
from adsopt.theses.problem import Problem

MIN_GRID_STEPS, GRID_STEPS_PER_ROW = 500, 20


@dataclass(frozen=True)
class Splits:
    """The best split of every total on the grid."""

    table: Floats  # [sub-campaigns added, total]: Orlando's table 5.4
    budgets: Ints  # [total, sub-campaign], in steps; meaningless where the total's value is -inf

    @property
    def value(self) -> Floats:
        return np.asarray(self.table[-1])


def best_bids(values: Floats) -> tuple[Floats, Ints]:
    """From [..., budget, bid], each budget's best value and the bid that gives it (table 5.2)."""
    return values.max(axis=-1), values.argmax(axis=-1)


def split_budget(values: Floats) -> Splits:
    """`values` is [sub-campaign, budget], as in table 5.3. A split may leave some unspent."""
    subs, steps = values.shape
    totals = np.arange(steps)
    table = np.zeros((subs + 1, steps))
    taken = np.zeros((subs, steps), np.intp)
    for sub, row in enumerate(values):
        # A budget that earns no more than a smaller one is never the answer.
        useful = np.flatnonzero(np.r_[True, row[1:] > np.maximum.accumulate(row)[:-1]])
        left = totals - useful[:, None]
        sums = np.where(left >= 0, table[sub].take(left) + row[useful, None], -np.inf)
        table[sub + 1], taken[sub] = sums.max(axis=0), useful[sums.argmax(axis=0)]
    budgets = np.zeros((subs, steps), np.intp)
    for sub in reversed(range(subs)):
        budgets[sub] = taken[sub, totals]
        totals = totals - budgets[sub]
    return Splits(table, budgets.T)


def choose_by_split(problem: Problem, bounds: Options) -> Ints | None:
    """An option for each row of the bounds, or None if no split keeps the limits.

    Platforms need not enforce a sub-campaign's budget, so a bid is paired only with budgets that
    cover its cost. The knapsack knows no ROI floor, but solves every smaller total on its way:
    the best total that keeps the floor is taken.
    """
    values, bids = _by_budget(problem, bounds)
    splits, rows = split_budget(values), np.arange(len(values))
    choices = bids[rows, splits.budgets]
    revenue, cost = (table[rows, choices].sum(axis=1) for table in (bounds.revenue, bounds.cost))
    is_safe = np.isfinite(splits.value) & (revenue >= problem.min_roi * cost)
    if not is_safe.any():
        return None
    score = ratio(revenue, cost) if problem.objective.maximises_roi else splits.value
    return np.asarray(choices[np.where(is_safe, score, -np.inf).argmax()])


def _by_budget(problem: Problem, bounds: Options) -> tuple[Floats, Ints]:
    """The best gain and its option, as [row, budget], on one grid of budgets."""
    least = np.r_[problem.min_budget[problem.has_curves], 0][:, None]
    most = np.r_[problem.max_budget[problem.has_curves], np.inf][:, None]
    is_allowed = bounds.cost <= most
    is_allowed[:, 0] |= ~is_allowed.any(axis=1)  # the nearest that tonight can come to max_budget
    needs, gains = np.maximum(bounds.cost, least), np.where(is_allowed, bounds.gain, -np.inf)

    steps = max(MIN_GRID_STEPS, GRID_STEPS_PER_ROW * len(needs))
    enough = needs.max(axis=1).sum() * steps / (steps - len(needs))  # after each is rounded up
    grid = np.linspace(0, min(problem.usable_budget, enough), steps + 1)
    # The best gain changes only at the budgets where one more bid becomes affordable.
    edges = np.sort(np.c_[np.full(len(needs), -np.inf), needs])
    is_covered = needs[:, None] <= edges[..., None]
    values, bids = best_bids(np.where(is_covered, gains[:, None], -np.inf))
    edge = np.array([row.searchsorted(grid, side="right") - 1 for row in edges])
    return np.take_along_axis(values, edge, axis=1), np.take_along_axis(bids, edge, axis=1)


def share_budget(problem: Problem, cost: Floats, is_advised: Flags) -> Floats:
    """Share the budget that unadvised sub-campaigns leave, by cost and within each one's limits.

    NaN for those without advice, and for all if their min_budgets do not fit.
    """
    least, most = problem.min_budget[is_advised], problem.max_budget[is_advised]
    left = max(problem.budget - cost[~is_advised].sum(), 0)
    shares = np.clip(cost[is_advised], least, most)
    budgets = np.full(len(cost), np.nan)
    if least.sum() > left:
        return budgets
    if shares.sum() > left:
        shares = least + (shares - least) * (left - least.sum()) / (shares - least).sum()
    elif shares.any() and np.isfinite(left):
        shares = np.minimum(shares * left / shares.sum(), most)
    budgets[is_advised] = shares
    return budgets
