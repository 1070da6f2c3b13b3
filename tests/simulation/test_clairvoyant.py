from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import linprog
from scipy.sparse import eye, kron

from adsopt.simulation.clairvoyant import best_bids
from adsopt.simulation.generator import make_market
from adsopt.simulation.recipe import Recipe


def upper_bound(market, campaign):
    """HiGHS's optimum on a finer grid. It may mix bids, so on steps no real bids reach it."""
    market = market.select(market.subs.is_open & (market.subs.campaign == campaign))
    limits = market.campaigns.take(campaign)
    grid = np.geomspace(limits.min_bid, limits.max_bid, 300)
    truth = market.expected(0, market.settable(np.tile(grid, (len(market.subs), 1))))
    revenue, cost = truth.revenue.ravel(), truth.cost.ravel()
    return -linprog(
        -revenue,
        A_ub=[cost, limits.min_roi * cost - revenue],
        b_ub=[limits.daily_budget, 0],
        A_eq=kron(eye(len(market.subs)), np.ones((1, len(grid)))),
        b_eq=np.ones(len(market.subs)),
    ).fun


@pytest.mark.parametrize("auction", ["smooth", "ladder", "clumped"])
def test_it_keeps_the_limits_and_comes_close_to_an_upper_bound(auction):
    market = make_market(Recipe(campaigns=5, auction=auction))
    bids = best_bids(market, 0, market.subs.is_open)
    truth = market.expected(0, bids)
    revenue, cost = market.total(truth.revenue), market.total(truth.cost)
    assert ((bids > 0) == market.subs.is_open).all()
    assert (revenue >= market.campaigns.min_roi * cost * (1 - 1e-9)).all()
    assert (cost <= market.campaigns.daily_budget * (1 + 1e-9)).all()
    gaps = 1 - revenue / [upper_bound(market, row) for row in range(5)]
    assert np.abs(gaps).mean() < 0.01


def test_where_no_bids_keep_the_limits_it_spends_the_least():
    market = make_market(Recipe(campaigns=2, auction="ladder"))
    market = replace(market, campaigns=replace(market.campaigns, daily_budget=np.full(2, 1e-9)))
    bids = best_bids(market, 0, np.ones(len(market.subs), bool))
    assert bids == pytest.approx(market.campaigns.min_bid[market.subs.campaign])
