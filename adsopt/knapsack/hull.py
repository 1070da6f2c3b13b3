"""Most revenue within an ROI floor and a budget, for many groups of rows at once.

Both limits come down to one price on cost. Taking the rows' steps in order of revenue per cost,
along each row's upper convex hull, is a *path* through the best choice for every price. It falls
short only where a large step does not fit, so the search also tries that step forced and barred.
"""

from dataclasses import dataclass

import numpy as np

from adsopt.domain.columns import Flags, Floats, Ints, group_sums, places, ratio

BRANCHINGS = 3  # each doubles the paths that are searched
REPAIRS = 2  # single changes, to use up the slack that a path leaves


@dataclass(frozen=True)
class _Limits:
    min_roi: Floats
    budget: Floats

    def kept(self, earned: Floats, spent: Floats) -> Flags:
        """For [group, candidate] totals."""
        return (spent <= self.budget[:, None]) & (earned >= self.min_roi[:, None] * spent)


class Frontier:
    def __init__(
        self, revenue: Floats, cost: Floats, group: Ints, bonus: Floats | float = 0
    ) -> None:
        """[row, option] tables, whose cost never falls along a row. Rows are sorted by group.

        A bonus counts as revenue when options are compared, but never toward a limit.
        """
        self.revenue, self.cost = revenue, cost
        self._tables = np.array([revenue, cost, revenue + bonus])
        self._group, self._place = group, places(group)
        self._shape = (group.max() + 1, self._place.max() + 1)
        slopes = self._by_group(_hull_slopes(revenue + bonus, cost), -np.inf)
        order = np.argsort(-slopes, axis=1, kind="stable")
        self._step_place, self._step_from = np.divmod(order, cost.shape[1] - 1)
        steps = (self._by_group(np.diff(table, axis=1), 0) for table in self._tables)
        self._steps = np.array([np.take_along_axis(step, order, axis=1) for step in steps])
        self._start = self._totals(np.zeros(len(group), int))
        self._all = np.ones(order.shape, bool)

    def most_revenue(self, min_roi: Floats, budget: Floats) -> tuple[Ints, Flags]:
        """Each row's option, and whether each group keeps both limits.

        A group that cannot gets the highest ROI within its budget, or else the lowest cost.
        """
        limits = _Limits(min_roi, budget)
        taken, merit = self._search(limits, ~self._all, self._all, BRANCHINGS)
        earned, spent = self.path()
        nearest = np.where(spent <= budget[:, None], ratio(earned, spent), -np.inf).argmax(axis=1)
        is_feasible = merit > -np.inf
        choice = self._options(np.where(is_feasible[:, None], taken, self._first(nearest)))
        only_if_feasible = _Limits(min_roi, np.where(is_feasible, budget, -np.inf))
        for _ in range(REPAIRS):
            choice = self._repaired(choice, only_if_feasible)
        return choice, is_feasible

    def path(self) -> tuple[Floats, Floats]:
        """Revenue and cost as [group, steps taken], from the cheapest choice to the dearest."""
        earned, spent, _ = self._path(~self._all, self._all)
        return earned, spent

    def highest_roi(self, min_revenue: Floats) -> Floats:
        """Among the choices that earn this much or, if none does, the most that they can."""
        earned, spent = self.path()
        enough = earned >= np.minimum(min_revenue, earned.max(axis=1))[:, None]
        roi = np.where(enough, ratio(earned, spent), 0).max(axis=1)
        return np.asarray(roi * (1 - 1e-9))  # so that asking for this ROI finds that choice again

    def _search(
        self, limits: _Limits, forced: Flags, free: Flags, branchings: int
    ) -> tuple[Flags, Floats]:
        """The best steps to take, as [group, step], and their merit: -inf if none will do."""
        earned, spent, merits = self._path(forced, free)
        fits = limits.kept(earned, spent)
        merits = np.where(fits, merits, -np.inf)
        taken, merit = forced | (free & self._first(merits.argmax(axis=1))), merits.max(axis=1)
        if branchings == 0:
            return taken, merit
        groups, too_far = np.arange(len(fits)), (fits[:, :-1] & ~fits[:, 1:]).argmax(axis=1)
        same_row = free & (self._step_place == self._step_place[groups, too_far, None])
        past = self._step_from - self._step_from[groups, too_far, None]
        leading, following = same_row & (past <= 0), same_row & (past >= 0)
        for fixed, left in ((forced | leading, free & ~leading), (forced, free & ~following)):
            other, other_merit = self._search(limits, fixed, left, branchings - 1)
            taken = np.where((other_merit > merit)[:, None], other, taken)
            merit = np.maximum(merit, other_merit)
        return taken, merit

    def _path(self, forced: Flags, free: Flags) -> Floats:
        """Revenue, cost and merit as [3, group, steps taken], having begun with the forced ones."""
        path = np.empty((3, len(free), free.shape[1] + 1))
        path[..., 0] = self._start + np.einsum("tgs,gs->tg", self._steps, forced.astype(float))
        np.multiply(self._steps, free, out=path[..., 1:])
        return np.cumsum(path, axis=-1, out=path)

    def _first(self, steps: Ints) -> Flags:
        """[group, step]: so many of each group's first steps."""
        return np.arange(self._steps.shape[-1]) < steps[:, None]

    def _options(self, taken: Flags) -> Ints:
        """A row's option is the number of its steps that were taken."""
        rows = np.arange(self._shape[0])[:, None] * self._shape[1] + self._step_place
        counts = np.bincount(rows[taken], minlength=self._shape[0] * self._shape[1])
        return counts.reshape(self._shape)[self._group, self._place]

    def _repaired(self, choice: Ints, limits: _Limits) -> Ints:
        """Make the one change a group that gains the most from what slack is left."""
        changes = self._tables - self._tables[:, np.arange(len(choice)), choice, None]
        more_earned, more_spent, gains = (self._by_group(change, 0) for change in changes)
        earned, spent, _ = self._totals(choice)[..., None]
        gains = gains * limits.kept(earned + more_earned, spent + more_spent)
        place, option = np.divmod(gains.argmax(axis=1), changes.shape[-1])
        is_changed = (gains.max(axis=1) > 0)[self._group] & (place[self._group] == self._place)
        return np.where(is_changed, option[self._group], choice)

    def _totals(self, choice: Ints) -> Floats:
        picked = self._tables[:, np.arange(len(choice)), choice]
        return group_sums(self._group, picked.T, self._shape[0]).T

    def _by_group(self, table: Floats, padding: float) -> Floats:
        """[row, n] as [group, rows x n]. Sums then never run across groups."""
        padded = np.full((*self._shape, table.shape[1]), float(padding))
        padded[self._group, self._place] = table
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
