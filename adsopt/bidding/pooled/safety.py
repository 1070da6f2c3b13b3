"""The safety rule: the ROI that each campaign must keep tonight, and the most that it may spend."""

from collections.abc import Callable
from dataclasses import dataclass
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from adsopt.bidding.pooled.candidates import CampaignForecast, CandidateBids
from adsopt.domain.columns import Columns, Flags, Floats, Ints, Texts, ratio
from adsopt.domain.pacing import Budgets
from adsopt.knapsack.hull import Frontier
from adsopt.settings import BiddingSettings

MARGIN = 0.01  # over the anchor's ROI: the errors of picking the best-looking bids all point up
OVERSHOOT = 0.3  # of the gap by which the anchor surely misses the floor, recovery aims above it
NEAR = 0.02  # closer than this to a limit counts as at it
USUAL_HEADROOM, HEADROOM_SD = 1.5, 0.5  # how far above its floor an ROI is unremarkable
STARVATION = 0.1  # recovery keeps this share of the anchor's revenue, so that data keeps coming


@dataclass(frozen=True)
class Limits(Columns):
    """A row for each campaign, in expected values: the margins for doubt are already in them."""

    roi: Floats
    roi_source: Texts  # "proof", "anchor", "floor", "data" or "goal"
    cost: Floats
    cost_source: Texts  # "budget", "week" or "anchor"

    def kept_by(self, outlook: CampaignForecast) -> Flags:
        return (outlook.revenue >= self.roi * outlook.cost) & (outlook.cost <= self.cost)


class SafetyRule:
    def __init__(
        self,
        candidates: CandidateBids,
        frontier: Frontier,
        budgets: Budgets,
        settings: BiddingSettings,
    ) -> None:
        campaigns = candidates.model.portfolio.campaigns
        self.sds = NormalDist().inv_cdf(settings.confidence)
        self.floor, self.budget = campaigns.min_roi, budgets.tonight
        revenue, cost = (
            candidates.revenue[:, candidates.anchor],
            candidates.cost[:, candidates.anchor],
        )
        self.anchor_roi = ratio(revenue, cost)
        least = STARVATION * revenue
        can_starve = candidates.revenue[:, candidates.lowest] < least
        self.starving_roi = np.where(can_starve, frontier.highest_roi(least), np.inf)
        best = frontier.highest_roi(settings.kept_revenue * revenue)
        self.goal_roi = np.where(campaigns.goal == "roi", best, 0)
        # A jump that people made themselves is not adsopt's to undo.
        self.week_cap = np.maximum(
            settings.weekly_growth * candidates.cost[:, candidates.week_ago],
            candidates.cost[:, candidates.default],
        )
        self.anchor_cap = settings.unproved_growth * cost

    def limits(self, outlook: CampaignForecast) -> Limits:
        """For bids about as uncertain as those of this outlook.

        The ROI must beat both the anchor's and the floor, but need never pass the one that
        proves the floor, nor the one that would starve the campaign of data.
        """
        proof = self.floor * np.exp(self.sds * outlook.roi_sd + outlook.roi_sd**2 / 2)
        proof *= self._luck(outlook)
        sure_gap = ratio(self.floor, self.anchor_roi * np.exp(2 * outlook.roi_sd), 1)
        climb = self.floor * np.maximum(1, sure_gap) ** OVERSHOOT * (1 + MARGIN)
        roi = _most(anchor=self.anchor_roi * (1 + MARGIN), floor=climb)
        is_proved = proof <= roi.value
        roi = _least(roi, proof=proof, data=self.starving_roi)
        roi = _most(roi, goal=self.goal_roi)
        cost = _least(
            budget=self.budget * np.exp(-self.sds * outlook.cost_sd),
            week=self.week_cap,
            anchor=np.where(is_proved, np.inf, self.anchor_cap),
        )
        return Limits(*roi, *cost)

    def _luck(self, outlook: CampaignForecast) -> Floats:
        """People set a floor near what a campaign earns: thin evidence of far more is partly luck.

        This only ever adds caution: no forecast depends on the floor.
        """
        surplus = np.maximum(1, ratio(self.anchor_roi, self.floor * USUAL_HEADROOM, 1))
        return np.asarray(surplus ** (outlook.roi_sd**2 / (outlook.roi_sd**2 + HEADROOM_SD**2)))

    def statuses(self, before: CampaignForecast, after: CampaignForecast) -> Texts:
        is_missed = before.revenue < self.floor * before.cost * (1 - NEAR)
        is_shown = (after.roi_bound(-self.sds) >= self.floor) | (after.cost == 0)
        return np.select([is_missed, is_shown], ["recover", "grow"], "rebalance").astype(object)


class _Bound(NamedTuple):
    """For each campaign, the candidate that won, and its name."""

    value: Floats
    source: Texts


def _least(*earlier: _Bound, **named: Floats) -> _Bound:
    return _extreme(np.argmin, earlier, named)


def _most(*earlier: _Bound, **named: Floats) -> _Bound:
    return _extreme(np.argmax, earlier, named)


def _extreme(
    which: Callable[..., Ints], earlier: tuple[_Bound, ...], named: dict[str, Floats]
) -> _Bound:
    new = (_Bound(value, np.full(len(value), name, object)) for name, value in named.items())
    values, names = map(np.array, zip(*earlier, *new, strict=True))
    winner = which(values, axis=0), np.arange(values.shape[1])
    return _Bound(values[winner], names[winner])
