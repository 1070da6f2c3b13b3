"""Win share: impressions over eligible impressions, S-shaped in log bid.

Where eligible impressions are missing, demand is one more unknown. The campaign's other
sub-campaigns then control for the season, and the market says where on the S it probably sits.
"""

from functools import cached_property

import numpy as np

from adsopt.domain.columns import Floats, ratio
from adsopt.domain.portfolio import Portfolio
from adsopt.models.funnel.exposure import cell_days
from adsopt.models.funnel.parts import ONE, drift_features, drift_term, level_terms
from adsopt.models.funnel.scales import Scales
from adsopt.models.hierarchy.stage import OWN, Evidence, Stage, Term, predict, stack, widths

USUAL_SLOPE = 1.5  # logits for each unit of log bid, until the market shows its own
BENDS = np.array([-1.5, 0.0, 1.5])  # the logits at which the market's curve may bend
# The stretches of log bid around the present bid in which a curve may have steps of its own.
STRETCHES = np.array([-0.7, -0.35, -0.17, -0.07, 0, 0.07, 0.17, 0.35, 0.7])

TERMS = (
    *level_terms(hotel=0.7, country=0.3, device=0.3, own=0.25),
    Term("standing", "hotel", 0.05, {"market": 0.5}, is_learned=False),
    Term("slope", "campaign", 0.25, {"market": 0.7, "metasearch": 0.2}),
    Term("slope", OWN, 0.4),
    Term("bends", "hotel", 0.05, {"market": 0.25}, is_learned=False),
    Term("steps", OWN, 0.3),
    drift_term(0.15),
    Term("demand", OWN, 3.0, is_learned=False),
    drift_term(0.3, "season"),
)


class WinShare:
    def __init__(self, portfolio: Portfolio, scales: Scales) -> None:
        traffic, calendar = portfolio.traffic, portfolio.calendar
        self.scales, self.impressions = scales, traffic.impressions
        self.has_bid = ~np.isnan(traffic.bid)
        self.cell_bids = np.where(self.has_bid, traffic.bid, scales.present_bid[:, None])
        self.eligible = np.nan_to_num(traffic.eligible_impressions)
        self.lacks_eligible_impressions = (self.eligible == 0) & (traffic.days > 0)
        self.days = np.where(self.lacks_eligible_impressions, cell_days(portfolio), traffic.days)
        self.drift = drift_features(calendar.window_edges, calendar.delay_days)[traffic.period]

    def stage(self) -> Stage:
        blocks = widths(self._blocks(self.cell_bids[:, :1]))
        return Stage(TERMS, {"scatter": 0.08, "demand scatter": 0.3}, blocks, self._linearise)

    def tonight(self, bids: Floats, weights: Floats) -> tuple[Floats, Floats]:
        """The share at [sub-campaign, option] bids, and the features of its logit."""
        features = stack(self._blocks(bids), bids.shape)
        return _logistic(self._offset(bids) + predict(features, weights)), features

    def in_cells(self, weights: Floats) -> Floats:
        return _logistic(self._offset(self.cell_bids) + predict(self.cell_features, weights))

    def rough_shares(self) -> tuple[Floats, Floats]:
        """In each cell and at the present bid, from no more than the sub-campaign's own totals."""
        cells, present = (
            _logistic(self._offset(bids) + self._rough_level[:, None])
            for bids in (self.cell_bids, self.scales.present_bid[:, None])
        )
        return cells, present[:, 0]

    @cached_property
    def cell_features(self) -> Floats:
        return stack(self._blocks(self.cell_bids) | {"drift": self.drift}, self.cell_bids.shape)

    def _offset(self, bids: Floats) -> Floats:
        return USUAL_SLOPE * np.log(bids / self.scales.usual_bid[:, None])

    @cached_property
    def _rough_level(self) -> Floats:
        """About how many logits each sub-campaign lies above the offset."""
        eligible = self.eligible * self.has_bid
        won, tried = (self.impressions * (eligible > 0)).sum(axis=1), eligible.sum(axis=1)
        offset = ratio((eligible * self._offset(self.cell_bids)).sum(axis=1), tried)
        return np.asarray(np.log((won + 2) / (tried - won + 2)) - offset * tried / (tried + 4))

    def _blocks(self, bids: Floats) -> dict[str, Floats]:
        """The features of the logit.

        People bid more where clicks are dear, so `standing`, their choice, is kept apart from
        `slope`, the answer to a change.
        """
        scales, no_drift = self.scales, np.zeros(self.drift.shape[-1])
        anchor = scales.anchor[:, None]
        return {
            "level": ONE,
            "standing": np.log(anchor / scales.usual_bid[:, None])[..., None],
            "slope": np.log(bids / anchor)[..., None],
            "bends": self._bends(bids) - self._bends(anchor),
            "steps": self._steps(bids) - self._steps(anchor),
            "drift": no_drift,
        } | {name: np.zeros(block.shape[-1]) for name, block in self._demand_blocks.items()}

    @cached_property
    def _demand_blocks(self) -> dict[str, Floats]:
        """They come last, and are left empty where no cell is blind."""
        width = None if self.lacks_eligible_impressions.any() else 0
        return {"demand": ONE[:width], "season": self.drift[..., :width]}

    def _bends(self, bids: Floats) -> Floats:
        beyond = (self._offset(bids) + self._rough_level[:, None])[..., None] - BENDS
        return np.asarray(np.where(BENDS < 0, np.minimum(beyond, 0), np.maximum(beyond, 0)))

    def _steps(self, bids: Floats) -> Floats:
        distance = np.log(bids / self.scales.present_bid[:, None])[..., None]
        within = np.clip(distance, STRETCHES[:-1], STRETCHES[1:])
        return np.asarray(within / np.sqrt(np.diff(STRETCHES)))

    def _linearise(self, weights: Floats | None) -> Evidence:
        """Log impressions = log share + log eligible, the last being estimated in blind cells."""
        if weights is None:
            weights = np.zeros(self.cell_features.shape[::2])
            weights[:, 0] = self._rough_level
        share, blind = self.in_cells(weights), self.lacks_eligible_impressions & (self.days > 0)
        features = self.cell_features * (1 - share)[..., None]
        demand = stack(self._demand_blocks, share.shape)
        first = features.shape[-1] - demand.shape[-1]
        features[..., first:] = blind[..., None] * demand
        season = np.exp(np.clip(predict(demand, weights[:, first:]), -9, 9))
        eligible = np.where(blind, self.days * self._rough_demand[:, None] * season, self.eligible)
        expected = eligible * share * self.has_bid
        surplus = np.minimum(ratio(self.impressions, expected, 1) - 1, 2 + ratio(ONE * 3, expected))
        binomial = 1.02 - share  # a little over 1 - share, so that a full share is not certain
        return Evidence(
            features=features,
            response=predict(features, weights) + surplus,
            sampling_variance=ratio(np.where(blind, 1, binomial), expected, np.inf),
            scatter={"scatter": ratio(ONE, self.days), "demand scatter": ratio(blind, self.days)},
        )

    @cached_property
    def _rough_demand(self) -> Floats:
        share, _ = self.rough_shares()
        seen = self.lacks_eligible_impressions & (self.days > 0)
        won = (self.impressions * seen).sum(axis=1)
        return ratio(won + 0.5, (self.days * share * seen).sum(axis=1))


def _logistic(logit: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-np.clip(logit, -20, 20))))
