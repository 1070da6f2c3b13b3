"""Choose the bids: solve within the safety limits, check the answer, tighten them, and repeat."""

from dataclasses import dataclass

import numpy as np

from adsopt.bidding.bounds import BidBounds
from adsopt.bidding.pooled.candidates import CampaignForecast, CandidateBids
from adsopt.bidding.pooled.safety import Limits, SafetyRule
from adsopt.bidding.tuning import TUNING
from adsopt.domain.columns import Floats, Ints, Texts
from adsopt.domain.names import Status
from adsopt.domain.pacing import Budgets
from adsopt.knapsack.hull import Frontier
from adsopt.models.funnel.model import FunnelModel
from adsopt.settings import BiddingSettings


@dataclass(frozen=True)
class Decision:
    candidates: CandidateBids
    columns: Ints  # each sub-campaign's chosen column of the candidates
    limits: Limits
    after: CampaignForecast  # at the chosen bids
    before: CampaignForecast  # at the current bids
    status: Texts


def decide(
    model: FunnelModel, bounds: BidBounds, budgets: Budgets, settings: BiddingSettings
) -> Decision:
    candidates = CandidateBids(model, bounds)
    frontier = candidates.frontier(candidates.option_curves, _bonus(candidates, bounds))
    rule = SafetyRule(candidates, frontier, budgets, settings)
    before = candidates.forecast(np.full(len(bounds), candidates.current))
    columns, limits, after = _choose_safely(candidates, frontier, rule, before)
    status = np.where(candidates.is_priced, rule.statuses(before, after), Status.HOLD)
    return Decision(candidates, columns, limits, after, before, status)


def _bonus(candidates: CandidateBids, bounds: BidBounds) -> Floats:
    """Added to each option's score: a reward for exploring, less a charge for moving the bid."""
    bids = candidates.bids[:, : candidates.options]
    reward = TUNING.exploration_weight * candidates.model.information_gain(bids)
    charge = TUNING.min_gain_to_move * (bids != bounds.default_bid[:, None])
    return np.asarray(candidates.option_curves.revenue * (reward - charge))


def _choose_safely(
    candidates: CandidateBids, frontier: Frontier, rule: SafetyRule, before: CampaignForecast
) -> tuple[Ints, Limits, CampaignForecast]:
    """The safety margins depend on the chosen bids, so each answer is checked against its own.

    A campaign that no round makes safe keeps its bids, or takes the lowest if they overspend.
    """
    campaign = candidates.portfolio.subs.campaign
    limits = rule.limits(before)
    min_roi, max_cost = limits.roi, limits.cost
    for _ in range(TUNING.max_tightening_rounds):
        columns, is_feasible = frontier.best_choice(min_roi, max_cost)
        columns = np.where(candidates.is_priced[campaign], columns, candidates.default)
        after = candidates.forecast(columns)
        limits = rule.limits(after)
        is_unsafe = is_feasible & ~limits.kept_by(after)
        if not is_unsafe.any():
            return columns, limits, after
        tighter_roi = np.maximum(min_roi, limits.roi * (1 + TUNING.extra_tightening))
        tighter_cost = np.minimum(max_cost, limits.cost * (1 - TUNING.extra_tightening))
        min_roi = np.where(is_unsafe, tighter_roi, min_roi)
        max_cost = np.where(is_unsafe, tighter_cost, max_cost)
    may_overspend = before.cost * np.exp(rule.sds * before.cost_sd) > rule.budget
    fallback = np.where(may_overspend, candidates.lowest, candidates.default)
    columns = np.where(is_unsafe[campaign], fallback[campaign], columns)
    return columns, limits, candidates.forecast(columns)
