"""Decide each campaign, and put the decisions into figures and words."""

import numpy as np
from scipy.special import gammaincinv

from adsopt.domain.advice import Advice, Bids, Plans
from adsopt.domain.columns import Floats, Texts
from adsopt.domain.joining import stacked
from adsopt.domain.money import bid_text
from adsopt.domain.names import Strategy
from adsopt.domain.pacing import Budgets
from adsopt.domain.portfolio import Portfolio
from adsopt.settings import Settings
from adsopt.theses.adcomb import share_budget
from adsopt.theses.aggregation import BIDS_NEEDED, DAYS_NEEDED
from adsopt.theses.beliefs import FittedCurves
from adsopt.theses.decision import HOLD, OVER_BUDGET, CampaignChoice, decide
from adsopt.theses.outlook import BidEstimates
from adsopt.theses.problem import Problem

FAILS_DATA_TEST = (
    f"No advice: too little data. This strategy needs {BIDS_NEEDED} different bids, each with "
    f"clicks on {DAYS_NEEDED} days. The pooled strategy needs no such test."
)


def advise(
    portfolio: Portfolio,
    beliefs: FittedCurves,
    budgets: Budgets,
    strategy: Strategy,
    settings: Settings,
) -> Advice:
    campaigns, subs = portfolio.campaigns, portfolio.subs
    edges = np.searchsorted(subs.campaign, np.arange(len(campaigns) + 1))
    bids, plans = [], []
    for campaign in range(len(campaigns)):
        rows = slice(edges[campaign], edges[campaign + 1])
        problem = Problem(
            outlook=beliefs.outlook.take(rows),
            recent=beliefs.recent.take(rows),
            takes_bid=beliefs.takes_bid[rows],
            has_curves=beliefs.basis[rows] != "",
            min_budget=np.fmax(subs.min_budget[rows], 0),
            max_budget=np.fmin(subs.max_budget[rows], np.inf),
            click_value=beliefs.click_value[campaign],
            bookings=beliefs.bookings[campaign],
            min_roi=campaigns.min_roi[campaign],
            budget=budgets.tonight[campaign],
            seeks_roi=campaigns.goal[campaign] == "roi",
        )
        decision = decide(problem, strategy, settings)
        bids.append(_bids(problem, decision, beliefs.basis[rows], strategy))
        plans.append(_plan(problem, decision))
    return Advice(stacked(bids), stacked(plans))


def _bids(problem: Problem, decision: CampaignChoice, basis: Texts, strategy: Strategy) -> Bids:
    chosen = decision.outlook.at(decision.choice)
    is_advised = problem.takes_bid if decision.status == OVER_BUDGET else problem.has_curves
    reasons = np.full(len(chosen), FAILS_DATA_TEST, object)
    for sub in np.flatnonzero(is_advised):
        options = decision.outlook.bids[sub]
        reasons[sub] = _why(decision.status, chosen.bids[sub], options, basis[sub])
    budgets = np.full(len(chosen), np.nan)
    if strategy == "adcomb":
        budgets = share_budget(problem, chosen.cost, is_advised)
    return Bids(
        suggested_bid=np.where(is_advised, chosen.bids, np.nan),
        suggested_budget=budgets,
        expected_clicks=chosen.clicks,
        expected_cost=chosen.cost,
        expected_revenue=chosen.clicks * problem.click_value,
        reason=reasons,
    )


def _why(status: str, bid: float, options: Floats, basis: str) -> str:
    current = options[len(options) // 2]
    if status == OVER_BUDGET:
        move = "Lowered as far as it may go" if bid < current else "Held, as it can go no lower"
        return f"{move}: the campaign spends over its budget."
    if status == HOLD:
        return "Held with the rest of its campaign, whose plan says why."
    move = "Raised" if bid > current else "Lowered" if bid < current else "Held"
    return (
        f"{move}: the best for the campaign between {bid_text(options[0])} and "
        f"{bid_text(options[-1])}, going by {basis}."
    )


def _plan(problem: Problem, decision: CampaignChoice) -> Plans:
    outlook, value = decision.outlook, problem.click_value
    now, chosen = outlook.at(outlook.resting), outlook.at(decision.choice)
    low, high = _roi_interval(chosen, value, problem.bookings)
    return Plans(
        status=np.array([decision.status], object),
        current_cost=now.cost.sum(keepdims=True),
        current_revenue=now.clicks.sum(keepdims=True) * value,
        expected_cost=chosen.cost.sum(keepdims=True),
        expected_revenue=chosen.clicks.sum(keepdims=True) * value,
        roi_low=np.array([low]),
        roi_high=np.array([high]),
        reason=np.array([decision.reason], object),
    )


def _roi_interval(chosen: BidEstimates, click_value: float, bookings: float) -> Floats:
    """The central 90% of a gamma. Unlike the bounds, it allows for how few the bookings are."""
    clicks, cost = chosen.clicks.sum(), chosen.cost.sum()
    if min(clicks, cost, bookings, click_value) <= 0:
        return np.full(2, np.nan)
    errors = np.r_[chosen.clicks_sd / clicks, chosen.cost_sd / cost]
    shape = 1 / (1 / bookings + errors @ errors)
    return np.asarray(click_value * clicks / cost * gammaincinv(shape, [0.05, 0.95]) / shape)
