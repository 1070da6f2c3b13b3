"""Demand: eligible impressions a day, on average over the week that has just been seen."""

import numpy as np

from adsopt.domain.columns import Floats, ratio
from adsopt.domain.portfolio import Portfolio
from adsopt.models.funnel.exposure import by_period, cell_days, live_days
from adsopt.models.funnel.parts import ODD_HOTEL, ONE, count_evidence, drift_features, drift_term
from adsopt.models.hierarchy.stage import OWN, Stage, Term, stack

USUAL_DEMAND = 3.0

TERMS = (
    Term("level", "hotel", 1.0, {"market": 2.0, "home": 0.3}, ODD_HOTEL),
    Term("level", "campaign", 0.3, {"metasearch": 0.7}),
    Term("level", "hotel and device", 0.15, {"device": 1.0}),
    Term("level", "hotel and country", 0.4, {"country": 0.8, "origin": 1.0, "route": 0.5}),
    Term("level", "campaign and country", 0.3),
    Term("level", OWN, 0.25),
    drift_term(0.3),
    Term("drift", OWN, 0.1),
)


def demand_stage(portfolio: Portfolio, cell_share: Floats, present_share: Floats) -> Stage:
    """Where only impressions are reported, they are demand thinned by the win share."""
    traffic, calendar = portfolio.traffic, portfolio.calendar
    days = live_days(portfolio)
    has_eligible_impressions = ~np.isnan(traffic.eligible_impressions)
    reported = np.where(has_eligible_impressions, traffic.eligible_impressions, traffic.impressions)
    counts = by_period(portfolio, reported)
    seen = by_period(
        portfolio, cell_days(portfolio) * np.where(has_eligible_impressions, 1, cell_share)
    )
    # A period without rows had no eligible impressions or, if those go unreported, no impressions.
    reports_eligible = (
        portfolio.total(has_eligible_impressions.sum(axis=1))[portfolio.subs.campaign] > 0
    )
    unseen = days * np.where(reports_eligible, 1, present_share)[:, None]
    expected = USUAL_DEMAND * np.where(seen > 0, seen, unseen)
    # The first step, from last week to tonight, is the business of the daily forecast.
    drift = drift_features(calendar.window_edges, calendar.delay_days)[:, 1:]
    features = stack({"level": ONE, "drift": drift}, days.shape)
    scatter = {"scatter": ratio(ONE, days)}
    evidence = count_evidence(counts * (days > 0), expected, features, scatter)
    return Stage(TERMS, {"scatter": 0.3}, {"level": 1, "drift": drift.shape[1]}, evidence)
