"""What each allowed bid would bring, as far as a rule of thumb can tell without a curve."""

from dataclasses import dataclass

import numpy as np

from adsopt.domain.columns import Columns, Floats, Ints, ratio
from adsopt.domain.portfolio import Portfolio

# Clicks grow about in line with the bid (Alessandrelli §5.3), and so does the price of each.
CLICKS_POWER, COST_POWER = 1, 2


@dataclass(frozen=True)
class BidEstimates(Columns):
    """A day's expectations and their errors, as [sub-campaign, option]; see Room.options."""

    bids: Floats
    clicks: Floats
    clicks_sd: Floats
    cost: Floats
    cost_sd: Floats

    @property
    def resting(self) -> Ints:
        """The choice of options that moves no bid."""
        return np.full(len(self), self.bids.shape[1] // 2)

    def at(self, choice: Ints) -> "BidEstimates":
        """Only the chosen option of each row, as [sub-campaign]."""
        rows = np.arange(len(self))
        return BidEstimates(*(values[rows, choice] for values in vars(self).values()))


def rough_outlook(portfolio: Portfolio, options: Floats, days: int) -> BidEstimates:
    """The mean of the newest days, restated from the bids that then ran to the options.

    Restating lets a step count on the night it is taken, two days before reports show it.
    """
    subs, traffic = portfolio.subs, portfolio.traffic
    period = _oldest_period(portfolio, days)[subs.campaign, None]
    span = np.minimum(portfolio.calendar.window_edges[period + 1], subs.live_days[:, None])
    ages = np.arange(portfolio.calendar.window_days)
    live_days = (portfolio.days.is_usable[subs.campaign] & (ages < span)).sum(axis=1)
    counts = (traffic.period <= period) & subs.is_spending[:, None]
    row_days = traffic.days * counts
    rest = options[:, [options.shape[1] // 2]]
    then, tonight = (np.nan_to_num(ratio(bids, rest, 1), nan=1) for bids in (traffic.bid, options))

    def restated(values: Floats, power: int) -> Floats:
        level = ratio((row_days * then**power).sum(axis=1), row_days.sum(axis=1), 1)
        exposure = np.maximum(live_days, row_days.sum(axis=1)) * level
        mean = ratio((values * counts).sum(axis=1), exposure)
        return np.asarray(mean[:, None] * tonight**power * (rest != 0))

    clicks, cost = restated(traffic.clicks, CLICKS_POWER), restated(traffic.cost, COST_POWER)
    error = 1 / np.sqrt(np.maximum((traffic.clicks * counts).sum(axis=1, keepdims=True), 1))
    return BidEstimates(options, clicks, clicks * error, cost, cost * error)


def _oldest_period(portfolio: Portfolio, days: int) -> Ints:
    """By campaign, the period that completes the days; an older one if most are not sound."""
    ends = portfolio.calendar.window_edges[1:]
    sound_days = np.cumsum(portfolio.days.is_usable, axis=1)[:, ends - 1]
    is_enough = ((ends >= days) & (sound_days >= days / 2)) | (ends == ends[-1])
    return np.asarray(is_enough.argmax(axis=1))
