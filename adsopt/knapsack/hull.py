"""Most revenue within an ROI floor and a budget, for many groups of rows at once.

Both limits come down to one price on cost. Taking the rows' steps in order of revenue per cost,
along each row's upper convex hull, passes through the best choice for every price.
"""

import numpy as np

from adsopt.domain.columns import Flags, Floats, Ints, group_sums, places, ratio

REPAIRS = 4


class Frontier:
    def __init__(
        self, revenue: Floats, cost: Floats, group: Ints, bonus: Floats | float = 0
    ) -> None:
        """[row, option] tables, whose cost never falls along a row. Rows are sorted by group.

        A bonus counts as revenue when options are compared, but never toward a limit.
        """
        self.revenue, self.cost, self.merit, self.group = revenue, cost, revenue + bonus, group
        self._place = places(group)
        self._shape = (group.max() + 1, self._place.max() + 1)
        slopes = self._by_group(_hull_slopes(self.merit, cost), -np.inf)
        order = np.argsort(-slopes, axis=1, kind="stable")
        self._rank = np.argsort(order, axis=1).reshape(*self._shape, -1)[group, self._place]
        self._earned, self._spent, self._merited = (
            self._along_path(table, order) for table in (revenue, cost, self.merit)
        )

    def most_revenue(self, min_roi: Floats, budget: Floats) -> tuple[Ints, Flags]:
        """Each row's option, and whether each group keeps both limits.

        A group that cannot gets the highest ROI within its budget, or else the lowest cost.
        """
        affordable = self._spent <= budget[:, None]
        fits = affordable & (self._earned >= min_roi[:, None] * self._spent)
        best = np.where(fits, self._merited, -np.inf).argmax(axis=1)
        nearest = np.where(affordable, ratio(self._earned, self._spent), -np.inf).argmax(axis=1)
        is_feasible = fits.any(axis=1)
        steps_taken = np.where(is_feasible, best, nearest)
        choice = (self._rank < steps_taken[self.group, None]).sum(axis=1)
        for _ in range(REPAIRS):
            choice = self._repaired(choice, min_roi, np.where(is_feasible, budget, -np.inf))
        return choice, np.asarray(is_feasible)

    def highest_roi(self, min_revenue: Floats) -> Floats:
        """Among the choices that earn this much or, if none does, the most that they can."""
        enough = self._earned >= np.minimum(min_revenue, self._earned.max(axis=1))[:, None]
        roi = np.where(enough, ratio(self._earned, self._spent), 0).max(axis=1)
        return np.asarray(roi * (1 - 1e-9))  # so that asking for this ROI finds that choice again

    def _repaired(self, choice: Ints, min_roi: Floats, budget: Floats) -> Ints:
        """Make the one change a group that earns the most from what slack is left."""
        rows, groups = np.arange(len(choice)), self._shape[0]
        (earned, more_earned), (spent, more_spent) = (
            (group_sums(self.group, table[rows, choice], groups), table - table[rows, choice, None])
            for table in (self.revenue, self.cost)
        )
        spent, earned = spent[self.group, None] + more_spent, earned[self.group, None] + more_earned
        fits = (spent <= budget[self.group, None]) & (earned >= min_roi[self.group, None] * spent)
        gains = self._by_group(np.where(fits, self.merit - self.merit[rows, choice, None], 0), 0)
        place, option = np.divmod(gains.argmax(axis=1), self.cost.shape[1])
        changes = (gains.max(axis=1) > 0)[self.group] & (place[self.group] == self._place)
        return np.where(changes, option[self.group], choice)

    def _along_path(self, table: Floats, order: Ints) -> Floats:
        steps = np.take_along_axis(self._by_group(np.diff(table, axis=1), 0), order, axis=1)
        start = group_sums(self.group, table[:, :1], self._shape[0])
        return np.cumsum(np.c_[start, steps], axis=1)

    def _by_group(self, table: Floats, padding: float) -> Floats:
        """[row, n] as [group, rows x n]. Sums then never run across groups."""
        padded = np.full((*self._shape, table.shape[1]), float(padding))
        padded[self.group, self._place] = table
        return padded.reshape(self._shape[0], -1)


def _hull_slopes(revenue: Floats, cost: Floats) -> Floats:
    """The hull's slope at each step: over the starts before it, the least best chord past it."""
    slopes = np.full((cost.shape[1] - 1, len(cost)), np.inf)
    revenue, cost = np.ascontiguousarray(revenue.T), np.ascontiguousarray(cost.T)
    for start in range(len(slopes)):
        gain, price = revenue[start + 1 :] - revenue[start], cost[start + 1 :] - cost[start]
        chords = ratio(gain, price, np.where(gain >= 0, np.inf, -np.inf))
        best_ahead = np.maximum.accumulate(chords[::-1], axis=0)[::-1]
        np.minimum(slopes[start:], best_ahead, out=slopes[start:])
    return slopes.T
