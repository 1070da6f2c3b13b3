import itertools

import numpy as np
import pytest

from adsopt.theses.adcomb import best_bids, split_budget

NO = -np.inf


def test_orlando_table_5_2():
    values = [
        [100, 110, 115, 108, 100, 95, 90, 90],
        [120, 130, 140, 132, 125, 120, 115, 115],
        [135, 140, 143, 145, 138, 130, 125, 120],
        [148, 153, 156, 160, 152, 145, 137, 130],
        [152, 155, 158, 163, 165, 157, 140, 135],
        [158, 160, 163, 165, 168, 165, 150, 145],
        [164, 168, 170, 174, 178, 170, 163, 158],
        [166, 170, 174, 178, 181, 184, 171, 160],
    ]
    best, bids = best_bids(np.array(values))
    assert best.tolist() == [115, 140, 145, 160, 165, 168, 178, 184]
    assert bids.tolist() == [2, 2, 3, 3, 4, 4, 4, 5]


def test_orlando_table_5_4():
    values = [
        [NO, 90, 100, 105, 110, NO, NO, NO],
        [0, 82, 90, 92, NO, NO, NO, NO],
        [0, 80, 83, 85, 86, NO, NO, NO],
        [NO, 90, 110, 115, 118, 120, NO, NO],
        [NO, 111, 130, 138, 142, 148, 155, NO],
    ]
    splits = split_budget(np.array(values))
    assert splits.table.tolist() == [
        [0, 0, 0, 0, 0, 0, 0, 0],
        [NO, 90, 100, 105, 110, 110, 110, 110],
        [NO, 90, 172, 182, 190, 195, 200, 202],
        [NO, 90, 172, 252, 262, 270, 275, 280],
        [NO, NO, 180, 262, 342, 362, 372, 380],
        [NO, NO, NO, 291, 373, 453, 473, 492],
    ]
    assert splits.budgets[-1].tolist() == [1, 1, 1, 2, 2]


@pytest.mark.parametrize("seed", range(20))
def test_every_total_agrees_with_enumeration(seed):
    rng = np.random.default_rng(seed)
    values = np.where(rng.random((3, 8)) < 0.3, NO, rng.integers(0, 50, (3, 8)))
    budgets = np.array(list(itertools.product(range(8), repeat=3)))
    earned = values[np.arange(3), budgets].sum(axis=1)
    splits = split_budget(values)
    for total, split in enumerate(splits.budgets):
        assert splits.value[total] == earned[budgets.sum(axis=1) <= total].max()
        if splits.value[total] > NO:
            assert split.sum() <= total
            assert values[np.arange(3), split].sum() == splits.value[total]
