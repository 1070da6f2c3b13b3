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
    menu = Menu(beliefs, room)
    frontier = _frontier(menu, room)
    rule = SafetyRule(menu, frontier, budgets, settings)
    before = menu.outlook(np.full(len(room), menu.current))
    columns, after, limits = _safe_pick(menu, frontier, rule, before)
    status = np.where(menu.is_priced, rule.statuses(before, after), "hold")
    return Decision(menu, columns, rule, limits, limits.kept_by(after), before, after, status)


def _safe_pick(
    menu: Menu, frontier: Frontier, rule: SafetyRule, before: Outlook
) -> tuple[Ints, Outlook, Limits]:
    """A campaign that no round makes safe keeps its bids, or takes the lowest if they overspend."""
    campaign = menu.beliefs.portfolio.subs.campaign
    limits = rule.limits(before)
    least_roi, most_cost = limits.roi, limits.cost
    for _ in range(ROUNDS):
        columns, is_feasible = frontier.most_revenue(least_roi, most_cost)
        columns = np.where(menu.is_priced[campaign], columns, menu.rest)
        after = menu.outlook(columns)
        limits = rule.limits(after)
        is_unproved = is_feasible & ~limits.kept_by(after)
        if not is_unproved.any():
            return columns, after, limits
        tighter_roi = np.maximum(least_roi, limits.roi * (1 + CUSHION))
        tighter_cost = np.minimum(most_cost, limits.cost * (1 - CUSHION))
        least_roi = np.where(is_unproved, tighter_roi, least_roi)
        most_cost = np.where(is_unproved, tighter_cost, most_cost)
    fallback = np.where(before.cost_bound(rule.sds) > rule.budget, menu.lowest, menu.rest)
    columns = np.where(is_unproved[campaign], fallback[campaign], columns)
    return columns, menu.outlook(columns), limits


def _frontier(menu: Menu, room: Room) -> Frontier:
    revenue, cost = menu.curves.revenue[:, : menu.options], menu.curves.cost[:, : menu.options]
    bonus = revenue * _inclination(menu, room)
    return Frontier(revenue, cost, menu.beliefs.portfolio.subs.campaign, bonus)


def _inclination(menu: Menu, room: Room) -> Floats:
    """For each option, a share of its revenue: what trying it would teach, less inertia."""
    bids = menu.bids[:, : menu.options]
    is_move = bids != room.rest[:, None]
    return np.asarray(CURIOSITY * menu.beliefs.lessons(bids) - INERTIA * is_move)
