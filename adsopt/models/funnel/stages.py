"""Fit the funnel's stages in turn: those after the win share depend on it."""

from collections.abc import Callable, Iterable

import numpy as np

from adsopt.domain.columns import Floats, ratio
from adsopt.domain.portfolio import Portfolio
from adsopt.models.funnel.clicks import auction_blocks, click_rate_stage, price_stage
from adsopt.models.funnel.demand import demand_stage
from adsopt.models.funnel.exposure import by_period
from adsopt.models.funnel.scales import Scales
from adsopt.models.funnel.tonight import DailyDemand
from adsopt.models.funnel.value import VALUE_STAGES
from adsopt.models.funnel.win_share import WinShare
from adsopt.models.hierarchy.posterior import Posterior
from adsopt.models.hierarchy.stage import Stage

Fit = Callable[[str, Stage], Posterior]


class Funnel:
    def __init__(
        self, portfolio: Portfolio, scales: Scales, fit: Fit, values: Iterable[str] = VALUE_STAGES
    ) -> None:
        """No other stage depends on those of a click's value, so they may be left out."""
        self.portfolio = portfolio
        self.win_share = WinShare(portfolio, scales)
        share = fit("win share", self.win_share.stage())
        self.cell_share = self.win_share.in_cells(share.weights)
        present, _ = self.win_share.tonight(scales.present_bid[:, None], share.weights)
        self.present_share = present[:, 0]
        blocks = auction_blocks(scales, self.win_share.cell_bids, self.cell_share)
        stages = {
            "click rate": click_rate_stage(portfolio, blocks),
            "price": price_stage(portfolio, scales, blocks),
            "demand": demand_stage(portfolio, self.cell_share, self.present_share),
            **{name: VALUE_STAGES[name](portfolio, scales) for name in values},
        }
        self.stages = {"win share": share} | {name: fit(name, s) for name, s in stages.items()}

    def level(self, stage: str) -> Floats:
        """Each sub-campaign's level tonight, as a multiple of the stage's usual value."""
        return np.exp(self.stages[stage].weights[:, 0])

    def series(self) -> DailyDemand:
        """Each day's win share is read off a line through the periods' and the present one."""
        portfolio, calendar = self.portfolio, self.portfolio.calendar
        won = portfolio.traffic.impressions
        eligible = won / self.cell_share
        past = ratio(*(portfolio.total(by_period(portfolio, each)) for each in (won, eligible)))
        demand = self.level("demand") * portfolio.subs.is_spending
        winnable = portfolio.total(demand * self.present_share)
        now = ratio(winnable, portfolio.total(demand), 1)[:, None]
        edges = calendar.window_edges
        ages = np.r_[1 - calendar.delay_days, (edges[:-1] + edges[1:] - 1) / 2]
        line = np.array([np.interp(np.arange(edges[-1]), ages, row) for row in np.eye(len(ages))])
        return DailyDemand.of(portfolio, np.c_[now, np.where(past > 0, past, now)] @ line)
