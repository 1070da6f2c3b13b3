"""A night's advice with all that lies behind it, as explain and report both need it."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from adsopt.bidding.bounds import BidBounds
from adsopt.bidding.pooled.decision import Decision
from adsopt.bidding.pooled.reasons import binding_limits
from adsopt.bidding.results import BidResults
from adsopt.domain.columns import Floats, Texts
from adsopt.domain.names import CAMPAIGN, SUBCAMPAIGN
from adsopt.domain.pacing import Budgets, recent_spend
from adsopt.domain.portfolio import Portfolio
from adsopt.report import curves, evidence

Row = dict[Hashable, Any]
Workings = tuple[Decision, BidBounds, Budgets]


@dataclass(frozen=True)
class Explanation:
    results: BidResults
    facts: pd.DataFrame  # by campaign: its constraints, and how it has been spending
    campaign_findings: pd.DataFrame  # of the campaigns that were planned
    bid_findings: pd.DataFrame  # of their open sub-campaigns

    @classmethod
    def of(cls, portfolio: Portfolio, results: BidResults, workings: Sequence[Workings]) -> Self:
        campaigns = [_campaign_findings(*each) for each in workings]
        bids = [_bid_findings(decision, bounds) for decision, bounds, _ in workings]
        return cls(
            results,
            _facts(portfolio),
            pd.concat(campaigns or [pd.DataFrame(columns=CAMPAIGN)]),
            pd.concat(bids or [pd.DataFrame(columns=SUBCAMPAIGN)]),
        )

    @classmethod
    def joined(cls, studies: Sequence[Self]) -> Self:
        parts, *frames = zip(*(vars(study).values() for study in studies), strict=True)
        return cls(BidResults.joined(parts), *map(pd.concat, frames))

    def campaigns(self, plans: pd.DataFrame) -> pd.DataFrame:
        """These plans, with all that is known of each. `is_studied` says if there are findings."""
        facts = self.facts.drop(columns=["currency", "min_roi"])
        return _with_findings(plans.merge(facts, on=CAMPAIGN), self.campaign_findings, CAMPAIGN)

    def bids(self, bids: pd.DataFrame) -> pd.DataFrame:
        """Likewise, for rows like those of bid_suggestions."""
        change = bids.suggested_bid / bids.current_bid.where(bids.current_bid > 0) - 1
        return _with_findings(bids.assign(change=change), self.bid_findings, SUBCAMPAIGN)


def _with_findings(rows: pd.DataFrame, findings: pd.DataFrame, key: list[str]) -> pd.DataFrame:
    found = rows.merge(findings, "left", key, indicator="is_studied")
    return found.assign(is_studied=found.is_studied == "both")


def _facts(portfolio: Portfolio) -> pd.DataFrame:
    days = portfolio.days
    has_rows = days.rows > 0
    is_observed = days.rows.sum(axis=1) > 0
    return portfolio.campaigns.frame().assign(
        recent_spend=recent_spend(portfolio),
        daily_spend=list(np.where(days.is_usable, days.cost, np.nan)[:, ::-1]),  # oldest first
        is_observed=is_observed,
        silent_days=np.where(is_observed, has_rows.argmax(axis=1), 0),
        total_clicks=days.clicks.sum(axis=1),
    )


def _campaign_findings(decision: Decision, bounds: BidBounds, budgets: Budgets) -> pd.DataFrame:
    model, limits = decision.candidates.model, decision.limits
    portfolio, counts = model.portfolio, evidence.counts(model)
    _, figures = decision.candidates.picked(decision.columns)
    campaigns = portfolio.campaigns.frame()[CAMPAIGN].assign(
        roi_to_keep=limits.roi,
        roi_source=limits.roi_source,
        cost_cap=limits.cost,
        cost_source=limits.cost_source,
        budget_source=budgets.source,
        binding_limit=np.where(decision.after.cost > 0, binding_limits(decision, budgets), ""),
        **{str(name): portfolio.total(sums.to_numpy()) for name, sums in counts.items()},
    )
    campaigns["window_days"] = portfolio.days.is_usable.sum(axis=1)
    own = evidence.own_shares_of_campaigns(model, figures.clicks)
    return pd.concat([campaigns, own, curves.reaches(decision, bounds)], axis=1)


def _bid_findings(decision: Decision, bounds: BidBounds) -> pd.DataFrame:
    model = decision.candidates.model
    portfolio, subs = model.portfolio, model.portfolio.subs
    bid, _ = decision.candidates.picked(decision.columns)
    bids = portfolio.keys().assign(
        min_bid=subs.min_bid,
        max_bid=subs.max_bid,
        step_low=bounds.low,
        step_high=bounds.high,
        anchor_bid=subs.anchor_bid,
        stopped_by=_stopped_by(portfolio, bounds, bid),
        curve=pd.Series(curves.bid_curves(model, bid)),
        observed=pd.Series(curves.observations(model)),
        options=pd.Series(curves.options(decision)),
    )
    basis = evidence.counts(model), evidence.own_shares(model), evidence.estimates(model, bid)
    return pd.concat([bids, *basis], axis=1)[subs.is_open]


def _stopped_by(portfolio: Portfolio, bounds: BidBounds, bid: Floats) -> Texts:
    """Empty where only the campaign's limits decide the bid."""
    stops = {
        "fixed": ~bounds.is_free,
        "max bid": bid == portfolio.subs.max_bid,
        "min bid": bid == portfolio.subs.min_bid,
        "step": (bid != bounds.default_bid) & ((bid == bounds.high) | (bid == bounds.low)),
    }
    return np.select(list(stops.values()), list(stops), "")
