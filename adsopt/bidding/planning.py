"""Plan a batch of hotels, so that one campaign's fault costs only that campaign."""

from collections.abc import Callable, Iterator

import numpy as np

from adsopt.bidding.results import USUAL_STEPS, BidResults, held_results, unadvised_results
from adsopt.domain.columns import Flags
from adsopt.domain.isolation import isolating_failures
from adsopt.domain.pacing import is_running
from adsopt.domain.portfolio import Portfolio
from adsopt.quality.holds import find_holds
from adsopt.settings import BiddingSettings

OUT_OF_DATES = "The day lies outside the campaign's start and end dates."
NO_COUNTRY = "It has no open country. Open one in metasearches_countries."

Planner = Callable[[Portfolio], BidResults]


def plan_campaigns(
    portfolio: Portfolio, planner: Planner, settings: BiddingSettings = USUAL_STEPS
) -> Iterator[BidResults]:
    """Each campaign is faulty, idle, held or sound. Only the sound ones go to the planner."""
    holds = find_holds(portfolio)
    is_faulty = portfolio.campaigns.fault != ""
    is_idle = ~is_faulty & ~(is_running(portfolio) & _has_open_country(portfolio))
    is_held = ~is_faulty & ~is_idle & (holds.reason != "")
    is_usable = ~is_faulty & ~is_idle & ~is_held
    if is_faulty.any():
        faulty = portfolio.select(is_faulty)
        yield unadvised_results(faulty, "skipped", faulty.campaigns.fault, is_fault=True)
    if is_idle.any():
        idle = portfolio.select(is_idle)
        reasons = np.where(_has_open_country(idle), OUT_OF_DATES, NO_COUNTRY).astype(object)
        yield unadvised_results(idle, "idle", reasons, is_fault=False)
    if is_held.any():
        yield held_results(portfolio.select(is_held), holds.take(is_held), settings)
    yield from isolating_failures(portfolio.select(is_usable), planner, _failed)


def _has_open_country(portfolio: Portfolio) -> Flags:
    return portfolio.total(portfolio.subs.is_open) > 0


def _failed(campaign: Portfolio, why: str) -> BidResults:
    reason = np.array([f"Planning failed: {why}"], object)
    return unadvised_results(campaign, "skipped", reason, is_fault=True)
