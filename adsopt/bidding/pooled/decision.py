"""Choose the bids: solve within the safety limits, check the answer, tighten them, and repeat."""

from dataclasses import dataclass

import numpy as np

from adsopt.bidding.bounds import BidBounds
from adsopt.bidding.pooled.budget import ROUNDING, Allowance
from adsopt.bidding.pooled.candidates import CampaignForecast, CandidateBids
from adsopt.bidding.pooled.safety import CostSource, Limits, SafetyRule
from adsopt.bidding.tuning import TUNING
from adsopt.domain.columns import Flags, Floats, Ints, Texts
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
    candidates = CandidateBids(model, bounds, settings)
    bonus = _bonus(candidates, bounds)
    frontier = candidates.frontier(candidates.option_bids, candidates.option_curves, bonus)
    before = candidates.forecast(np.full(len(bounds), candidates.current))
    allowance = Allowance.of(candidates, budgets.tonight, before.cost_sd, settings.confidence)
    rule = SafetyRule(candidates, frontier, allowance, settings)
    columns, is_safe = _choose_safely(candidates, frontier, rule, before)
    columns = _hold_unless_better(candidates, rule, columns, is_safe)
    after = candidates.forecast(columns)
    limits = rule.limits(after)
    status = np.where(candidates.is_priced, rule.statuses(before, after), Status.HOLD)
    return Decision(candidates, columns, limits, after, before, status)


def _bonus(candidates: CandidateBids, bounds: BidBounds) -> Floats:
    """Added to each option's score: a reward for exploring, less a charge for moving the bid."""
    bids = candidates.option_bids
    reward = TUNING.exploration_weight * candidates.model.information_gain(bids)
    charge = TUNING.min_gain_to_move * (bids != bounds.default_bid[:, None])
    return np.asarray(candidates.option_curves.revenue * (reward - charge))


def _choose_safely(
    candidates: CandidateBids, frontier: Frontier, rule: SafetyRule, before: CampaignForecast
) -> tuple[Ints, Flags]:
    """The safety margins depend on the chosen bids, so each answer is checked against its own.

    The flag is False for a campaign whose answer no round makes safe.
    """
    limits = rule.limits(before)
    min_roi, max_cost = limits.roi, limits.cost
    for _ in range(TUNING.max_tightening_rounds):
        columns, is_feasible = frontier.best_choice(min_roi, max_cost)
        after = candidates.forecast(columns)
        limits = rule.limits(after)
        is_unsafe = is_feasible & candidates.is_priced & ~limits.kept_by(after)
        if not is_unsafe.any():
            break
        tighter_roi = np.maximum(min_roi, limits.roi * (1 + TUNING.extra_tightening))
        protected = np.minimum(limits.cost, rule.allowance.protected)
        tighter_cost = np.maximum(limits.cost * (1 - TUNING.extra_tightening), protected)
        min_roi = np.where(is_unsafe, tighter_roi, min_roi)
        max_cost = np.where(is_unsafe, np.minimum(max_cost, tighter_cost), max_cost)
    return columns, ~is_unsafe


def _hold_unless_better(
    candidates: CandidateBids, rule: SafetyRule, columns: Ints, is_safe: Flags
) -> Ints:
    """Keep the current bids if they break no limit, and doubt alone makes the answer earn less.

    They also stay if the answer is unsafe, unless they cost too much: then they step down. Even
    where the others stay, a bid whose last unit of spend returns too little is lowered.
    """
    portfolio, held = candidates.portfolio, candidates.worthwhile[:, candidates.default]

    def score(choice: Ints) -> Floats:
        _, figures = candidates.picked(choice)
        return portfolio.total(candidates.score(figures.revenue, figures.cost))

    forecast = candidates.forecast(held)
    limits = rule.limits(forecast)
    is_affordable = forecast.cost <= limits.cost
    keeps_roi = forecast.revenue * (1 + ROUNDING) >= limits.roi_to_hold * forecast.cost
    is_in_doubt = ~limits.kept_by(forecast) | (limits.cost_source == CostSource.DOUBT)
    loses_to_doubt = is_in_doubt & keeps_roi & (score(held) > score(columns))
    holds = is_affordable & (~is_safe | loses_to_doubt)
    rules = [each[portfolio.subs.campaign] for each in (~candidates.is_priced, holds, ~is_safe)]
    return np.select(rules, [candidates.default, held, candidates.lowest], columns)
