"""Solve with margins for doubt, check them on the answer, tighten, and repeat."""

from dataclasses import dataclass

import numpy as np

from adsopt.bidding.pacing import Budgets
from adsopt.bidding.pooled.menu import Menu, Outlook
from adsopt.bidding.pooled.safety import Limits, SafetyRule
from adsopt.bidding.room import Room
from adsopt.domain.columns import Flags, Floats, Ints, Texts
from adsopt.knapsack.hull import Frontier
from adsopt.models.funnel.beliefs import Beliefs
from adsopt.settings import BiddingSettings

INERTIA = 0.002  # a move must gain this share of its sub-campaign's revenue, or it is only noise
CURIOSITY = 0.3  # what a lesson is worth, as a share of the revenue that it is about
CUSHION = 0.003  # tightening goes this much further than it must, so that it soon ends
ROUNDS = 6


@dataclass(frozen=True)
class Decision:
    menu: Menu
    columns: Ints  # each sub-campaign's pick from the menu
    rule: SafetyRule
    limits: Limits
    is_within_limits: Flags  # else they lie beyond tonight's steps
    before: Outlook
    after: Outlook
    status: Texts


def decide(beliefs: Beliefs, room: Room, budgets: Budgets, settings: BiddingSettings) -> Decision:
    menu, campaign = Menu(beliefs, room), beliefs.portfolio.subs.campaign
    revenue, cost = menu.curves.revenue[:, : menu.options], menu.curves.cost[:, : menu.options]
    frontier = Frontier(revenue, cost, campaign, revenue * _inclination(menu, room))
    rule = SafetyRule(menu, frontier, budgets, settings)
    before = menu.outlook(np.full(len(campaign), menu.current))
    limits = rule.limits(before)
    roi, cost = limits.roi, limits.cost
    for _ in range(ROUNDS):
        columns, is_feasible = frontier.most_revenue(roi, cost)
        columns = np.where(menu.is_priced[campaign], columns, menu.rest)
        after = menu.outlook(columns)
        limits = rule.limits(after)
        is_unproved = is_feasible & ~limits.kept_by(after)
        if not is_unproved.any():
            break
        roi = np.where(is_unproved, np.maximum(roi, limits.roi * (1 + CUSHION)), roi)
        cost = np.where(is_unproved, np.minimum(cost, limits.cost * (1 - CUSHION)), cost)
    else:
        overspends = before.cost_bound(rule.sds) > budgets.tonight
        columns = np.where(
            is_unproved[campaign], np.where(overspends, 0, menu.rest)[campaign], columns
        )
        after = menu.outlook(columns)
    status = np.where(menu.is_priced, rule.statuses(before, after), "hold")
    return Decision(menu, columns, rule, limits, limits.kept_by(after), before, after, status)


def _inclination(menu: Menu, room: Room) -> Floats:
    """For each option, a share of its revenue: what trying it would teach, less inertia."""
    bids = menu.bids[:, : menu.options]
    return np.asarray(
        CURIOSITY * menu.beliefs.lessons(bids) - INERTIA * (bids != room.rest[:, None])
    )
