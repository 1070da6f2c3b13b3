"""Drop observed bids in the wrong unit, which would distort the curves that all hotels share."""

from dataclasses import replace

import numpy as np

from adsopt.domain.portfolio import Portfolio
from adsopt.models.funnel.likelihoods import group_medians
from adsopt.quality.thresholds import THRESHOLDS


def without_absurd_bids(portfolio: Portfolio) -> Portfolio:
    """A bid far from both the current bid and the anchor bid counts as unknown."""
    subs, traffic = portfolio.subs, portfolio.traffic
    known = np.c_[subs.current_bid, subs.anchor_bid]
    known = np.where(known > 0, known, np.nan)
    usual = group_medians(subs.campaign, known, len(portfolio.campaigns))[subs.campaign, None]
    known = np.where(np.isnan(known), usual, known)
    low = known.min(axis=1, keepdims=True) / THRESHOLDS.wrong_unit_factor
    high = known.max(axis=1, keepdims=True) * THRESHOLDS.wrong_unit_factor
    bid = np.where((traffic.bid < low) | (traffic.bid > high), np.nan, traffic.bid)
    return replace(portfolio, traffic=replace(traffic, bid=bid))
