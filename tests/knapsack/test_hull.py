from itertools import product

import numpy as np
import pytest

from adsopt.knapsack.hull import Frontier
from benchmarks.references import highs_revenue


def problems(seed, groups, rows, options):
    """Rising curves with steps and flat stretches, and limits between the extremes."""
    rng = np.random.default_rng(seed)
    shape = (groups * rows, options)
    bids = np.exp(rng.normal(0, 0.3, (shape[0], 1)) + np.linspace(-0.25, 0.25, options))
    gains = rng.exponential(0.5 / options, shape) * (rng.random(shape) < 0.8)
    clicks = rng.lognormal(0, 1, (shape[0], 1)) * (1 + gains.cumsum(axis=1))
    revenue, cost = clicks * rng.lognormal(2, 0.4, (shape[0], 1)), clicks * bids
    earned, spent = (table.reshape(groups, rows, -1).sum(axis=1) for table in (revenue, cost))
    middle = options // 2
    min_roi = earned[:, middle] / spent[:, middle] * rng.uniform(0.85, 1.1, groups)
    budget = spent[:, middle] * rng.uniform(0.9, 1.5, groups)
    return revenue, cost, np.repeat(np.arange(groups), rows), min_roi, budget


def totals(table, group, choice):
    return np.bincount(group, table[np.arange(len(choice)), choice])


def test_it_is_within_a_thousandth_of_highs():
    revenue, cost, group, min_roi, budget = problems(0, groups=12, rows=36, options=13)
    choice, is_feasible = Frontier(revenue, cost, group).best_choice(min_roi, budget)
    earned, spent = totals(revenue, group, choice), totals(cost, group, choice)
    best = [
        highs_revenue(revenue[group == g], cost[group == g], min_roi[g], budget[g])
        for g in range(12)
    ]

    assert is_feasible.all()
    assert (earned >= min_roi * spent).all()
    assert (spent <= budget).all()
    assert (earned >= 0.999 * np.array(best)).all()


def test_out_of_reach_it_gives_the_highest_roi_or_the_lowest_cost():
    revenue, cost, group, *_ = problems(1, groups=2, rows=4, options=5)
    frontier = Frontier(revenue, cost, group)
    choice, is_feasible = frontier.best_choice(np.array([1e3, 0.0]), np.array([1e9, 0.0]))
    rows = np.arange(4)
    best_roi = max(
        revenue[rows, pick].sum() / cost[rows, pick].sum() for pick in product(range(5), repeat=4)
    )

    assert not is_feasible.any()
    assert revenue[rows, choice[:4]].sum() / cost[rows, choice[:4]].sum() == pytest.approx(best_roi)
    assert frontier.highest_roi(np.zeros(2))[0] == pytest.approx(best_roi)
    assert (choice[4:] == 0).all()


def test_a_group_gets_the_same_choice_alone_as_in_a_batch():
    revenue, cost, group, min_roi, budget = problems(2, groups=5, rows=9, options=7)
    together, _ = Frontier(revenue, cost, group).best_choice(min_roi, budget)
    rows = group == 3
    alone, _ = Frontier(revenue[rows], cost[rows], 0 * group[rows]).best_choice(
        min_roi[3:4], budget[3:4]
    )
    assert (alone == together[rows]).all()


def test_the_score_steers_the_choice_but_counts_toward_no_limit():
    revenue, cost = np.array([[10.0, 12.0], [10.0, 13.0]]), np.array([[1.0, 2.0], [1.0, 2.0]])
    frontier = Frontier(revenue, cost, np.zeros(2, int), revenue + np.array([[0, 50.0], [0, 0]]))
    assert frontier.best_choice(np.zeros(1), np.array([3.0]))[0].tolist() == [1, 0]
    assert frontier.best_choice(np.array([9.0]), np.array([9.0]))[0].tolist() == [0, 0]


def test_a_score_that_charges_for_cost_leaves_unprofitable_budget_unspent():
    revenue, cost, group, *_ = problems(3, groups=3, rows=6, options=7)
    profit = revenue - cost / 0.25
    choice, _ = Frontier(revenue, cost, group, profit).best_choice(np.zeros(3), np.full(3, np.inf))
    assert (choice == profit.argmax(axis=1)).all()
    assert (choice < revenue.argmax(axis=1)).any()
