"""One campaign's choice of bids, and the confidence bounds under which it is made."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from adsopt.domain.columns import Flags, Floats
from adsopt.domain.names import Strategy
from adsopt.settings import Settings
from adsopt.theses.exact import Options
from adsopt.theses.outlook import BidEstimates


@dataclass(frozen=True)
class Problem:
    """The arrays have a row for each of the campaign's sub-campaigns."""

    outlook: BidEstimates
    recent: BidEstimates
    takes_bid: Flags
    has_curves: Flags
    min_budget: Floats  # 0 where there is none
    max_budget: Floats  # infinite where there is none
    click_value: float
    bookings: float
    min_roi: float
    budget: float
    seeks_roi: bool

    @property
    def recent_cost(self) -> float:
        """What the bids cost a day if none moves, going by the newest days."""
        return float(self.recent.at(self.recent.resting).cost.sum())

    @property
    def usable_budget(self) -> float:
        """Less than the budget while the newest days cost more than the window's curves say."""
        usual, recent = self.outlook.at(self.outlook.resting).cost.sum(), self.recent_cost
        return float(self.budget * usual / recent) if 0 < usual < recent else self.budget

    def bounds(self, width: float, *, is_safe: bool) -> Options:
        """Orlando §3.1: a row for each sub-campaign with curves, then one for the rest.

        The gain is always optimistic. The rest stay at their bids, and are bounded as one sum.
        """
        known = self.outlook.take(self.has_curves)
        rest = self.outlook.at(self.outlook.resting).take(~self.has_curves)

        def with_rest(values: Floats, others: float | np.floating) -> Floats:
            return np.vstack([values, np.full(values.shape[1], others)])

        clicks = with_rest(known.clicks, rest.clicks.sum())
        cost = with_rest(known.cost, rest.cost.sum())
        clicks_margin = width * with_rest(known.clicks_sd, np.linalg.norm(rest.clicks_sd))
        cost_margin = width * with_rest(known.cost_sd, np.linalg.norm(rest.cost_sd))
        side = 1 if is_safe else -1
        return Options(
            gain=self.click_value * (clicks + clicks_margin),
            revenue=self.click_value * np.maximum(clicks - side * clicks_margin, 0),
            cost=np.maximum(cost + side * cost_margin, 0),
        )


def bound_width(problem: Problem, strategy: Strategy, settings: Settings) -> float:
    """The theses' sqrt(b): how many standard deviations a bound lies from the mean."""
    confidence, days = settings.bidding.confidence, settings.data.window_days
    if settings.theses.bound == "quantile":
        return NormalDist().inv_cdf(confidence)
    arms = problem.outlook.bids[problem.has_curves].size
    events = arms * days**2 / 2 if strategy == "adcomb" else arms * days**3 / 3
    return float(np.sqrt(2 * np.log(np.pi**2 * events / (1 - confidence))))
