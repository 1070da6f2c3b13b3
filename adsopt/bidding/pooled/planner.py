"""Plan campaigns by the pooled strategy."""

from adsopt.bidding.bounds import find_bounds
from adsopt.bidding.planning import Plan
from adsopt.bidding.pooled.advice import advise
from adsopt.bidding.pooled.decision import decide
from adsopt.bidding.results import advised_results
from adsopt.bidding.starting import with_pooled_starting_bids
from adsopt.domain.pacing import pace
from adsopt.domain.portfolio import Portfolio
from adsopt.models.funnel.market import MarketPrior
from adsopt.models.funnel.model import FunnelModel
from adsopt.settings import BiddingSettings


def plan_by_pooling(prior: MarketPrior, settings: BiddingSettings, portfolio: Portfolio) -> Plan:
    model = FunnelModel(portfolio, prior)
    portfolio = with_pooled_starting_bids(model)
    bounds = find_bounds(portfolio, settings)
    budgets = pace(portfolio, model.demand_forecast.week)
    decision = decide(model, bounds, budgets, settings)
    advice = advise(decision, bounds, budgets)
    results = advised_results(portfolio, bounds, budgets, advice, settings)
    return Plan(results, [(decision, bounds, budgets)])
