"""Estimate every sub-campaign's clicks and cost by bid (Alessandrelli alg. 1, lines 5 to 11)."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from adsopt.bidding.bounds import FAULTS, BidBounds
from adsopt.domain.columns import Flags, Floats, Ints, Texts, group_codes, ratio
from adsopt.domain.portfolio import Portfolio
from adsopt.settings import ThesesSettings
from adsopt.theses.aggregation import aggregate, may_pass
from adsopt.theses.curves import CurvePair, fit_from_cold, fit_groups
from adsopt.theses.daily import ColdStartCurve, DailySamples
from adsopt.theses.estimates import BidEstimates, rough_estimates

RECENT_DAYS = 7  # the days that show whether a campaign overspends
USUAL_DAYS = 28  # the days that are averaged for a sub-campaign without a curve

OWN_DATA = "its own curves"
SHARED_DATA = "curves shared with its country's other devices"
STORED_PRIOR = "its cold-start curves"


@dataclass(frozen=True)
class FittedCurves:
    estimates: BidEstimates  # from curves where there are any, else by rule of thumb
    recent: BidEstimates  # by rule of thumb, from the newest days
    takes_bid: Flags  # it is open, and will run at a known bid
    basis: Texts  # what each sub-campaign's curves were fitted to; empty without curves
    bookings: Floats  # by campaign, in the window
    click_value: Floats  # by campaign


def needs_days(
    portfolio: Portfolio, bounds: BidBounds, stored: Mapping[int, ColdStartCurve]
) -> Flags:
    """The sub-campaigns that may get curves tonight, whose daily rows must therefore be read."""
    return _takes_bid(portfolio, bounds) & (may_pass(portfolio) | _has_prior(portfolio, stored))


def learn(
    portfolio: Portfolio,
    bounds: BidBounds,
    daily: DailySamples,
    stored: Mapping[int, ColdStartCurve],
    settings: ThesesSettings,
) -> FittedCurves:
    takes_bid, options = _takes_bid(portfolio, bounds), bounds.options()
    stored = {sub: curve for sub, curve in stored.items() if takes_bid[sub]}
    estimates = rough_estimates(portfolio, options, USUAL_DAYS)
    basis = np.full(len(bounds), "", object)
    for subs, curves, source in _fits(portfolio, daily, stored, settings):
        basis[subs] = source
        for name, values in vars(curves.estimates(options[subs])).items():
            getattr(estimates, name)[subs] = values
    recent = rough_estimates(portfolio, options, RECENT_DAYS)
    return FittedCurves(estimates, recent, takes_bid, basis, *_bookings_and_click_value(portfolio))


def _takes_bid(portfolio: Portfolio, bounds: BidBounds) -> Flags:
    return np.asarray(
        portfolio.subs.is_open & (bounds.default_bid > 0) & ~np.isin(bounds.reason, FAULTS)
    )


def _has_prior(portfolio: Portfolio, stored: Mapping[int, ColdStartCurve]) -> Flags:
    return np.isin(np.arange(len(portfolio.subs)), list(stored))


def _fits(
    portfolio: Portfolio,
    daily: DailySamples,
    stored: Mapping[int, ColdStartCurve],
    settings: ThesesSettings,
) -> Iterator[tuple[Ints, CurvePair, Texts | str]]:
    """Rows, their curves and their basis. Cold-start curves serve until a row passes the test."""
    country = group_codes(portfolio.subs.campaign, portfolio.subs.user_country)
    is_dynamic = settings.aggregation == "dynamic"
    subs, group = aggregate(daily, country, _has_prior(portfolio, stored), is_dynamic=is_dynamic)
    if len(subs):
        members = daily.take(subs)
        cost, clicks = (np.bincount(group, x.sum(axis=1)) for x in (members.cost, members.clicks))
        basis = np.where(np.bincount(group)[group] > 1, SHARED_DATA, OWN_DATA)
        yield subs, fit_groups(members, group, price=cost / clicks), basis
    if len(cold := np.setdiff1d(list(stored), subs)):
        yield cold, fit_from_cold(daily.take(cold), [stored[sub] for sub in cold]), STORED_PRIOR


def _bookings_and_click_value(portfolio: Portfolio) -> tuple[Floats, Floats]:
    periods, bookings = len(portfolio.calendar.window_edges) - 1, portfolio.bookings
    count, revenue, clicks = (
        portfolio.total(values[:, :periods].sum(axis=1))
        for values in (bookings.conversions, bookings.conversion_value, bookings.clicks)
    )
    return count, ratio(revenue, clicks)
