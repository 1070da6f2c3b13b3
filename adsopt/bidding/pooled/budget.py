"""How much of its budget a campaign may plan to spend, given the doubt about its cost.

Doubt may stop spend from rising, but it is never a reason to cut. A cut needs evidence: the bills,
or a forecast for the current bids that is too high even if it is no vaguer than usual.
"""

from dataclasses import dataclass
from statistics import NormalDist
from typing import Self

import numpy as np

from adsopt.bidding.pooled.candidates import CandidateBids
from adsopt.bidding.tuning import TUNING
from adsopt.domain.columns import Floats, ratio
from adsopt.domain.pacing import newest_usable_days, recent_spend
from adsopt.models.funnel.model import FunnelModel

ROUNDING = 1e-9  # so that the same bids, summed in another order, still fit a limit set by them


@dataclass(frozen=True)
class Allowance:
    """For each campaign, in terms of the model's expected cost."""

    budget: Floats  # less than tonight's, where the bills show that the model expects too little
    protected: Floats  # the spend that no evidence speaks against, at most that of the current bids

    @classmethod
    def of(
        cls, candidates: CandidateBids, budget: Floats, cost_sd: Floats, confidence: float
    ) -> Self:
        """`cost_sd` is of log cost at the current bids.

        Spend that people chose is protected up to the budget. adsopt's own raises are protected
        only up to an ordinary day's margin under it, so they are taken back before a busy day.
        """
        cost, sds = candidates.cost, NormalDist().inv_cdf(confidence)
        billed, billed_sd = _forecast_from_bills(candidates.model)
        believes_bills = (billed_sd < cost_sd) & (cost[:, candidates.current] > 0)
        scale = np.where(believes_bills, ratio(cost[:, candidates.current], billed, 1), 1)
        # With no bills to go by, a vague forecast must exceed the budget beyond its doubt.
        doubt = np.where(np.isinf(billed_sd), np.maximum(cost_sd - TUNING.ordinary_cost_sd, 0), 0)
        for_people = np.minimum(cost[:, candidates.anchor], budget * scale * np.exp(sds * doubt))
        for_raises = budget * scale * np.exp(-sds * TUNING.ordinary_cost_sd)
        protected = np.minimum(cost[:, candidates.default], np.maximum(for_people, for_raises))
        return cls(budget * np.minimum(scale, 1), protected * (1 + ROUNDING))


def _forecast_from_bills(model: FunnelModel) -> tuple[Floats, Floats]:
    """Tonight's cost at the current bids by the newest bills alone, and the sd of its log.

    The sd is infinite where the bills are too few. A bid that is unknown is taken to be the anchor.
    """
    portfolio = model.portfolio
    subs, traffic, is_recent = portfolio.subs, portfolio.traffic, newest_usable_days(portfolio)
    mean, days = recent_spend(portfolio), is_recent.sum(axis=1)
    deviations = (ratio(portfolio.days.cost, mean[:, None]) - 1) * is_recent
    variance = ratio((deviations**2).sum(axis=1), days - 1)

    oldest_age = (is_recent * np.arange(is_recent.shape[1])).max(axis=1)
    is_recent_cell = (
        portfolio.calendar.window_edges[traffic.period] <= oldest_age[subs.campaign, None]
    )
    then = np.where(np.isnan(traffic.bid), subs.anchor_bid[:, None], traffic.bid)
    moved = np.nan_to_num(ratio(subs.current_bid[:, None], then, 1), nan=1)
    cost = traffic.cost * is_recent_cell
    cost_now = cost * moved**TUNING.cost_elasticity * subs.is_spending[:, None]
    change = ratio(portfolio.total(cost_now.sum(axis=1)), portfolio.total(cost.sum(axis=1)), 1)

    variance += TUNING.ordinary_cost_sd**2 + (change - 1) ** 2
    is_known = (days >= TUNING.min_billed_days) & (mean > 0)
    weekday = model.demand_forecast.week[:, portfolio.calendar.as_of.weekday()]
    return mean * change * weekday, np.where(is_known, np.sqrt(variance), np.inf)
