"""Solve with margins for doubt, check them on the answer, tighten, and repeat."""

from dataclasses import dataclass

import numpy as np

from adsopt.bidding.bounds import BidBounds
from adsopt.bidding.pooled.candidates import CampaignForecast, CandidateBids
from adsopt.bidding.pooled.safety import Limits, SafetyRule
from adsopt.domain.columns import Flags, Floats, Ints, Texts
from adsopt.domain.pacing import Budgets
from adsopt.knapsack.hull import Frontier
from adsopt.models.funnel.model import FunnelModel
from adsopt.settings import BiddingSettings

INERTIA = 0.002  # a move must gain this share of its sub-campaign's revenue, or it is only noise
CURIOSITY = 0.3  # what a lesson is worth, as a share of the revenue that it is about
CUSHION = 0.003  # tightening goes this much further than it must, so that it soon ends
ROUNDS = 6


@dataclass(frozen=True)
class Decision:
    candidates: CandidateBids
    columns: Ints  # each sub-campaign's pick from the menu
    rule: SafetyRule
    limits: Limits
    is_within_limits: Flags  # else they lie beyond tonight's steps
    before: CampaignForecast
    after: CampaignForecast
    status: Texts


def decide(
    model: FunnelModel, bounds: BidBounds, budgets: Budgets, settings: BiddingSettings
) -> Decision:
    candidates = CandidateBids(model, bounds)
    frontier = _frontier(candidates, bounds)
    rule = SafetyRule(candidates, frontier, budgets, settings)
    before = candidates.outlook(np.full(len(bounds), candidates.current))
    columns, after, limits = _safe_pick(candidates, frontier, rule, before)
    status = np.where(candidates.is_priced, rule.statuses(before, after), "hold")
    return Decision(candidates, columns, rule, limits, limits.kept_by(after), before, after, status)


def _safe_pick(
    candidates: CandidateBids, frontier: Frontier, rule: SafetyRule, before: CampaignForecast
) -> tuple[Ints, CampaignForecast, Limits]:
    """A campaign that no round makes safe keeps its bids, or takes the lowest if they overspend."""
    campaign = candidates.model.portfolio.subs.campaign
    limits = rule.limits(before)
    least_roi, most_cost = limits.roi, limits.cost
    for _ in range(ROUNDS):
        columns, is_feasible = frontier.most_revenue(least_roi, most_cost)
        columns = np.where(candidates.is_priced[campaign], columns, candidates.default)
        after = candidates.outlook(columns)
        limits = rule.limits(after)
        is_unproved = is_feasible & ~limits.kept_by(after)
        if not is_unproved.any():
            return columns, after, limits
        tighter_roi = np.maximum(least_roi, limits.roi * (1 + CUSHION))
        tighter_cost = np.minimum(most_cost, limits.cost * (1 - CUSHION))
        least_roi = np.where(is_unproved, tighter_roi, least_roi)
        most_cost = np.where(is_unproved, tighter_cost, most_cost)
    fallback = np.where(
        before.cost_bound(rule.sds) > rule.budget, candidates.lowest, candidates.default
    )
    columns = np.where(is_unproved[campaign], fallback[campaign], columns)
    return columns, candidates.outlook(columns), limits


def _frontier(candidates: CandidateBids, bounds: BidBounds) -> Frontier:
    revenue, cost = (
        candidates.curves.revenue[:, : candidates.options],
        candidates.curves.cost[:, : candidates.options],
    )
    bonus = revenue * _inclination(candidates, bounds)
    return Frontier(revenue, cost, candidates.model.portfolio.subs.campaign, bonus)


def _inclination(candidates: CandidateBids, bounds: BidBounds) -> Floats:
    """For each option, a share of its revenue: what trying it would teach, less inertia."""
    bids = candidates.bids[:, : candidates.options]
    is_move = bids != bounds.default_bid[:, None]
    return np.asarray(CURIOSITY * candidates.model.lessons(bids) - INERTIA * is_move)
