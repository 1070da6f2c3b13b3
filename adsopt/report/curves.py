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
CURVE_REACH = 1.7  # a curve runs at least this factor each way from the bid
OBSERVED_WIDTH = 0.12  # in log bid: nearer bids are drawn as one observation
FAR_BIDS = np.geomspace(1 / 2.5, 2.5, 10)  # multiples of the bid, for a frontier without steps
FRONTIER_POINTS = 12


@dataclass(frozen=True)
class BidCurve(Columns):
    """Expected tonight, at bids evenly spaced in logs. A 90% band is value x exp(±doubt)."""

    bid: Floats
    clicks: Floats
    clicks_doubt: Floats
    cost: Floats
    cost_doubt: Floats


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
class Reach(Columns):
    """The most revenue that a campaign can expect for each spend."""

    cost: Floats
    revenue: Floats


@dataclass(frozen=True, slots=True)
class Part:
    """One sub-campaign's share of a batch's table. Cut up, it would be slow to leave a worker."""

    table: Columns
    rows: int | slice

    def take(self) -> Columns:
        return type(self.table)(*(column[self.rows] for column in vars(self.table).values()))


def bid_curves(model: FunnelModel, suggested: Floats) -> list[Part]:
    present = model.scales.present_bid
    shown = np.c_[present / CURVE_REACH, present * CURVE_REACH, suggested]
    shown = np.c_[shown, model.portfolio.traffic.bid]
    shown = np.where(shown > 0, shown, np.nan)
    ends = np.fmin.reduce(shown, axis=1), np.fmax.reduce(shown, axis=1)
    bids = np.geomspace(*ends, CURVE_POINTS, axis=1)
    curves = model.curves(bids)
    clicks_doubt = half_width(model.variance(bids, on_clicks=1))
    cost_doubt = half_width(model.variance(bids, on_clicks=1, on_price=1))
    return _by_row(BidCurve(bids, curves.clicks, clicks_doubt, curves.cost, cost_doubt))


def observations(model: FunnelModel) -> list[Part]:
    traffic, days = model.portfolio.traffic, days_observed(model)
    known = (days > 0) & (traffic.bid > 0)
    tables = {"bid": traffic.bid * days, "days": days, "clicks": traffic.clicks}
    cells = pd.DataFrame({name: t[known] for name, t in (tables | {"cost": traffic.cost}).items()})
    level = np.round(np.log(traffic.bid[known]) / OBSERVED_WIDTH)
    sums = cells.groupby([np.nonzero(known)[0], level]).sum()
    means = Observed.from_frame(sums.div(sums.days, axis=0).assign(days=sums.days))
    starts = np.searchsorted(sums.index.get_level_values(0), np.arange(len(days) + 1))
    return [Part(means, slice(*ends)) for ends in pairwise(starts.tolist())]


def options(decision: Decision) -> list[Part]:
    candidates = decision.candidates
    tables = (
        candidates.bids,
        candidates.curves.clicks,
        candidates.curves.cost,
        candidates.curves.revenue,
    )
    return _by_row(BidOptions(*(table[:, : candidates.options] for table in tables)))


def _by_row(table: Columns) -> list[Part]:
    return [Part(table, row) for row in range(len(table))]


def reaches(decision: Decision, bounds: BidBounds) -> pd.DataFrame:
    """By campaign: its Reach within tonight's steps and without them, and its best plan without."""
    candidates, limits = decision.candidates, decision.limits
    portfolio, subs = candidates.model.portfolio, candidates.model.portfolio.subs
    tonight = np.s_[:, : candidates.options]
    near = Frontier(
        candidates.curves.revenue[tonight], candidates.curves.cost[tonight], subs.campaign
    )
    far = _stepless_frontier(candidates, bounds)
    picks = np.arange(len(subs)), far.most_revenue(limits.roi, limits.cost)[0]
    return pd.DataFrame(
        {
            "near_reach": _traced(near),
            "far_reach": _traced(far),
            "stepless_cost": np.where(
                candidates.is_priced, portfolio.total(far.cost[picks]), np.nan
            ),
            "stepless_revenue": np.where(
                candidates.is_priced, portfolio.total(far.revenue[picks]), np.nan
            ),
        }
    )


def _traced(frontier: Frontier) -> "pd.Series[Any]":
    """Each campaign's Reach, at budgets that lie closer where the curve bends the most."""
    reaches = []
    for revenue, cost in zip(*frontier.path(), strict=True):
        budgets = cost[0] + (cost[-1] - cost[0]) * np.linspace(0, 1, FRONTIER_POINTS) ** 2
        affordable = cost <= budgets[:, None] * (1 + 1e-9)
        best = np.where(affordable, revenue, -np.inf).argmax(axis=1)
        reaches.append(Reach(cost[best], revenue[best]))
    return pd.Series(np.fromiter(reaches, object))


def _stepless_frontier(candidates: CandidateBids, bounds: BidBounds) -> Frontier:
    """Tonight's options, and bids far beyond them that keep the limits."""
    subs, rest = candidates.model.portfolio.subs, bounds.default_bid[:, None]
    allowed = np.clip(rest * FAR_BIDS, subs.min_bid[:, None], subs.max_bid[:, None])
    bids = np.c_[
        np.where(bounds.is_free[:, None], allowed, rest), candidates.bids[:, : candidates.options]
    ]
    curves, spends = candidates.model.curves(np.sort(bids, axis=1)), subs.is_spending[:, None]
    revenue, cost = np.nan_to_num(curves.revenue) * spends, np.nan_to_num(curves.cost) * spends
    return Frontier(revenue, cost, subs.campaign)
