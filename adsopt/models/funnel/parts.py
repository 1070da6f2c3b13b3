"""What the stages have in common: their levels, their drift, and how counts become evidence."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from adsopt.domain.columns import Floats, Ints, ratio
from adsopt.models.hierarchy.stage import OWN, Evidence, Jump, Linearise, Term, predict

ONE = np.ones(1)
SHOCK = Jump(chance=0.05, sd=2.0)  # in a drift's units: a factor of 1.7 within a week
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
    counts: Floats, expected: Floats, features: Floats, scatter: Mapping[str, Floats]
) -> Linearise:
    """Poisson counts whose mean is expected x exp(features · weights)."""
    own_rate = (counts.sum(axis=1) + 2) / (expected.sum(axis=1) + 2)

    def linearise(weights: Floats | None) -> Evidence:
        fit = _fit(features, weights, own_rate)
        mean = expected * np.exp(fit)
        response = fit + ratio(counts, mean, 1) - 1
        return Evidence(features, response, ratio(ONE, mean, np.inf), scatter)

    return linearise


def amount_evidence(
    amounts: Floats, items: Floats, usual: Floats, features: Floats, group: Ints
) -> Linearise:
    """Sums of gamma-distributed items, each worth usual x exp(features · weights) on average.

    Newton's method overshoots from a start that is too low, so it starts at each group's mean.
    """
    expected = items * usual
    found, due = (np.bincount(group, table.sum(axis=1))[group] for table in (amounts, expected))
    group_rate = np.maximum(ratio(found, due, 1), 1e-3)
    rounding = np.where(expected > 0, 0.01**2, np.inf)

    def linearise(weights: Floats | None) -> Evidence:
        fit = _fit(features, weights, group_rate)
        response = fit + ratio(amounts, expected * np.exp(fit), 1) - 1
        return Evidence(features, response, rounding, {"scatter": ratio(ONE, items)})

    return linearise


def group_medians(group: Ints, values: Floats, groups: int) -> Floats:
    """The median of each group's cells, leaving out NaN. `values` is [sub-campaign, cell]."""
    known = ~np.isnan(values)
    medians = pd.Series(values[known]).groupby(group[np.nonzero(known)[0]]).median()
    return np.asarray(medians.reindex(range(groups)), float)


def _fit(features: Floats, weights: Floats | None, first_rate: Floats) -> Floats:
    if weights is None:
        return np.log(first_rate)[:, None]
    return np.clip(predict(features, weights), -25, 25)
