"""The bids that may be set tonight. In order: switched off, a lock, the limits, the step."""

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

OPTIONS_EACH_WAY = 6

IMPOSSIBLE_LIMITS = (
    "No advice: its limits are negative, or the least is above the most. Correct bid_limits."
)
UNKNOWN_BID = "No advice: it has traffic, but no known current bid. Add its row to the bids table."
TOO_FAR_APART = (
    "No advice: this country's bids are over 100 times apart, which no base bid can give. "
    "Bring them closer."
)
FAULTS = (IMPOSSIBLE_LIMITS, UNKNOWN_BID, TOO_FAR_APART)
SWITCHED_OFF = "Switched off, and stays off."
LOCKED = "Locked at this bid by equal limits."
TO_LIMIT = "Outside its limits, so it goes straight to the nearest."
FIRST_BID = "First bid: it has never run, so it starts low."


@dataclass(frozen=True)
class BidBounds(Columns):
    """A row for each sub-campaign. Where the bid is not free, low and high equal `rest`."""

    is_free: Flags  # a strategy may choose the bid
    default_bid: Floats  # the bid if no strategy moves it; NaN where there is none
    low: Floats
    high: Floats
    spacing: Floats  # of the bids that the platform can set
    reason: Texts  # why an open sub-campaign's bid is not free

    def options(self, each_way: int = OPTIONS_EACH_WAY) -> Floats:
        """Bids that can be set exactly, rising along axis 1, with `rest` in the middle."""
        rest, spacing = self.default_bid[:, None], self.spacing[:, None]
        reach = np.linspace(0, 1, each_way + 1)[1:]
        down, up = (
            nearest_multiple(rest + (end[:, None] - rest) * reach, spacing)
            for end in (self.low, self.high)
        )
        bids: Floats = np.c_[np.minimum(down, rest)[:, ::-1], rest, np.maximum(up, rest)]
        return np.clip(bids, self.low[:, None], self.high[:, None]).round(9)


def find_bounds(portfolio: Portfolio, settings: BiddingSettings) -> BidBounds:
    subs = portfolio.subs
    bid_step = portfolio.campaigns.bid_step[subs.campaign]
    rest, reason = _decided_bids(portfolio, bid_step)
    is_free = subs.is_open & (reason == "")
    low, high = step_range(rest, allowed_steps(portfolio, settings), bid_step)
    low = np.where(is_free, np.fmin(rest, np.fmax(low, np.fmax(subs.min_bid, bid_step))), rest)
    high = np.where(is_free, np.fmin(high, subs.max_bid), rest)
    return _settable(BidBounds(is_free, rest, low, high, bid_step, reason), subs)


def _settable(bounds: BidBounds, subs: SubCampaigns) -> BidBounds:
    """Narrow a room, spaced by the bid_step, to what one base bid a country can give."""
    rest, low, bid_step = bounds.default_bid, bounds.low, bounds.spacing
    # A whole percent of too large a base would be more than a small bid's step, and freeze it.
    largest_base = 100 * np.maximum(bid_step, rest - low)
    may_fall = bounds.is_free & (low < rest)
    reach = np.where(may_fall, np.minimum(low, LOWEST_MULTIPLIER * largest_base), low)
    base = base_bids(subs, rest, reach, bounds.high, bid_step)
    is_free = bounds.is_free & ~np.isnan(base)
    spacing = bid_spacing(np.where(is_free, base, bid_step), bid_step)
    low = np.ceil(np.fmax(low, LOWEST_MULTIPLIER * base) / spacing - EPSILON) * spacing
    high = np.floor(np.fmin(bounds.high, HIGHEST_MULTIPLIER * base) / spacing + EPSILON) * spacing
    return BidBounds(
        is_free=is_free,
        default_bid=rest,
        low=np.where(is_free, np.minimum(low.round(9), rest), rest),
        high=np.where(is_free, np.maximum(high.round(9), rest), rest),
        spacing=spacing,
        reason=np.where(subs.is_open & np.isnan(base), TOO_FAR_APART, bounds.reason).astype(object),
    )


def _decided_bids(portfolio: Portfolio, bid_step: Floats) -> tuple[Floats, Texts]:
    """The bid and the reason from the first rule that applies; else the current bid."""
    subs = portfolio.subs
    bid, least, most = subs.current_bid, subs.min_bid, subs.max_bid
    possible = (least >= 0) & (least <= most) & np.isfinite(least)
    possible &= ~((subs.min_budget > subs.max_budget) | (subs.max_budget < 0))
    rules: list[tuple[Flags, Floats, str]] = [
        (~subs.is_open, bid, ""),
        (bid == 0, bid, SWITCHED_OFF),
        (~possible, bid, IMPOSSIBLE_LIMITS),
        (np.isnan(bid) & portfolio.has_run, bid, UNKNOWN_BID),  # it may be switched off
        (least == most, least, LOCKED),
        (np.isnan(bid), np.clip(_first_bids(portfolio, bid_step), least, most), FIRST_BID),
        ((bid < least) | (bid > most), np.clip(bid, least, most), TO_LIMIT),
    ]
    applies, bids, reasons = zip(*rules, strict=True)
    return np.select(applies, bids, bid), np.select(applies, reasons, "").astype(object)


def _first_bids(portfolio: Portfolio, bid_step: Floats) -> Floats:
    """The cold-start method's bid; else the lower quartile of the campaign's; else the least."""
    subs = portfolio.subs
    running = pd.Series(subs.current_bid).where(subs.is_open & (subs.current_bid > 0))
    modest = running.groupby(subs.campaign).transform("quantile", 0.25).fillna(0).to_numpy()
    bid = np.where(np.isnan(subs.starting_bid), modest, subs.starting_bid)
    # One base bid must give this bid and the highest of its country.
    highest = running.groupby([subs.campaign, subs.user_country]).transform("max").to_numpy()
    fewest_steps = np.ceil(highest * LOWEST_MULTIPLIER / HIGHEST_MULTIPLIER / bid_step - EPSILON)
    steps = np.fmax(np.floor(bid / bid_step + EPSILON), np.fmax(1, fewest_steps))
    return np.asarray(steps * bid_step).round(9)
