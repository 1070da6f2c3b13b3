import itertools
import subprocess
import sys

import numpy as np
import pytest

from adsopt.knapsack.exact import Options, highest_roi, most_gain, total


def random_case(seed, scale=1):
    rng = np.random.default_rng(seed)
    cost = rng.uniform(0, 10, (4, 5)).cumsum(axis=1) * (rng.random((4, 5)) > 0.1)
    revenue = cost * rng.uniform(1, 9, cost.shape)
    gain = revenue + rng.uniform(0, 20, cost.shape)
    options = Options(gain * scale, revenue * scale, cost * scale)
    return options, rng.choice([0, 5, 6.5, 8]), rng.uniform(10, 90) * scale


def feasible_sums(options, min_roi, budget):
    """Gain, revenue and cost of every choice that keeps both limits."""
    choices = np.array(list(itertools.product(range(5), repeat=4)))
    gain, revenue, cost = (t[np.arange(4), choices].sum(axis=1) for t in vars(options).values())
    kept = (cost <= budget) & (revenue >= min_roi * cost)
    return gain[kept], revenue[kept], cost[kept]


def test_most_gain_agrees_with_enumeration():
    outcomes = set()
    for seed in range(40):
        options, min_roi, budget = random_case(seed)
        gains, _, _ = feasible_sums(options, min_roi, budget)
        choice = most_gain(options, min_roi, budget)
        outcomes.add(choice is None)
        if choice is None:
            assert not len(gains)
        else:
            assert total(options.gain, choice) == pytest.approx(gains.max(), rel=1e-9)
            assert total(options.cost, choice) <= budget
            assert options.roi(choice) >= min_roi
    assert outcomes == {True, False}


@pytest.mark.parametrize("seed", range(6))
def test_highest_roi_agrees_with_enumeration(seed):
    options, _, _ = random_case(seed)
    _, revenue, cost = feasible_sums(options, 0, 60)
    choice = highest_roi(options, 0, 60)
    assert options.roi(choice) == pytest.approx((revenue / cost).max(), rel=1e-3)
    assert total(options.cost, choice) <= 60


def test_highest_roi_ends_at_a_cost_of_zero_and_refuses_an_impossible_floor():
    revenue, cost = np.array([[1.0, 8, 9]]), np.array([[0.0, 2, 3]])
    assert highest_roi(Options(revenue, revenue, cost), 0, 10).tolist() == [0]
    assert highest_roi(Options(revenue, revenue, cost + 1), 3, 10) is None


@pytest.mark.parametrize("scale", [1e-6, 1e9])
def test_the_scale_of_money_changes_no_choice(scale):
    for seed in range(8):
        assert np.array_equal(most_gain(*random_case(seed)), most_gain(*random_case(seed, scale)))


def test_the_solver_prints_nothing():
    """HiGHS prints on this case. Only a process of its own shows C's buffer."""
    script = """
import numpy as np
from adsopt.knapsack.exact import Options, most_gain
print("before")
rng = np.random.default_rng(0)
bids, size = np.linspace(0.7, 1.3, 13), rng.lognormal(0, 1.5, (8, 1))
revenue, cost = size * rng.lognormal(2, 0.3, (8, 1)) * bids, size * bids**2
most_gain(Options(revenue, revenue, cost), revenue[:, 6].sum() / cost[:, 6].sum(), np.inf)
print("after")
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert run.stdout == "before\nafter\n"
