"""Net cancellations and credits against the bookings and the cost that they take back."""

from dataclasses import replace

import numpy as np

from adsopt.domain.columns import Floats, ratio
from adsopt.domain.portfolio import Bookings, Portfolio


def net_of_adjustments(portfolio: Portfolio, adjustments: Bookings) -> Portfolio:
    """`adjustments` is [campaign, period], and mostly negative.

    Each is spread over its whole campaign, since a cancellation may be dated long after its
    booking, and few sub-campaigns have enough bookings to subtract it from.
    """
    if not any(table.any() for table in vars(adjustments).values()):
        return portfolio
    gross, traffic, campaign = portfolio.bookings, portfolio.traffic, portfolio.subs.campaign
    cost, count, value = (
        _kept_shares(portfolio.total(getattr(gross, name)), getattr(adjustments, name))[campaign]
        for name in ("cost", "conversions", "conversion_value")
    )
    count, value = count * (value > 0), value * (count > 0)
    net = Bookings(
        gross.clicks, gross.cost * cost, gross.conversions * count, gross.conversion_value * value
    )
    # A credit can take back all of a period's cost, but says nothing of what a click will cost.
    cost_kept = np.take_along_axis(np.where(cost > 0, cost, 1), traffic.period, axis=1)
    return replace(portfolio, bookings=net, traffic=replace(traffic, cost=traffic.cost * cost_kept))


def _kept_shares(gross: Floats, adjustments: Floats) -> Floats:
    """[campaign, period]. What a period cannot cover is taken from the next older one."""
    net, owed = gross.copy(), np.zeros(len(gross))
    for period in range(gross.shape[1]):
        balance = gross[:, period] + adjustments[:, period] + owed
        net[:, period], owed = np.maximum(balance, 0), np.minimum(balance, 0)
    return ratio(net, gross, 1)
