"""What each goal asks of the solvers. A new goal is a member of Goal and a case here."""

from dataclasses import dataclass

from adsopt.domain.columns import Floats
from adsopt.domain.names import Goal
from adsopt.domain.portfolio import Campaigns


@dataclass(frozen=True)
class Objective:
    """A solver maximises a campaign's total score, within its ROI floor and its budget."""

    description: str  # as the reasons put it
    cost_weight: float = 0.0  # the revenue that a unit of cost must bring to be worth spending
    maximises_roi: bool = False  # first raise the floor as far as it can go, and then score

    def score(self, revenue: Floats, cost: Floats) -> Floats:
        return revenue - self.cost_weight * cost


def find_objectives(campaigns: Campaigns) -> list[Objective]:
    return [_objective(campaigns, row) for row in range(len(campaigns))]


def _objective(campaigns: Campaigns, row: int) -> Objective:
    match Goal(campaigns.goal[row]):
        case Goal.REVENUE:
            return Objective("most revenue")
        case Goal.ROI:
            return Objective("highest ROI", maximises_roi=True)
