"""The range in which each bid may be set tonight, and the rules that leave it no choice."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from adsopt.bidding.base_bids import (
    EPSILON,
    HIGHEST_MULTIPLIER,
    LOWEST_MULTIPLIER,
    base_bids,
    bid_spacing,
)
from adsopt.bidding.steps import allowed_steps, nearest_multiple, step_range
from adsopt.domain.columns import Columns, Flags, Floats, Texts
from adsopt.domain.portfolio import Portfolio, SubCampaigns
from adsopt.settings import BiddingSettings

OPTIONS_EACH_WAY = 6  # below and above the default bid
FIRST_BID_QUANTILE = 0.25  # of the campaign's bids, for a first bid that no method has given

IMPOSSIBLE_LIMITS = (
    "No advice: its limits are negative, or the minimum is above the maximum. Correct bid_limits."
)
UNKNOWN_BID = "No advice: it has traffic, but no known current bid. Add its row to the bids table."
TOO_FAR_APART = (
    "No advice: this country's bids are over 100 times apart, which no base bid can give. "
    "Bring them closer."
)
FAULTS = (IMPOSSIBLE_LIMITS, UNKNOWN_BID, TOO_FAR_APART)
SWITCHED_OFF = "Switched off, and stays off."
MAY_BE_OFF = (
    "No advice: it has no recent traffic, and may be switched off. To start it, set its bid on "
    "the platform and record that in the bids table."
)
LOCKED = "Locked at this bid by equal limits."
TO_LIMIT = "Outside its limits, so it goes straight to the nearest."
FIRST_BID = "First bid: it has never run, so it starts low."


@dataclass(frozen=True)
class BidBounds(Columns):
    """A row for each sub-campaign. Where the bid is not free, low and high equal the default."""

    is_free: Flags  # a strategy may choose the bid
    default_bid: Floats  # the bid if no strategy moves it; NaN where there is none
    low: Floats
    high: Floats
    spacing: Floats  # between neighbouring bids that the platform can set
    reason: Texts  # why an open sub-campaign's bid is not free

    def options(self) -> Floats:
        """[sub-campaign, option]: rising bids that can be set, with the default in the middle."""
        default, spacing = self.default_bid[:, None], self.spacing[:, None]
        fractions = np.linspace(0, 1, OPTIONS_EACH_WAY + 1)[1:]
        down, up = (
            nearest_multiple(default + (end[:, None] - default) * fractions, spacing)
            for end in (self.low, self.high)
        )
        bids = np.c_[np.minimum(down, default)[:, ::-1], default, np.maximum(up, default)]
        return np.asarray(np.clip(bids, self.low[:, None], self.high[:, None]).round(9))


def find_bounds(portfolio: Portfolio, settings: BiddingSettings) -> BidBounds:
    subs = portfolio.subs
    bid_step = portfolio.campaigns.bid_step[subs.campaign]
    default, reason = _default_bids(portfolio, bid_step)
    is_free = subs.is_open & (reason == "")
    low, high = step_range(default, allowed_steps(portfolio, settings), bid_step)
    low = np.fmax(low, np.fmax(subs.min_bid, bid_step))
    low = np.where(is_free, np.fmin(default, low), default)
    high = np.where(is_free, np.fmin(high, subs.max_bid), default)
    return _settable(BidBounds(is_free, default, low, high, bid_step, reason), subs)


def _settable(bounds: BidBounds, subs: SubCampaigns) -> BidBounds:
    """Narrow the bounds to the bids that multipliers of one base bid a country can give."""
    default, low, bid_step = bounds.default_bid, bounds.low, bounds.spacing
    # A whole percent of too large a base would be more than a small bid's step, and freeze it.
    largest_base = 100 * np.maximum(bid_step, default - low)
    may_fall = bounds.is_free & (low < default)
    to_reach = np.where(may_fall, np.minimum(low, LOWEST_MULTIPLIER * largest_base), low)
    base = base_bids(subs, default, to_reach, bounds.high, bid_step)
    is_free = bounds.is_free & ~np.isnan(base)
    spacing = bid_spacing(np.where(is_free, base, bid_step), bid_step)
    low = np.ceil(np.fmax(low, LOWEST_MULTIPLIER * base) / spacing - EPSILON) * spacing
    high = np.floor(np.fmin(bounds.high, HIGHEST_MULTIPLIER * base) / spacing + EPSILON) * spacing
    return BidBounds(
        is_free=is_free,
        default_bid=default,
        low=np.where(is_free, np.minimum(low.round(9), default), default),
        high=np.where(is_free, np.maximum(high.round(9), default), default),
        spacing=spacing,
        reason=np.where(subs.is_open & np.isnan(base), TOO_FAR_APART, bounds.reason).astype(object),
    )


def _default_bids(portfolio: Portfolio, bid_step: Floats) -> tuple[Floats, Texts]:
    """The bid and reason of the first rule that applies; else the current bid and no reason."""
    subs = portfolio.subs
    bid, min_bid, max_bid = subs.current_bid, subs.min_bid, subs.max_bid
    possible = (min_bid >= 0) & (min_bid <= max_bid) & np.isfinite(min_bid)
    possible &= ~((subs.min_budget > subs.max_budget) | (subs.max_budget < 0))
    rules: list[tuple[Flags, Floats, str]] = [
        (~subs.is_open, bid, ""),
        (bid == 0, bid, SWITCHED_OFF),
        (subs.may_be_off, np.full(len(bid), np.nan), MAY_BE_OFF),
        (~possible, bid, IMPOSSIBLE_LIMITS),
        (np.isnan(bid) & portfolio.has_run, bid, UNKNOWN_BID),
        (min_bid == max_bid, min_bid, LOCKED),
        (np.isnan(bid), np.clip(_first_bids(portfolio, bid_step), min_bid, max_bid), FIRST_BID),
        ((bid < min_bid) | (bid > max_bid), np.clip(bid, min_bid, max_bid), TO_LIMIT),
    ]
    applies, bids, reasons = zip(*rules, strict=True)
    return np.select(applies, bids, bid), np.select(applies, reasons, "").astype(object)


def _first_bids(portfolio: Portfolio, bid_step: Floats) -> Floats:
    """The cold-start method's bid; else a low one among the campaign's; else one bid_step."""
    subs = portfolio.subs
    running = pd.Series(subs.current_bid).where(subs.is_open & (subs.current_bid > 0))
    low_bid = running.groupby(subs.campaign).transform("quantile", FIRST_BID_QUANTILE).fillna(0)
    bid = np.where(np.isnan(subs.starting_bid), low_bid, subs.starting_bid)
    # It cannot be so low that it shares no base bid with the highest of its country.
    highest = running.groupby([subs.campaign, subs.user_country]).transform("max").to_numpy()
    fewest_steps = np.ceil(highest * LOWEST_MULTIPLIER / HIGHEST_MULTIPLIER / bid_step - EPSILON)
    steps = np.fmax(np.floor(bid / bid_step + EPSILON), np.fmax(1, fewest_steps))
    return np.asarray(steps * bid_step).round(9)
