"""Fit each sub-campaign's two Gaussian processes: its clicks by bid, and its cost by bid."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import isotonic_regression

from adsopt.domain.columns import Floats, Ints, ratio
from adsopt.theses.aggregation import member_sizes
from adsopt.theses.daily import ColdStartCurve, DailySamples
from adsopt.theses.estimates import CLICKS_POWER, COST_POWER, BidEstimates
from adsopt.theses.gpy_curves import CurvePosterior, CurvePrior, Samples, fit, fit_around_power


@dataclass(frozen=True)
class CurvePair:
    """A pair of curves for each group of sub-campaigns."""

    clicks: CurvePosterior
    cost: CurvePosterior
    group: Ints  # by sub-campaign
    sizes: Floats  # by sub-campaign: the factor from its group's curves to its own

    def estimates(self, bids: Floats) -> BidEstimates:
        """At [sub-campaign, rising bid]."""
        clicks, cost = self.clicks.at(self.group, bids), self.cost.at(self.group, bids)
        figures = _non_decreasing(clicks.mean), clicks.sd, _non_decreasing(cost.mean), cost.sd
        return BidEstimates(bids, *(self.sizes[:, None] * figure for figure in figures))


def fit_groups(members: DailySamples, group: Ints, price: Floats) -> CurvePair:
    """Groups are numbered from 0, and `price` is each one's usual cost of a click."""
    sizes = member_sizes(members, group)
    clicks, cost = _samples(members, group, sizes, price)
    return CurvePair(
        fit_around_power(clicks, CLICKS_POWER), fit_around_power(cost, COST_POWER), group, sizes
    )


def fit_from_cold(own: DailySamples, stored: Sequence[ColdStartCurve]) -> CurvePair:
    """Orlando alg. 5.3: each row's stored curve is its prior, and the days since update it."""
    group, ones = np.arange(len(own)), np.ones(len(own))
    price = np.array([ratio(curve.cost.sum(), curve.clicks.sum(), 1) for curve in stored])
    clicks, cost = _samples(own, group, ones, price)
    knots = _padded([curve.bids for curve in stored])
    scale, variance = np.array([(curve.length_scale, curve.variance) for curve in stored]).T

    def prior(heights: list[Floats], power: int, one_click: Floats) -> CurvePrior:
        return CurvePrior(
            knots, _padded(heights), power * ones, scale, variance * one_click**2, ones == 0
        )

    return CurvePair(
        fit(clicks, prior([curve.clicks for curve in stored], CLICKS_POWER, ones)),
        fit(cost, prior([curve.cost for curve in stored], COST_POWER, price)),
        group,
        ones,
    )


def _samples(
    members: DailySamples, group: Ints, sizes: Floats, price: Floats
) -> tuple[Samples, Samples]:
    days = np.nonzero(~np.isnan(members.bid))
    curve, bids, size = group[days[0]], members.bid[days], sizes[days[0]]
    return (
        Samples(curve, bids, members.clicks[days], size, one_click=np.ones(len(price))),
        Samples(curve, bids, members.cost[days], size, one_click=price),
    )


def _non_decreasing(curves: Floats) -> Floats:
    """Flatten any dip, which comes from the season in which a bid ran and not from the bid."""
    rising = curves.copy()
    for row in np.flatnonzero((np.diff(curves) < 0).any(axis=1)):
        rising[row] = isotonic_regression(curves[row]).x
    return rising


def _padded(rows: list[Floats]) -> Floats:
    """As one table, in which a short row repeats its last value."""
    columns = np.arange(max(map(len, rows)))
    return np.array([row.take(columns, mode="clip") for row in rows])
