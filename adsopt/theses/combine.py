"""A new sub-campaign's curve, from those of its campaign's other countries (Orlando alg. 5.1)."""

import numpy as np

from adsopt.domain.columns import Floats, ratio
from adsopt.theses.daily import ColdStartCurve
from adsopt.theses.gpy_curves import Estimates

LONGEST_SCALE = 10  # times the highest bid; past it, a kernel is as good as constant


def combine(bids: Floats, clicks: Estimates, costs: Estimates) -> ColdStartCurve:
    """Average the curves of the other countries (the donors), given at these rising bids.

    Eq. 5.1b alone is the error of the donors' average. A new country also differs from that
    average as the donors do; with one donor, by as much as the curve itself.
    """
    donors, mean = len(clicks), clicks.mean.mean(axis=0)
    deviations = clicks.mean - mean if donors > 1 else clicks.mean
    spread = deviations.T @ deviations / max(donors - 1, 1)
    covariance = clicks.covariance.sum(axis=0) / donors**2 + spread
    sd = np.sqrt(np.maximum(covariance.diagonal(), 0))
    return ColdStartCurve(
        bids=bids,
        clicks=mean,
        clicks_sd=sd,
        cost=costs.mean.mean(axis=0),
        length_scale=_length_scale(bids, ratio(covariance, np.outer(sd, sd))),
        variance=float(np.mean(sd**2)),
    )


def _length_scale(bids: Floats, correlations: Floats) -> float:
    """Eq. 5.2 on the positive correlations: the RBF kernel nearest to them, by least squares."""
    first, second = np.nonzero(np.triu(correlations, 1) > 0)
    distances = (bids[first] - bids[second]) ** 2
    if not distances.any():
        return float(bids[-1] / len(bids))
    decay = -distances @ np.log(correlations[first, second]) / (distances @ distances)
    return float(max(2 * decay, (LONGEST_SCALE * bids[-1]) ** -2) ** -0.5)
