"""Curves to draw: each sub-campaign's clicks and cost by bid, and each campaign's revenue."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from adsopt.bidding.bounds import BidBounds
from adsopt.bidding.pooled.candidates import CandidateBids
from adsopt.bidding.pooled.decision import Decision
from adsopt.domain.columns import Columns, Floats
from adsopt.knapsack.hull import Frontier
from adsopt.models.funnel.model import FunnelModel
from adsopt.report.evidence import days_observed, half_width

CURVE_POINTS = 9
CURVE_SPAN = 1.7  # a curve runs at least this factor each way from the bid
OBSERVED_WIDTH = 0.12  # in log bid: nearer bids are drawn as one observation
FAR_BIDS = np.geomspace(1 / 2.5, 2.5, 10)  # multiples of the bid, to try without the step limit
FRONTIER_POINTS = 12


@dataclass(frozen=True)
class BidCurve(Columns):
    """Expected tonight, at bids evenly spaced in logs. A 90% band is value x exp(±margin)."""

    bid: Floats
    clicks: Floats
    clicks_margin: Floats
    cost: Floats
    cost_margin: Floats


@dataclass(frozen=True)
class Observed(Columns):
    """The window's mean day, at each bid that was tried."""

    bid: Floats
    days: Floats
    clicks: Floats
    cost: Floats


@dataclass(frozen=True)
class BidOptions(Columns):
    """The bids among which tonight's was chosen."""

    bid: Floats
    clicks: Floats
    cost: Floats
    revenue: Floats


@dataclass(frozen=True)
class RevenueBySpend(Columns):
    """The most revenue that a campaign can expect for each spend."""

    cost: Floats
    revenue: Floats


@dataclass(frozen=True, slots=True)
class TableRows:
    """One sub-campaign's rows of a table. One table pickles much faster than many small ones."""

    table: Columns
    rows: int | slice

    def take(self) -> Columns:
        return type(self.table)(*(column[self.rows] for column in vars(self.table).values()))


def bid_curves(model: FunnelModel, suggested: Floats) -> list[TableRows]:
    present = model.scales.present_bid
    shown = np.c_[present / CURVE_SPAN, present * CURVE_SPAN, suggested]
    shown = np.c_[shown, model.portfolio.traffic.bid]
    shown = np.where(shown > 0, shown, np.nan)
    ends = np.fmin.reduce(shown, axis=1), np.fmax.reduce(shown, axis=1)
    bids = np.geomspace(*ends, CURVE_POINTS, axis=1)
    curves = model.curves(bids)
    clicks_margin = half_width(model.variance(bids, on_clicks=1))
    cost_margin = half_width(model.variance(bids, on_clicks=1, on_price=1))
    return _by_row(BidCurve(bids, curves.clicks, clicks_margin, curves.cost, cost_margin))


def observations(model: FunnelModel) -> list[TableRows]:
    traffic, days = model.portfolio.traffic, days_observed(model)
    known = (days > 0) & (traffic.bid > 0)
    tables = (traffic.bid * days, days, traffic.clicks, traffic.cost)
    cells = Observed(*(table[known] for table in tables)).frame()
    level = np.round(np.log(traffic.bid[known]) / OBSERVED_WIDTH)
    sums = cells.groupby([np.nonzero(known)[0], level]).sum()
    means = Observed.from_frame(sums.div(sums.days, axis=0).assign(days=sums.days))
    starts = np.searchsorted(sums.index.get_level_values(0), np.arange(len(days) + 1))
    return [TableRows(means, slice(*ends)) for ends in pairwise(starts.tolist())]


def options(candidates: CandidateBids) -> list[TableRows]:
    bids = candidates.bids[:, : candidates.options]
    return _by_row(BidOptions(bids, **vars(candidates.option_curves)))


def _by_row(table: Columns) -> list[TableRows]:
    return [TableRows(table, row) for row in range(len(table))]


def frontiers(decision: Decision, bounds: BidBounds) -> pd.DataFrame:
    """By campaign: revenue by spend with and without the step limit, and the best plan without."""
    candidates, portfolio = decision.candidates, decision.candidates.portfolio
    subs, default = portfolio.subs, bounds.default_bid[:, None]
    allowed = np.clip(default * FAR_BIDS, subs.min_bid[:, None], subs.max_bid[:, None])
    far_bids = np.where(bounds.is_free[:, None], allowed, default)
    bids = np.sort(np.c_[far_bids, candidates.bids[:, : candidates.options]], axis=1)
    curves = candidates.summable(candidates.model.curves(bids))
    stepless = candidates.frontier(curves)
    chosen = (
        np.arange(len(subs)),
        stepless.best_choice(decision.limits.roi, decision.limits.cost)[0],
    )
    priced = np.where(candidates.is_priced, 1, np.nan)
    return pd.DataFrame(
        {
            "near_frontier": _revenue_by_spend(candidates.frontier(candidates.option_curves)),
            "far_frontier": _revenue_by_spend(stepless),
            "stepless_cost": portfolio.total(curves.cost[chosen]) * priced,
            "stepless_revenue": portfolio.total(curves.revenue[chosen]) * priced,
        }
    )


def _revenue_by_spend(frontier: Frontier) -> "pd.Series[Any]":
    """A curve for each campaign. Its points are closest at low spend, where it bends the most."""
    curves = []
    for revenue, cost in zip(*frontier.path(), strict=True):
        budgets = cost[0] + (cost[-1] - cost[0]) * np.linspace(0, 1, FRONTIER_POINTS) ** 2
        affordable = cost <= budgets[:, None] * (1 + 1e-9)
        best = np.where(affordable, revenue, -np.inf).argmax(axis=1)
        curves.append(RevenueBySpend(cost[best], revenue[best]))
    return pd.Series(np.fromiter(curves, object))
