"""What the stages have in common: their levels, their drift, and how counts become evidence."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from adsopt.domain.columns import Floats, Ints, ratio
from adsopt.models.hierarchy.stage import OWN, Evidence, Jump, Term, predict

ONE = np.ones(1)
SHOCK = Jump(chance=0.005, sd=2.5)  # in a drift's units: about a factor of two within a week
ODD_HOTEL = Jump(chance=0.002, sd=4.0)
DRIFT_DAYS = 100  # a drift's sd is how far it wanders in this many days


def level_terms(hotel: float, country: float, device: float, own: float) -> tuple[Term, ...]:
    """The deviations of a stage's level, from rough guesses of how far its members differ."""
    return (
        Term("level", "hotel", hotel, {"market": 1.5, "home": hotel / 3}, ODD_HOTEL),
        Term("level", "campaign", own, {"metasearch": hotel / 2}),
        Term("level", "hotel and device", own / 2, {"device": device}),
        Term("level", "hotel and country", own, {"country": country, "origin": country}),
        Term("level", "campaign and country", own),
        Term("level", OWN, own),
    )


def drift_term(sd: float, block: str = "drift") -> Term:
    """A random walk back from tonight: the market's, the season's at home, and the campaign's."""
    return Term(block, "campaign", sd, {"market": sd / 2, "home": sd / 2}, SHOCK)


def drift_features(edges: Ints, delay_days: int) -> Floats:
    """[period, step]: a period lies one more step back from tonight than the next newer one."""
    days_ago = delay_days + (edges[:-1] + edges[1:] - 1) / 2
    return np.tri(len(days_ago)) * np.sqrt(np.diff(days_ago, prepend=0) / DRIFT_DAYS)


def count_evidence(
    counts: Floats,
    expected: Floats,
    features: Floats,
    scatter: Mapping[str, Floats],
    weights: Floats | None,
) -> Evidence:
    """Poisson counts whose mean is expected x exp(features · weights)."""
    fit, residual = _linearised(counts, expected, features, weights, _first_fit(counts, expected))
    return Evidence(features, fit + residual, ratio(ONE, expected * np.exp(fit), np.inf), scatter)


def amount_evidence(
    amounts: Floats, items: Floats, usual: Floats, features: Floats, weights: Floats | None
) -> Evidence:
    """Sums of gamma-distributed items, each worth usual x exp(features · weights) on average."""
    fit, residual = _linearised(amounts, items * usual, features, weights, np.zeros(amounts.shape))
    rounding = np.where(items * usual > 0, 0.01**2, np.inf)
    return Evidence(features, fit + residual, rounding, {"scatter": ratio(ONE, items)})


def group_medians(group: Ints, values: Floats, groups: int) -> Floats:
    """The median of each group's cells, leaving out NaN. `values` is [sub-campaign, cell]."""
    known = ~np.isnan(values)
    medians = pd.Series(values[known]).groupby(group[np.nonzero(known)[0]]).median()
    return np.asarray(medians.reindex(range(groups)), float)


def _linearised(
    totals: Floats, expected: Floats, features: Floats, weights: Floats | None, first: Floats
) -> tuple[Floats, Floats]:
    fit = first if weights is None else np.clip(predict(features, weights), -25, 25)
    return fit, ratio(totals, expected * np.exp(fit), 1) - 1


def _first_fit(counts: Floats, expected: Floats) -> Floats:
    """Each sub-campaign's own rate, pulled a little toward the expected one."""
    own = (counts.sum(axis=1) + 2) / (expected.sum(axis=1) + 2)
    return np.broadcast_to(np.log(own)[:, None], counts.shape)
