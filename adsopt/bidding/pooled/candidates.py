"""Tonight's options with what each should bring, and the outlook of any pick among them."""

from dataclasses import dataclass

import numpy as np

from adsopt.bidding.bounds import BidBounds
from adsopt.domain.columns import Columns, Floats, Ints, ratio
from adsopt.models.funnel.model import Curves, FunnelModel


@dataclass(frozen=True)
class CampaignForecast(Columns):
    """A row for each campaign: what a set of bids should bring, and the sd of two logs."""

    revenue: Floats
    cost: Floats
    roi_sd: Floats
    cost_sd: Floats

    @property
    def roi(self) -> Floats:
        return ratio(self.revenue, self.cost, np.nan)

    def roi_bound(self, sds: float) -> Floats:
        """So many standard deviations above the median, which lies a little under the mean."""
        return self.roi * np.exp(sds * self.roi_sd - self.roi_sd**2 / 2)

    def cost_bound(self, sds: float) -> Floats:
        return self.cost * np.exp(sds * self.cost_sd)


class CandidateBids:
    """Tables of [sub-campaign, column]. The first `options` columns may be picked.

    Three more are there to compare with: the anchor's bids, those of a week ago, and the current.
    """

    def __init__(self, model: FunnelModel, bounds: BidBounds) -> None:
        subs, options = model.portfolio.subs, bounds.options()
        anchor, week_ago = (
            np.where(
                bounds.is_free & (bid > 0),
                np.clip(bid, subs.min_bid, subs.max_bid),
                bounds.default_bid,
            )
            for bid in (subs.anchor_bid, subs.week_ago_bid)
        )
        current = np.where(subs.is_open & ~model.portfolio.has_run, 0, np.nan)
        current = np.where(np.isnan(subs.current_bid), current, subs.current_bid)
        self.model = model
        self.bids = np.c_[options, anchor, week_ago, current]
        self.options = options.shape[1]
        self.lowest, self.default, self.highest = 0, self.options // 2, self.options - 1
        self.anchor, self.week_ago, self.current = self.options + np.arange(3)
        curves = model.curves(self.bids)
        self.is_priced = model.portfolio.total(np.isnan(curves.cost[:, 0])) == 0
        spends = subs.is_spending[:, None]
        self.curves = Curves(*(np.nan_to_num(table) * spends for table in vars(curves).values()))
        self.revenue = model.portfolio.total(self.curves.revenue)  # [campaign, column]
        self.cost = model.portfolio.total(self.curves.cost)

    def picked(self, columns: Ints) -> tuple[Floats, Curves]:
        """Each sub-campaign's bid and figures in its own column."""
        rows = np.arange(len(columns))
        figures = (table[rows, columns] for table in vars(self.curves).values())
        return self.bids[rows, columns], Curves(*figures)

    def outlook(self, columns: Ints) -> CampaignForecast:
        """The error of a campaign's total, not the sum of its sub-campaigns' worst cases."""
        portfolio = self.model.portfolio
        bids, figures = self.picked(columns)
        revenue, cost = portfolio.total(figures.revenue), portfolio.total(figures.cost)
        of_revenue = ratio(figures.revenue, revenue[portfolio.subs.campaign])
        of_cost = ratio(figures.cost, cost[portfolio.subs.campaign])
        variances = self.model.variance_of_totals(
            bids[:, None], np.c_[of_revenue, 0 * of_revenue], np.c_[-of_cost, of_cost]
        )
        return CampaignForecast(revenue, cost, *np.sqrt(np.maximum(variances, 0)).T)
