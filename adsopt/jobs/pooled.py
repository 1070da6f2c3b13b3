"""Plan campaigns by the pooled strategy."""

from adsopt.bidding.pacing import pace
from adsopt.bidding.pooled.advice import advise
from adsopt.bidding.pooled.decision import decide
from adsopt.bidding.room import find_room
from adsopt.bidding.sheet import BidSheet, advised_sheet
from adsopt.bidding.starting import with_pooled_starting_bids
from adsopt.domain.portfolio import Portfolio
from adsopt.models.funnel.beliefs import Beliefs
from adsopt.models.funnel.market import MarketPrior
from adsopt.settings import Settings


def plan_by_pooling(prior: MarketPrior, settings: Settings, portfolio: Portfolio) -> BidSheet:
    beliefs = Beliefs(portfolio, prior, settings.data)
    portfolio = with_pooled_starting_bids(beliefs)
    room, budgets = find_room(portfolio, settings.bidding), pace(portfolio, beliefs.tonight.week)
    advice = advise(decide(beliefs, room, budgets, settings.bidding), room, budgets)
    return advised_sheet(portfolio, room, budgets, advice, settings.bidding)
