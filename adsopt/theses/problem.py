"""One campaign's optimisation problem, and the confidence bounds under which it is solved."""

from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist

import numpy as np

from adsopt.bidding.goals import Objective, worthwhile_options
from adsopt.domain.columns import Flags, Floats, Ints
from adsopt.domain.names import Strategy
from adsopt.settings import Settings
from adsopt.theses.estimates import BidEstimates
from adsopt.theses.exact import Options


@dataclass(frozen=True)
class Problem:
    """The arrays have a row for each of the campaign's sub-campaigns."""

    estimates: BidEstimates
    recent: BidEstimates
    takes_bid: Flags
    has_curves: Flags
    min_budget: Floats  # 0 where there is none
    max_budget: Floats  # infinite where there is none
    click_value: float
    bookings: float
    min_roi: float
    budget: float
    objective: Objective

    @property
    def recent_cost(self) -> float:
        """What the bids cost a day if none moves, judging by the newest days."""
        return float(self.recent.at_default.cost.sum())

    @property
    def usable_budget(self) -> float:
        """The budget, scaled down if the newest days cost more than the curves predict."""
        usual, recent = self.estimates.at_default.cost.sum(), self.recent_cost
        return float(self.budget * usual / recent) if 0 < usual < recent else self.budget

    @cached_property
    def worthwhile(self) -> Ints:
        """For each option, the one to take in its place. It goes by the means, not the bounds."""
        estimates = self.estimates
        score = self.objective.score(self.click_value * estimates.clicks, estimates.cost)
        return worthwhile_options(score, estimates.bids > estimates.at_default.bids[:, None])

    def bounds(self, width: float, *, is_safe: bool) -> Options:
        """Orlando §3.1: a row for each sub-campaign with curves, then one for all the others.

        The others keep their bids, and are bounded as one sum. The gain is always optimistic.
        Revenue and cost, which must keep the limits, are pessimistic if `is_safe`.
        """
        tables = (np.take_along_axis(t, self.worthwhile, 1) for t in vars(self.estimates).values())
        known = BidEstimates(*tables).take(self.has_curves)
        others = self.estimates.at_default.take(~self.has_curves)

        def table(values: Floats, last_row: float | np.floating) -> Floats:
            return np.vstack([values, np.full(values.shape[1], last_row)])

        clicks = table(known.clicks, others.clicks.sum())
        cost = table(known.cost, others.cost.sum())
        clicks_margin = width * table(known.clicks_sd, np.linalg.norm(others.clicks_sd))
        cost_margin = width * table(known.cost_sd, np.linalg.norm(others.cost_sd))
        best_revenue, best_cost = self.click_value * (clicks + clicks_margin), cost - cost_margin
        side = 1 if is_safe else -1
        return Options(
            gain=self.objective.score(best_revenue, np.maximum(best_cost, 0)),
            revenue=self.click_value * np.maximum(clicks - side * clicks_margin, 0),
            cost=np.maximum(cost + side * cost_margin, 0),
        )


def bound_width(problem: Problem, strategy: Strategy, settings: Settings) -> float:
    """The theses' sqrt(b): how many standard deviations a bound lies from the mean."""
    confidence, days = settings.bidding.confidence, settings.data.window_days
    if settings.theses.bound == "quantile":
        return NormalDist().inv_cdf(confidence)
    arms = problem.estimates.bids[problem.has_curves].size
    events = arms * days**2 / 2 if strategy == "adcomb" else arms * days**3 / 3
    return float(np.sqrt(2 * np.log(np.pi**2 * events / (1 - confidence))))
