"""What to expect of each sub-campaign tonight, at any bid, and how sure that is."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from adsopt.domain.columns import Columns, Flags, Floats, ratio
from adsopt.domain.portfolio import Portfolio
from adsopt.models.funnel.clicks import USUAL_CLICK_RATE, auction_blocks
from adsopt.models.funnel.demand import USUAL_DEMAND
from adsopt.models.funnel.market import MarketPrior
from adsopt.models.funnel.scales import Scales
from adsopt.models.funnel.stages import Funnel
from adsopt.models.funnel.tonight import STEADY_DAYS, forecast_tonight
from adsopt.models.funnel.value import USUAL_BOOKING_RATE, USUAL_WORTH_IN_CLICKS
from adsopt.models.hierarchy.layout import Groups
from adsopt.models.hierarchy.posterior import Posterior, condition
from adsopt.models.hierarchy.stage import Stage, predict, stack

TRIAL_DAYS = 3  # a tried bid stands at least until its first report is in
TRIAL_SCATTER = 0.05  # the sd of its log win share that no amount of traffic removes


@dataclass(frozen=True)
class Curves(Columns):
    """Expected tonight, as [sub-campaign, option]. Money is NaN where no price is known."""

    clicks: Floats
    cost: Floats
    revenue: Floats


class FunnelModel:
    """A hotel's beliefs depend on the prior and on its own rows, and on nothing else.

    Errors are on a log scale. A *figure* is any function of the sub-campaigns' revenues and costs;
    `on_revenue` and `on_cost` say how its log moves with each of their logs.
    """

    def __init__(self, portfolio: Portfolio, prior: MarketPrior) -> None:
        groups = Groups.of(portfolio)

        def fit(name: str, stage: Stage) -> Posterior:
            return condition(stage, groups, prior.stages.get(name) or stage.first_guess())

        self.portfolio, self.scales = portfolio, Scales.of(portfolio, prior.scales)
        self.funnel = Funnel(portfolio, self.scales, fit)
        self.tonight = forecast_tonight(portfolio, self.funnel.series(), prior.rhythm)

    @cached_property
    def demand(self) -> Floats:
        """Eligible impressions: the hierarchy shares out what the daily forecast totals."""
        weekly = USUAL_DEMAND * self.funnel.level("demand")
        total = self.portfolio.total(weekly * self._is_in_total)
        factor = ratio(self.tonight.demand, total, np.nan)
        weekday = self.tonight.week[:, self.portfolio.calendar.as_of.weekday()]
        return weekly * np.where(np.isnan(factor), weekday, factor)[self.portfolio.subs.campaign]

    @cached_property
    def booking_rate(self) -> Floats:
        return USUAL_BOOKING_RATE * self.funnel.level("booking rate")

    @cached_property
    def booking_worth(self) -> Floats:
        """A level is a posterior's mode: near the mean for counts, but under it for amounts."""
        stage = self.funnel.stages["booking worth"]
        level = np.broadcast_to(np.eye(stage.weights.shape[1])[:1], stage.weights[:, None].shape)
        skew = np.exp(stage.variance(level)[:, 0] / 2)
        usual = USUAL_WORTH_IN_CLICKS * self.scales.click_cost
        return usual * self.funnel.level("booking worth") * skew

    @property
    def value_per_click(self) -> Floats:
        return self.booking_rate * self.booking_worth

    def curves(self, bids: Floats) -> Curves:
        """At [sub-campaign, option] bids. NaN stands for the present bid, and 0 gets nothing."""
        asked = np.c_[self.scales.present_bid, self._or_present(bids)]
        share, _, auction = self._features(asked)
        click_rate, price = (
            np.exp(predict(auction, self.funnel.stages[name].weights[:, : auction.shape[-1]]))
            for name in ("click rate", "price")
        )
        clicks = _never_falling(asked, self.demand[:, None] * share * USUAL_CLICK_RATE * click_rate)
        price = _never_falling(asked, self.scales.price_per_bid[:, None] * asked * price)
        clicks = clicks[:, 1:] * (bids != 0)
        return Curves(clicks, clicks * price[:, 1:], clicks * self.value_per_click[:, None])

    def variance_of_totals(self, bids: Floats, on_revenue: Floats, on_cost: Floats) -> Floats:
        """[campaign, figure], at one bid each. The other arguments are [sub-campaign, figure]."""
        portfolio = self.portfolio
        on_total = portfolio.total(on_revenue + on_cost)
        # The daily forecast answers for total demand, and the hierarchy for its split.
        has_forecast = ~np.isnan(self.tonight.demand)[portfolio.subs.campaign]
        counted = self.demand * self._is_in_total * has_forecast
        of_total = ratio(counted, portfolio.total(counted)[portfolio.subs.campaign])
        variance = on_total**2 * self.tonight.variance[:, None]
        for name, loadings in self._loadings(bids, on_revenue, on_cost, on_revenue + on_cost):
            if name == "demand":
                loadings[..., 0] -= of_total[:, None] * on_total[portfolio.subs.campaign]
            variance += self.funnel.stages[name].variance_of_totals(loadings)
        return variance

    def variance(
        self, bids: Floats, *, on_clicks: float = 0, on_price: float = 0, on_value: float = 0
    ) -> Floats:
        """[sub-campaign, option], of one sub-campaign's log clicks, price or value, or their sum.

        Cost is clicks and price, revenue is clicks and value, and ROI is value less price.
        """
        ones = np.ones(bids.shape)
        value, price, clicks = on_value * ones, on_price * ones, on_clicks * ones
        variance = clicks**2 * self.tonight.variance[self.portfolio.subs.campaign, None]
        for name, loadings in self._loadings(bids, value, price, clicks):
            if loadings.any():
                variance += self.funnel.stages[name].variance(loadings)
        return np.asarray(variance)

    def lessons(self, bids: Floats) -> Floats:
        """How far a few days at each bid would move the belief about its log win share."""
        share, logit, _ = self._features(np.c_[self.scales.present_bid, self._or_present(bids)])
        on_share = (1 - share)[..., None] * logit
        doubt = self.funnel.stages["win share"].variance(on_share[:, 1:] - on_share[:, :1])
        noise = ratio(np.ones(1), TRIAL_DAYS * self.demand[:, None] * share[:, 1:], np.inf)
        return np.asarray(doubt / np.sqrt(doubt + noise + TRIAL_SCATTER**2))

    def _loadings(
        self, bids: Floats, on_value: Floats, on_price: Floats, on_clicks: Floats
    ) -> Iterator[tuple[str, Floats]]:
        """For each stage, how a figure moves with each of its weights."""
        share, logit, auction = self._features(self._or_present(bids))
        on_share = (1 - share)[..., None] * logit - self._share_in_demand[:, None]
        for name, weight, features in (
            ("win share", on_clicks, on_share),
            ("demand", on_clicks, np.ones(1)),
            ("click rate", on_clicks, auction),
            ("price", on_price, auction),
            ("booking rate", on_value, np.ones(1)),
            ("booking worth", on_value, np.ones(1)),
        ):
            loadings = np.zeros((*weight.shape, self.funnel.stages[name].weights.shape[1]))
            loadings[..., : features.shape[-1]] = weight[..., None] * features
            yield name, loadings

    def _or_present(self, bids: Floats) -> Floats:
        return np.where(bids > 0, bids, self.scales.present_bid[:, None])

    def _features(self, bids: Floats) -> tuple[Floats, Floats, Floats]:
        """The win share, the features of its logit, and those of the click rate and the price."""
        share, logit = self.funnel.win_share.tonight(bids, self.funnel.stages["win share"].weights)
        return share, logit, stack(auction_blocks(self.scales, bids, share), bids.shape)

    @cached_property
    def _is_in_total(self) -> Flags:
        return self.portfolio.subs.live_days >= STEADY_DAYS

    @cached_property
    def _share_in_demand(self) -> Floats:
        """Where demand was inferred from the share, an error in one is undone by the other."""
        win_share = self.funnel.win_share
        weight = win_share.days * 0.5**self.portfolio.traffic.period
        weight = ratio(
            weight * win_share.lacks_eligible_impressions, weight.sum(axis=1, keepdims=True)
        )
        return ((weight * (1 - self.funnel.cell_share))[:, None] @ win_share.cell_features)[:, 0]


def _never_falling(bids: Floats, values: Floats) -> Floats:
    """Flatten any dip, working outward from column 0, the bid about which most is known."""
    order = np.argsort(bids, axis=1, kind="stable")
    is_above = np.take_along_axis(bids >= bids[:, :1], order, axis=1)
    ordered, start = np.take_along_axis(values, order, axis=1), values[:, :1]
    rising = np.maximum.accumulate(np.where(is_above, ordered, start), axis=1)
    falling = np.minimum.accumulate(np.where(is_above, start, ordered)[:, ::-1], axis=1)[:, ::-1]
    flattened = np.where(is_above, rising, falling)
    return np.take_along_axis(flattened, np.argsort(order, axis=1), axis=1)
