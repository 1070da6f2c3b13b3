import numpy as np
import pytest

from adsopt.growth.combine import combine
from adsopt.models.gpy_curves import Curve

BIDS = np.linspace(0.2, 2, 10)


def donor(slope, variance=4.0, length_scale=0.5):
    return Curve(
        slope * BIDS, variance * np.exp(-0.5 * ((BIDS - BIDS[:, None]) / length_scale) ** 2)
    )


@pytest.mark.parametrize("variance", [0.01, 400])
def test_equal_donors_give_back_their_kernel(variance):
    curve = combine(BIDS, [donor(10, variance)] * 4, [donor(3), donor(5)] * 2)
    assert curve.clicks == pytest.approx(10 * BIDS)
    assert curve.cost == pytest.approx(4 * BIDS)
    assert curve.length_scale == pytest.approx(0.5)
    assert curve.variance == pytest.approx(variance / 4)


def test_the_spread_between_donors_does_not_vanish_as_they_are_added():
    donors = [donor(5, 0.01), donor(15, 0.01)] * 50
    assert combine(BIDS, donors, donors).clicks_sd == pytest.approx(5 * BIDS, rel=0.01)


def test_one_donor_leaves_the_level_in_doubt():
    curve = combine(BIDS, [donor(10, 1e-9)], [donor(3)])
    assert curve.clicks_sd == pytest.approx(curve.clicks)
    assert 0 < curve.length_scale < np.inf


def test_negative_correlations_are_left_out():
    covariance = np.where(donor(1).covariance < 1, -0.1, donor(1).covariance)
    donors = [Curve(BIDS, covariance)] * 2
    assert combine(BIDS, donors, donors).length_scale == pytest.approx(0.5)
