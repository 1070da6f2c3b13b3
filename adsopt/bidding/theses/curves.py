"""Fit the two Gaussian processes, of clicks and of cost, that a sub-campaign's bid rests on."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import isotonic_regression

from adsopt.bidding.theses.aggregation import member_sizes
from adsopt.bidding.theses.outlook import CLICKS_POWER, COST_POWER, Outlook
from adsopt.domain.columns import Floats, ratio
from adsopt.domain.daily import ColdCurve, Daily
from adsopt.models.gpy_curves import Posterior, Prior, Samples, fit, power_priors


@dataclass(frozen=True)
class Curves:
    clicks: Posterior
    cost: Posterior
    size: float = 1  # by which a shared curve is scaled back to this sub-campaign

    def outlook(self, bids: Floats) -> Outlook:
        """At rising bids. A dip is the season's doing and not the bid's, so it is levelled."""
        clicks, cost = self.clicks.at(bids), self.cost.at(bids)
        return Outlook(
            bids,
            clicks=self.size * isotonic_regression(clicks.mean).x,
            clicks_sd=self.size * clicks.sd,
            cost=self.size * isotonic_regression(cost.mean).x,
            cost_sd=self.size * cost.sd,
        )


def fit_group(members: Daily) -> list[Curves]:
    """One pair of curves for all members, scaled back to each. They have at least one click."""
    sizes = member_sizes(members) if len(members) > 1 else np.ones(1)
    shared = fit_curves(members, sizes, price=members.cost.sum() / members.clicks.sum())
    return [Curves(shared.clicks, shared.cost, size) for size in sizes]


def fit_curves(members: Daily, sizes: Floats, price: float) -> Curves:
    """`price` is the usual cost of a click."""
    clicks, cost = _samples(members, sizes, price)
    return Curves(
        fit(clicks, power_priors(clicks, CLICKS_POWER)), fit(cost, power_priors(cost, COST_POWER))
    )


def fit_from_cold(own: Daily, stored: ColdCurve) -> Curves:
    """Orlando alg. 5.3: the stored curve is the prior, and the days since update it."""
    price = float(ratio(stored.cost.sum(), stored.clicks.sum(), 1))
    clicks, cost = _samples(own, np.ones(1), price)

    def prior(values: Floats, power: int, one_click: float) -> Prior:
        def mean(bids: Floats) -> Floats:
            within = np.clip(bids, stored.bids[0], stored.bids[-1])
            return np.asarray(np.interp(within, stored.bids, values) * (bids / within) ** power)

        return Prior(mean, stored.length_scale, stored.variance * one_click**2)

    return Curves(
        fit(clicks, [prior(stored.clicks, CLICKS_POWER, 1)]),
        fit(cost, [prior(stored.cost, COST_POWER, price)]),
    )


def _samples(members: Daily, sizes: Floats, price: float) -> tuple[Samples, Samples]:
    days = np.nonzero(~np.isnan(members.bid))
    bids, size = members.bid[days], sizes[days[0]]
    return (
        Samples(bids, members.clicks[days], size, one_click=1),
        Samples(bids, members.cost[days], size, one_click=price),
    )
