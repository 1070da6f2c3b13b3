"""Plan a batch of hotels, so that one campaign's fault costs only that campaign."""

import logging
from collections.abc import Callable, Iterator

import numpy as np

from adsopt.bidding.holds import find_holds
from adsopt.bidding.pacing import is_running
from adsopt.bidding.sheet import USUAL_STEPS, BidSheet, held_sheet, unadvised_sheet
from adsopt.domain.portfolio import Portfolio
from adsopt.errors import AdsoptError
from adsopt.settings import BiddingSettings

log = logging.getLogger(__name__)

Planner = Callable[[Portfolio], BidSheet]


def plan_campaigns(
    portfolio: Portfolio, planner: Planner, settings: BiddingSettings = USUAL_STEPS
) -> Iterator[BidSheet]:
    is_faulty = portfolio.campaigns.fault != ""
    is_open = portfolio.total(portfolio.subs.is_open) > 0
    is_idle = ~is_faulty & ~(is_running(portfolio) & is_open)
    if is_faulty.any():
        faulty = portfolio.select(is_faulty)
        yield unadvised_sheet(faulty, "skipped", faulty.campaigns.fault, is_fault=True)
    if is_idle.any():
        reasons = np.where(
            is_open,
            "The day lies outside the campaign's start and end dates.",
            "It has no open country. Open one in metasearches_countries.",
        ).astype(object)
        yield unadvised_sheet(portfolio.select(is_idle), "idle", reasons[is_idle], is_fault=False)
    holds = find_holds(portfolio)
    is_held = ~is_faulty & ~is_idle & (holds.reason != "")
    if is_held.any():
        yield held_sheet(portfolio.select(is_held), holds.take(is_held), settings)
    if (is_sound := ~is_faulty & ~is_idle & ~is_held).any():
        yield from _isolating_failures(portfolio.select(is_sound), planner)


def _isolating_failures(portfolio: Portfolio, planner: Planner) -> Iterator[BidSheet]:
    """On a failure, try each half: first by hotel, whose campaigns learn together."""
    try:
        yield planner(portfolio)
    except AdsoptError:
        raise
    except Exception as error:
        log.debug("Planning failed", exc_info=True)
        campaigns = portfolio.campaigns
        if len(campaigns) == 1:
            reason = f"Planning failed: {error}. Check its rows with adsopt check."
            yield unadvised_sheet(portfolio, "skipped", np.array([reason], object), is_fault=True)
            return
        hotels, part = np.unique(campaigns.hotel_id, return_inverse=True)
        part = part if len(hotels) > 1 else np.arange(len(campaigns))
        for half in (part <= part.max() // 2, part > part.max() // 2):
            yield from _isolating_failures(portfolio.select(half), planner)
