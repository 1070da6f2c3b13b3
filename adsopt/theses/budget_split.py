"""Split a budget between sub-campaigns by dynamic programming (Orlando §5.2, alg. 5.2).

Budgets are whole steps of one grid that starts at 0. A value of -inf forbids its cell.
"""

from dataclasses import dataclass

import numpy as np

from adsopt.domain.columns import Floats, Ints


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
