"""What the stages have in common: the features of a drift, and two likelihoods with a log link."""

import numpy as np
import pandas as pd

from adsopt.domain.calendar import Calendar
from adsopt.domain.columns import Floats, Ints, ratio
from adsopt.models.hierarchy.stage import Blocks, Likelihood, Observations, predict, stack
from adsopt.models.priors import PRIORS

ONE = np.ones(1)
MAX_LOG_RATE, MIN_STARTING_RATE = 25, 1e-3  # keep exp and log finite


def drift_features(calendar: Calendar, edges: Ints | None = None) -> Floats:
    """[period, step] of a random walk back from the bidding day, by default over the window."""
    edges = calendar.window_edges if edges is None else edges
    days_ago = calendar.delay_days + (edges[:-1] + edges[1:] - 1) / 2
    return np.tri(len(days_ago)) * np.sqrt(np.diff(days_ago, prepend=0) / PRIORS.drift_days)


def poisson(
    counts: Floats, expected: Floats, blocks: Blocks, days: Floats | None = None
) -> Likelihood:
    """Counts of mean expected x exp(features · weights); overdispersed if `days` are given."""
    features, pseudo = stack(blocks, counts.shape), PRIORS.pseudo_events
    starting_rate = (counts.sum(axis=1) + pseudo) / (expected.sum(axis=1) + pseudo)
    overdispersion = {} if days is None else {"noise": ratio(ONE, days)}

    def linearise(weights: Floats | None) -> Observations:
        mean, response = _working_response(counts, expected, features, weights, starting_rate)
        return Observations(features, response, ratio(ONE, mean, np.inf), overdispersion)

    return linearise


def gamma(sums: Floats, items: Floats, typical: Floats, blocks: Blocks, group: Ints) -> Likelihood:
    """Sums of gamma-distributed items, each of mean typical x exp(features · weights).

    Newton's method overshoots from a start that is too low, so it starts at each group's mean.
    """
    features, expected = stack(blocks, sums.shape), items * typical
    seen, due = (np.bincount(group, table.sum(axis=1))[group] for table in (sums, expected))
    starting_rate = np.maximum(ratio(seen, due, 1), MIN_STARTING_RATE)
    rounding = np.where(expected > 0, PRIORS.rounding_sd**2, np.inf)

    def linearise(weights: Floats | None) -> Observations:
        _, response = _working_response(sums, expected, features, weights, starting_rate)
        return Observations(features, response, rounding, {"noise": ratio(ONE, items)})

    return linearise


def _working_response(
    observed: Floats, expected: Floats, features: Floats, weights: Floats | None, start: Floats
) -> tuple[Floats, Floats]:
    """The fitted mean, and the response of iteratively reweighted least squares."""
    if weights is None:
        log_rate = np.log(start)[:, None]
    else:
        log_rate = np.clip(predict(features, weights), -MAX_LOG_RATE, MAX_LOG_RATE)
    mean = expected * np.exp(log_rate)
    return mean, log_rate + ratio(observed, mean, 1) - 1


def group_medians(group: Ints, values: Floats, groups: int) -> Floats:
    """The median of all the values in each group's rows, leaving out NaN."""
    known = ~np.isnan(values)
    medians = pd.Series(values[known]).groupby(group[np.nonzero(known)[0]]).median()
    return np.asarray(medians.reindex(range(groups)), float)
