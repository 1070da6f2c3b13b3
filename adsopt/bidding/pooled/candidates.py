"""Tonight's candidate bids, what each should bring, and the forecast for any choice among them."""

from dataclasses import dataclass

import numpy as np

from adsopt.bidding.bounds import BidBounds
from adsopt.bidding.goals import Objective, find_objectives, worthwhile_options
from adsopt.domain.columns import Columns, Flags, Floats, Ints, ratio
from adsopt.knapsack.hull import Frontier
from adsopt.models.funnel.model import Curves, FunnelModel
from adsopt.settings import BiddingSettings


@dataclass(frozen=True)
class CampaignForecast(Columns):
    """A row for each campaign: what a set of bids should bring in a day."""

    revenue: Floats
    cost: Floats
    roi_sd: Floats  # of log ROI
    cost_sd: Floats  # of log cost

    @property
    def roi(self) -> Floats:
        return ratio(self.revenue, self.cost, np.nan)

    def roi_bound(self, sds: float) -> Floats:
        """The ROI `sds` standard deviations above its median, which is a little under its mean."""
        return self.roi * np.exp(sds * self.roi_sd - self.roi_sd**2 / 2)


class CandidateBids:
    """Tables of [sub-campaign, column]. The solver chooses among the first `options` columns.

    Three more are for comparison: the anchor (the bids that people last chose), the bids of a
    week ago, and the current ones. `lowest`, `default`, `anchor` and so on are column numbers.
    """

    def __init__(self, model: FunnelModel, bounds: BidBounds, settings: BiddingSettings) -> None:
        portfolio, subs, options = model.portfolio, model.portfolio.subs, bounds.options()

        def allowed(bid: Floats) -> Floats:
            within_limits = np.clip(bid, subs.min_bid, subs.max_bid)
            return np.where(bounds.is_free & (bid > 0), within_limits, bounds.default_bid)

        is_unstarted = np.isnan(subs.current_bid) & subs.is_open & ~portfolio.has_run
        current = np.where(is_unstarted, 0, subs.current_bid)
        self.model, self.portfolio = model, portfolio
        self.objectives = find_objectives(portfolio.campaigns, settings)
        self.bids = np.c_[options, allowed(subs.anchor_bid), allowed(subs.week_ago_bid), current]
        self.option_bids, self.options = options, options.shape[1]
        self.lowest, self.default, self.highest = 0, self.options // 2, self.options - 1
        self.anchor, self.week_ago, self.current = self.options + np.arange(3)
        curves = model.curves(self.bids)
        self.is_priced = portfolio.total(np.isnan(curves.cost[:, 0])) == 0  # by campaign
        self.curves = self.summable(curves)
        self.option_curves = Curves(*(t[:, : self.options] for t in vars(self.curves).values()))
        self.revenue = portfolio.total(self.curves.revenue)  # [campaign, column]
        self.cost = portfolio.total(self.curves.cost)
        self.worthwhile = self._worthwhile(options, self.option_curves)

    def summable(self, curves: Curves) -> Curves:
        """With 0 for an unknown figure, and for a sub-campaign that cannot spend tonight."""
        spends = self.portfolio.subs.is_spending[:, None]
        return Curves(*(np.nan_to_num(table) * spends for table in vars(curves).values()))

    def score(self, revenue: Floats, cost: Floats) -> Floats:
        """Of [sub-campaign, ...] figures, by each campaign's objective."""
        starts = np.searchsorted(self.portfolio.subs.campaign, np.arange(1, len(self.objectives)))
        revenues, costs = np.split(revenue, starts), np.split(cost, starts)
        return np.concatenate(list(map(Objective.score, self.objectives, revenues, costs)))

    def frontier(self, bids: Floats, curves: Curves, bonus: Floats | float = 0) -> Frontier:
        """A solver for the worthwhile ones of these bids. A bonus cannot make one worthwhile."""
        score = self.score(curves.revenue, curves.cost) + bonus
        campaign, worthwhile = self.portfolio.subs.campaign, self._worthwhile(bids, curves)
        return Frontier(curves.revenue, curves.cost, campaign, score, worthwhile)

    def _worthwhile(self, bids: Floats, curves: Curves) -> Ints:
        is_raise = bids > self.bids[:, [self.default]]
        return worthwhile_options(self.score(curves.revenue, curves.cost), is_raise)

    def is_at_marginal_limit(self, columns: Ints) -> Flags:
        """Whether each of these bids is the highest whose last unit of spend returns enough."""
        (bid, figures), (top, _) = self.picked(columns), self.picked(self.worthwhile[:, -1])
        return np.asarray((bid == top) & (figures.cost < self.curves.cost[:, self.highest]))

    def picked(self, columns: Ints) -> tuple[Floats, Curves]:
        """Each sub-campaign's bid and figures, from its entry in `columns`."""
        rows = np.arange(len(columns))
        figures = (table[rows, columns] for table in vars(self.curves).values())
        return self.bids[rows, columns], Curves(*figures)

    def forecast(self, columns: Ints, *, with_swing: bool = False) -> CampaignForecast:
        """The uncertainty is that of each campaign's total, in which independent errors cancel."""
        bids, figures = self.picked(columns)
        revenue, cost = self.portfolio.total(figures.revenue), self.portfolio.total(figures.cost)
        revenue_share = ratio(figures.revenue, revenue[self.portfolio.subs.campaign])
        cost_share = ratio(figures.cost, cost[self.portfolio.subs.campaign])
        # How log ROI and log cost move with each sub-campaign's log revenue, and with its log cost.
        on_revenue, on_cost = np.c_[revenue_share, 0 * cost_share], np.c_[-cost_share, cost_share]
        variances = self.model.variance_of_totals(
            bids[:, None], on_revenue, on_cost, with_swing=with_swing
        )
        return CampaignForecast(revenue, cost, *np.sqrt(np.maximum(variances, 0)).T)
