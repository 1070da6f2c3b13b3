"""A new sub-campaign's curve, from those of its campaign's other countries (Orlando alg. 5.1)."""

from collections.abc import Sequence

import numpy as np

from adsopt.domain.columns import Floats
from adsopt.domain.daily import ColdCurve
from adsopt.models.gpy_curves import Curve

LONGEST_SCALE = 10  # times the highest bid; past it, a kernel is as good as constant


def combine(bids: Floats, clicks: Sequence[Curve], costs: Sequence[Curve]) -> ColdCurve:
    """Average the donors' curves, which are given at these rising bids, with equal weights.

    Eq. 5.1b alone is the error of the donors' average. A new country also differs from that
    average as the donors do; with one donor, by as much as the curve itself.
    """
    means = np.array([curve.mean for curve in clicks])
    mean = means.mean(axis=0)
    of_average = np.sum([curve.covariance for curve in clicks], axis=0) / len(clicks) ** 2
    deviations = means - mean if len(clicks) > 1 else means
    combined = Curve(mean, of_average + deviations.T @ deviations / max(len(clicks) - 1, 1))
    return ColdCurve(
        bids=bids,
        clicks=mean,
        clicks_sd=combined.sd,
        cost=np.mean([curve.mean for curve in costs], axis=0),
        length_scale=length_scale(bids, combined),
        variance=float(np.mean(combined.sd**2)),
    )


def length_scale(bids: Floats, curve: Curve) -> float:
    """Eq. 5.2 on the positive correlations: the RBF kernel nearest to them, by least squares."""
    first, second = np.nonzero(np.triu(curve.covariance, 1) * np.outer(curve.sd, curve.sd) > 0)
    distances = (bids[first] - bids[second]) ** 2
    if not distances.any():
        return float(bids[-1] / len(bids))
    correlations = curve.covariance[first, second] / (curve.sd[first] * curve.sd[second])
    decay = -distances @ np.log(correlations) / (distances @ distances)
    return float(max(2 * decay, (LONGEST_SCALE * bids[-1]) ** -2) ** -0.5)
