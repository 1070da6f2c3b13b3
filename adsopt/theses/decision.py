"""Decide one campaign's bids: step down, hold, or optimise."""

from dataclasses import dataclass

import numpy as np

from adsopt.domain.columns import Ints
from adsopt.domain.money import amount, counted
from adsopt.domain.names import Strategy
from adsopt.settings import Settings
from adsopt.theses.adcomb import choose_by_split
from adsopt.theses.exact import Options, highest_roi, most_gain
from adsopt.theses.outlook import BidEstimates
from adsopt.theses.problem import Problem, bound_width

OPTIMISED, HOLD, OVER_BUDGET, THIN_DATA = "optimised", "hold", "over budget", "thin data"


@dataclass(frozen=True)
class CampaignChoice:
    status: str
    reason: str
    outlook: BidEstimates  # the one that it rests on
    choice: Ints  # each sub-campaign's option


def decide(problem: Problem, strategy: Strategy, settings: Settings) -> CampaignChoice:
    def holding(status: str, reason: str) -> CampaignChoice:
        return CampaignChoice(status, reason, problem.outlook, problem.outlook.resting)

    if problem.recent_cost > problem.budget or problem.budget == 0:
        return _stepping_down(problem)
    if not problem.has_curves.any():
        return holding(THIN_DATA, "No sub-campaign passes the data test, so no bid is advised.")
    if problem.click_value == 0:
        days = settings.data.window_days
        return holding(HOLD, f"Bids hold: with no revenue in {days} days, a click has no value.")

    bounds = problem.bounds(bound_width(problem, strategy, settings), is_safe=strategy != "gcb")
    if strategy == "adcomb":
        chosen = choose_by_split(problem, bounds)
    else:
        solve = highest_roi if problem.seeks_roi else most_gain
        chosen = solve(bounds, problem.min_roi, problem.usable_budget)
    if chosen is None:
        return holding(HOLD, _why_held(problem, bounds, strategy))
    choice = problem.outlook.resting
    choice[problem.has_curves] = chosen[:-1]
    return CampaignChoice(OPTIMISED, _why_chosen(problem, strategy), problem.outlook, choice)


def _stepping_down(problem: Problem) -> CampaignChoice:
    recent, lowest = problem.recent, np.zeros(len(problem.recent), np.intp)
    can_fall = (recent.at(lowest).bids < recent.at(recent.resting).bids).any()
    reason = (
        f"Its current bids cost about {amount(problem.recent_cost)} a day, against a budget of "
        f"{amount(problem.budget)} tonight"
    )
    if can_fall:
        reason += ", so every bid steps down as far as it may."
    else:
        reason += ", and none can go lower. Raise the budget, lower min_bid or close a country."
    return CampaignChoice(OVER_BUDGET, reason, recent, lowest)


def _why_chosen(problem: Problem, strategy: Strategy) -> str:
    goal = "highest ROI" if problem.seeks_roi else "most revenue"
    side = "optimistic" if strategy == "gcb" else "cautious"
    return (
        f"The {goal} within the ROI floor of {problem.min_roi:g} and the budget of "
        f"{amount(problem.budget)}, on {side} estimates of clicks and cost. {_value(problem)}"
    )


def _why_held(problem: Problem, bounds: Options, strategy: Strategy) -> str:
    least = bounds.cost.min(axis=1)
    limit = f"the budget of {amount(problem.budget)}"
    if least.sum() <= problem.usable_budget:
        floors = np.r_[problem.min_budget[problem.has_curves], 0]
        if strategy == "adcomb" and np.maximum(least, floors).sum() > problem.usable_budget:
            return f"Bids hold: their min_budgets do not fit in {limit}. Lower them in bid_limits."
        floor = f"the ROI floor of {problem.min_roi:g}"
        misses_floor = most_gain(bounds, problem.min_roi, np.inf) is None
        limit = floor if misses_floor else f"both {floor} and {limit}"
    verb = "keep, even on optimistic estimates," if strategy == "gcb" else "can be shown to keep"
    return f"Bids hold: none within tonight's steps {verb} {limit}. {_value(problem)}"


def _value(problem: Problem) -> str:
    return (
        f"A click is taken to be worth {amount(problem.click_value)}, from "
        f"{counted(problem.bookings, 'booking')}."
    )
