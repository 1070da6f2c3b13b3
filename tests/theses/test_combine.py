import numpy as np
import pytest

from adsopt.theses.combine import combine
from adsopt.theses.gpy_curves import Estimates

BIDS = np.linspace(0.2, 2, 10)


def kernel(variance):
    return variance * np.exp(-0.5 * ((BIDS - BIDS[:, None]) / 0.5) ** 2)


def donors(slopes, covariance):
    return Estimates(np.outer(slopes, BIDS), np.array([covariance] * len(slopes)))


@pytest.mark.parametrize("variance", [0.01, 400])
def test_equal_donors_give_back_their_kernel(variance):
    curve = combine(BIDS, donors([10] * 4, kernel(variance)), donors([3, 5] * 2, kernel(4)))
    assert curve.clicks == pytest.approx(10 * BIDS)
    assert curve.cost == pytest.approx(4 * BIDS)
    assert curve.length_scale == pytest.approx(0.5)
    assert curve.variance == pytest.approx(variance / 4)


def test_the_spread_between_donors_does_not_vanish_as_they_are_added():
    many = donors([5, 15] * 50, kernel(0.01))
    assert combine(BIDS, many, many).clicks_sd == pytest.approx(5 * BIDS, rel=0.01)


def test_one_donor_leaves_the_level_in_doubt():
    curve = combine(BIDS, donors([10], kernel(1e-9)), donors([3], kernel(4)))
    assert curve.clicks_sd == pytest.approx(curve.clicks)
    assert 0 < curve.length_scale < np.inf


def test_negative_correlations_are_left_out():
    two = donors([1, 1], np.where(kernel(4) < 1, -0.1, kernel(4)))
    assert combine(BIDS, two, two).length_scale == pytest.approx(0.5)
