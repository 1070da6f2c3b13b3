"""The best bids on the true curves. It shares no code with the solvers that it judges."""

import numpy as np
import pandas as pd

from adsopt.domain.columns import Flags, Floats, Ints
from adsopt.simulation.market import Market

OPTIONS = 200  # bids tried between a campaign's limits, about 2% apart
BISECTIONS = 24
REPAIRS = 4


def best_bids(market: Market, day: int, is_open: Flags) -> Floats:
    """The most revenue within each floor and budget, however far the bids must move.

    Where no bids keep both limits, these are the cheapest.
    """
    asked = day, is_open.tobytes()
    if asked not in market.solved:
        market.solved[asked] = np.zeros(len(is_open))
        market.solved[asked][is_open] = _solved(market.select(is_open), day)
    return market.solved[asked].copy()


def _solved(market: Market, day: int) -> Floats:
    campaigns, campaign = market.campaigns, market.subs.campaign
    options = market.settable(
        np.geomspace(campaigns.min_bid, campaigns.max_bid, OPTIONS).T[campaign]
    )
    truth = market.expected(day, options)
    choice = _at_one_price(market, truth.revenue, truth.cost)
    for _ in range(REPAIRS):
        choice = _with_best_change(market, truth.revenue, truth.cost, choice)
    return _chosen(options, choice)


def _at_one_price(market: Market, revenue: Floats, cost: Floats) -> Ints:
    """Buy whatever returns over some price a unit of cost: the lowest that keeps both limits."""
    campaigns = market.campaigns

    def bought(log_price: Floats) -> Ints:
        return np.asarray(
            (revenue - np.exp(log_price)[market.subs.campaign, None] * cost).argmax(1)
        )

    low, high = np.full(len(campaigns), -10.0), np.full(len(campaigns), 10.0)
    for _ in range(BISECTIONS):
        middle = (low + high) / 2
        choice = bought(middle)
        earned, spent = (market.total(_chosen(values, choice)) for values in (revenue, cost))
        fits = (earned >= campaigns.min_roi * spent) & (spent <= campaigns.daily_budget)
        low, high = np.where(fits, low, middle), np.where(fits, middle, high)
    return bought(high)


def _with_best_change(market: Market, revenue: Floats, cost: Floats, choice: Ints) -> Ints:
    """Change one bid a campaign to use up the room that a single price leaves on stepped curves."""
    campaign = market.subs.campaign
    limits = market.campaigns.take(campaign)

    def total_after(values: Floats) -> Floats:
        now = _chosen(values, choice)
        return np.asarray((market.total(now)[campaign] - now)[:, None] + values)

    earned, spent = total_after(revenue), total_after(cost)
    fits = (earned >= limits.min_roi[:, None] * spent) & (spent <= limits.daily_budget[:, None])
    earned = np.where(fits, earned, -1)
    changed = pd.Series(earned.max(axis=1)).groupby(campaign).idxmax().to_numpy()
    changed = changed[fits[changed].any(axis=1)]
    better = choice.copy()
    better[changed] = earned[changed].argmax(axis=1)
    return better


def _chosen(values: Floats, choice: Ints) -> Floats:
    return np.asarray(values[np.arange(len(choice)), choice])
