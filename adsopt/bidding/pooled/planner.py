"""Plan campaigns by the pooled strategy."""

from collections.abc import Callable

from adsopt.bidding.bounds import BidBounds, find_bounds
from adsopt.bidding.pooled.advice import advise
from adsopt.bidding.pooled.decision import Decision, decide
from adsopt.bidding.results import BidResults, advised_results
from adsopt.bidding.starting import with_pooled_starting_bids
from adsopt.domain.pacing import Budgets, pace
from adsopt.domain.portfolio import Portfolio
from adsopt.models.funnel.market import MarketPrior
from adsopt.models.funnel.model import FunnelModel
from adsopt.settings import Settings

Witness = Callable[
    [Decision, BidBounds, Budgets], None
]  # is shown the workings behind a checked sheet


def plan_by_pooling(
    prior: MarketPrior, settings: Settings, portfolio: Portfolio, witness: Witness | None = None
) -> BidResults:
    model = FunnelModel(portfolio, prior)
    portfolio = with_pooled_starting_bids(model)
    bounds = find_bounds(portfolio, settings.bidding)
    budgets = pace(portfolio, model.tonight.week)
    decision = decide(model, bounds, budgets, settings.bidding)
    advice = advise(decision, bounds, budgets)
    results = advised_results(portfolio, bounds, budgets, advice, settings.bidding)
    if witness:
        witness(decision, bounds, budgets)
    return results
