"""Each campaign's own units, by which its bids and its money are divided before pooling."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from adsopt.domain.columns import Floats, Texts, group_codes, ratio
from adsopt.domain.portfolio import Portfolio, Traffic
from adsopt.models.funnel.likelihoods import group_medians
from adsopt.models.priors import PRIORS

# By metasearch, bid unit and currency: the usual bid, and the usual cost of a click.
UsualScales = dict[str, tuple[float, float]]


@dataclass(frozen=True)
class Scales:
    """A row for each sub-campaign."""

    usual_bid: Floats  # the median anchor bid of its campaign
    anchor: Floats  # the bid that people last chose for it, or else the usual bid
    present_bid: Floats  # its current bid, or else its anchor
    earliest_bid: Floats  # at which days without a known bid are taken to have run
    price_per_bid: Floats  # its campaign's median cost of a click per unit of bid; NaN if unknown
    click_cost: Floats  # its hotel's median cost of a click

    @classmethod
    def of(cls, portfolio: Portfolio, market: UsualScales) -> Self:
        campaigns, subs = portfolio.campaigns, portfolio.subs
        unknown = (np.nan, np.nan)
        market_bid, market_cost = np.array([market.get(u, unknown) for u in _units(portfolio)]).T
        middle = np.sqrt(np.maximum(campaigns.min_bid, campaigns.bid_step) * campaigns.max_bid)
        bid = _first_known(_usual_bids(portfolio), market_bid, middle, campaigns.bid_step)
        click_cost = _click_costs(portfolio)
        price_per_bid = _first_known(
            _prices_per_bid(portfolio),
            click_cost / bid,
            market_cost / market_bid,
            np.where(campaigns.bid_unit == "money", 1, np.nan),
        )
        click_cost = _first_known(click_cost, price_per_bid * bid)
        anchor = _first_known(subs.anchor_bid, bid[subs.campaign])
        return cls(
            usual_bid=bid[subs.campaign],
            anchor=anchor,
            present_bid=_first_known(subs.current_bid, anchor),
            earliest_bid=_earliest_bids(portfolio.traffic, anchor),
            price_per_bid=price_per_bid[subs.campaign],
            click_cost=click_cost[subs.campaign],
        )


def usual_scales(portfolio: Portfolio) -> UsualScales:
    """For a hotel with no history: what is usual among those that share its units."""
    units, unit = np.unique(_units(portfolio), return_inverse=True)
    bids, costs = (
        group_medians(unit, values[:, None], len(units))
        for values in (_usual_bids(portfolio), _click_costs(portfolio))
    )
    return {u: (b, c) for u, b, c in zip(units, bids, costs, strict=True) if b * c > 0}


def _units(portfolio: Portfolio) -> Texts:
    campaigns = portfolio.campaigns
    return np.asarray(campaigns.metasearch + "/" + campaigns.bid_unit + "/" + campaigns.currency)


def _usual_bids(portfolio: Portfolio) -> Floats:
    anchors = np.where(portfolio.subs.anchor_bid > 0, portfolio.subs.anchor_bid, np.nan)
    return group_medians(portfolio.subs.campaign, anchors[:, None], len(portfolio.campaigns))


def _earliest_bids(traffic: Traffic, anchor: Floats) -> Floats:
    """The anchor, unless the oldest known bids are too far from it to have started there."""
    period = np.where(np.isnan(traffic.bid), -1, traffic.period)
    oldest = np.where(period == period.max(axis=1, keepdims=True), traffic.bid, np.nan)
    distance = np.abs(np.log(oldest / anchor[:, None]))
    nearest = np.arange(len(anchor)), np.where(np.isnan(distance), np.inf, distance).argmin(axis=1)
    return np.where(distance[nearest] > PRIORS.first_move, oldest[nearest], anchor)


def _prices_per_bid(portfolio: Portfolio) -> Floats:
    traffic = portfolio.traffic
    prices = ratio(traffic.cost, traffic.clicks * traffic.bid, np.nan)
    return group_medians(portfolio.subs.campaign, prices, len(portfolio.campaigns))


def _click_costs(portfolio: Portfolio) -> Floats:
    """Over the whole booking history, so that recent bids hardly move it."""
    hotel = group_codes(portfolio.campaigns.hotel_id)
    costs = ratio(portfolio.bookings.cost, portfolio.bookings.clicks, np.nan)
    return group_medians(hotel[portfolio.subs.campaign], costs, hotel.max() + 1)[hotel]


def _first_known(*choices: Floats) -> Floats:
    return np.select([(each > 0) & np.isfinite(each) for each in choices], choices, np.nan)
