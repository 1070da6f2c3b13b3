"""What each allowed bid would bring, and a rule of thumb for it where there is no curve."""

from dataclasses import dataclass

import numpy as np

from adsopt.domain.columns import Columns, Floats, Ints, ratio
from adsopt.domain.portfolio import Portfolio

# Clicks grow about in line with the bid (Alessandrelli §5.3), and so does the price of each.
CLICKS_POWER, COST_POWER = 1, 2


@dataclass(frozen=True)
class BidEstimates(Columns):
    """A day's means and standard errors, as [sub-campaign, option]; see BidBounds.options."""

    bids: Floats
    clicks: Floats
    clicks_sd: Floats
    cost: Floats
    cost_sd: Floats

    @property
    def default_options(self) -> Ints:
        """The choice of options that moves no bid."""
        return np.full(len(self), self.bids.shape[1] // 2)

    @property
    def at_default(self) -> "BidEstimates":
        return self.at(self.default_options)

    def at(self, choice: Ints) -> "BidEstimates":
        """Only the chosen option of each row, as [sub-campaign]."""
        rows = np.arange(len(self))
        return BidEstimates(*(values[rows, choice] for values in vars(self).values()))


def rough_estimates(portfolio: Portfolio, options: Floats, days: int) -> BidEstimates:
    """The mean of the newest days, rescaled from the bids of those days to each option.

    Rescaling lets a change of bid count at once, although reports show it only two days later.
    """
    subs, traffic = portfolio.subs, portfolio.traffic
    period = _oldest_period(portfolio, days)[subs.campaign, None]
    span = np.minimum(portfolio.calendar.window_edges[period + 1], subs.live_days[:, None])
    ages = np.arange(portfolio.calendar.window_days)
    live_days = (portfolio.days.is_usable[subs.campaign] & (ages < span)).sum(axis=1)
    is_used = (traffic.period <= period) & subs.is_spending[:, None]
    row_days = traffic.days * is_used
    default = options[:, [options.shape[1] // 2]]
    then = np.nan_to_num(ratio(traffic.bid, default, 1), nan=1)
    tonight = np.nan_to_num(ratio(options, default, 1), nan=1)

    def rescaled(values: Floats, power: int) -> Floats:
        level = ratio((row_days * then**power).sum(axis=1), row_days.sum(axis=1), 1)
        exposure = np.maximum(live_days, row_days.sum(axis=1)) * level
        mean = ratio((values * is_used).sum(axis=1), exposure)
        return np.asarray(mean[:, None] * tonight**power * (default != 0))

    clicks, cost = rescaled(traffic.clicks, CLICKS_POWER), rescaled(traffic.cost, COST_POWER)
    error = 1 / np.sqrt(np.maximum((traffic.clicks * is_used).sum(axis=1, keepdims=True), 1))
    return BidEstimates(options, clicks, clicks * error, cost, cost * error)


def _oldest_period(portfolio: Portfolio, days: int) -> Ints:
    """By campaign, the period that reaches `days` back; an older one if most are unusable."""
    ends = portfolio.calendar.window_edges[1:]
    usable_days = np.cumsum(portfolio.days.is_usable, axis=1)[:, ends - 1]
    is_enough = ((ends >= days) & (usable_days >= days / 2)) | (ends == ends[-1])
    return np.asarray(is_enough.argmax(axis=1))
