"""Plan campaigns by the pooled strategy."""

from collections.abc import Callable

from adsopt.bidding.pacing import Budgets, pace
from adsopt.bidding.pooled.advice import advise
from adsopt.bidding.pooled.decision import Decision, decide
from adsopt.bidding.room import Room, find_room
from adsopt.bidding.sheet import BidSheet, advised_sheet
from adsopt.bidding.starting import with_pooled_starting_bids
from adsopt.domain.portfolio import Portfolio
from adsopt.models.funnel.beliefs import Beliefs
from adsopt.models.funnel.market import MarketPrior
from adsopt.settings import Settings

Witness = Callable[[Decision, Room, Budgets], None]  # is shown the workings behind a checked sheet


def plan_by_pooling(
    prior: MarketPrior, settings: Settings, portfolio: Portfolio, witness: Witness | None = None
) -> BidSheet:
    beliefs = Beliefs(portfolio, prior)
    portfolio = with_pooled_starting_bids(beliefs)
    room = find_room(portfolio, settings.bidding)
    budgets = pace(portfolio, beliefs.tonight.week)
    decision = decide(beliefs, room, budgets, settings.bidding)
    advice = advise(decision, room, budgets)
    sheet = advised_sheet(portfolio, room, budgets, advice, settings.bidding)
    if witness:
        witness(decision, room, budgets)
    return sheet
