"""Find the steps in a window of daily counts, by binary segmentation toward its newest day."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import stdtrit

from adsopt.domain.columns import Columns, Flags, Floats, Ints, ratio
from adsopt.trends.loads import sum_by
from adsopt.trends.noise import MAX_OUTLIER_DAYS, WEEK, adjusted, day_weight, estimate_noise

MAX_STEPS = 3  # in one window
MIN_STEP_SIZE = np.log(1.3)  # in a busy series, changes too small to act on are often significant
MAX_DRIFT = np.log(2)  # a doubling or a halving is reported, even if it was gradual
MAX_BID_ELASTICITY = 3.0  # a bid 1% higher wins at most this many percent more impressions
SLOPE_NOISE = 0.1  # the log change that a line through sixteen steady weeks can show by chance
RAMP_WEEKS = (8, 12, 16)  # a change spread over so long is a season; a quicker one is a shift
PSEUDO_COUNT = 0.5  # gives a step from or to no impressions a finite size
TINY, MIN_FACTOR = 1e-30, 1e-9  # stand for a count and a ratio of 0 in a logarithm


@dataclass(frozen=True)
class Window(Columns):
    """[series, day], over whole weeks."""

    counts: Floats
    exposure: Floats
    log_bid: Floats
    peers: Ints  # [series]: labels the windows of one hotel country that end on the same day


@dataclass(frozen=True)
class Steps(Columns):
    """One step for each series, with the counts per unit of exposure before and after it."""

    series: Ints
    start: Ints
    before: Floats
    after: Floats
    days_before: Floats
    days_after: Floats
    size: Floats  # the log of the larger level over the smaller
    by_bids: Floats  # the most of that size which a change of bids could explain
    poisson_variance: Floats  # of that log, from Poisson noise alone
    persists: Flags  # whether the newest week lies nearer the level after than the one before


def significant_steps(window: Window, error_rate: float) -> Iterator[Steps]:
    """The likeliest step, the likeliest after it, and so on, if not due to noise, bids or drift.

    `error_rate` is how often noise alone would pass at one given start, in one given direction.
    """
    counts, exposure = adjusted(window.counts, window.exposure)
    window = replace(window, counts=counts, exposure=exposure)
    pooled, days = _pooled(counts, exposure, window.peers), np.arange(counts.shape[1])
    threshold = -stdtrit((exposure > 0).sum(axis=1), error_rate)  # a quantile of Student's t
    segment, since = np.zeros(counts.shape, int), np.zeros(len(window), int)
    for _ in range(MAX_STEPS):
        steps = _likeliest_steps(window, since)
        large = steps.take(steps.size > MIN_STEP_SIZE)
        split = segment[large.series] + (days >= large.start[:, None])
        noise = estimate_noise(counts[large.series], exposure[large.series], split)
        variance = noise.variance_of_step(np.array([large.days_before, large.days_after]))
        by_noise = threshold[large.series] * np.sqrt(large.poisson_variance + variance)
        is_step = large.size > by_noise
        segment[large.series[is_step]] = split[is_step]
        explained = np.maximum(large.by_bids, _by_drift(window, pooled, large, since))
        yield large.take(large.size - explained > np.maximum(by_noise, MIN_STEP_SIZE))
        since = steps.start


def _by_drift(window: Window, pooled: Floats, steps: Steps, since: Ints) -> Floats:
    """How much of each step the series' own slope, or its hotel country's season, explains.

    Tested against a constant, any drift would pass for a step once it had gone far enough.
    """
    rows, days = steps.series, np.arange(window.counts.shape[1])
    is_after = days >= steps.start[:, None]
    counts, exposure = pooled[:, rows] * (days >= since[rows, None])
    by_slope = _change_by_slope(window.counts[rows], window.exposure[rows], is_after)
    by_season = _change_by_ramp(counts, exposure, is_after)
    same_way = (np.sign(steps.after - steps.before) * [by_slope, by_season]).max(axis=0)
    return np.where(steps.size < MAX_DRIFT, same_way, 0)


def _likeliest_steps(window: Window, since: Ints) -> Steps:
    """The maximum-likelihood split after `since`. Its size is 0 while it may be an outlier."""
    counts, exposure = window.counts, window.exposure
    # For every split, the sums of these four before it (`old`) and after it (`new`).
    terms = np.array([counts, exposure, exposure > 0, exposure * window.log_bid])
    old = np.cumsum(terms * (np.arange(counts.shape[1]) >= since[:, None]), axis=2)
    new = old[..., -1:] - old
    unsplit = _log_likelihood(*old[:2, :, -1:])
    deviance = 2 * (_log_likelihood(*old[:2]) + _log_likelihood(*new[:2]) - unsplit)
    deviance *= (old[2] > MAX_OUTLIER_DAYS) & (new[2] > 0)
    # Rounded, so that a tie is broken alike whatever the exposure's scale.
    at = np.arange(len(window)), deviance.round(6).argmax(axis=1)
    count, exposed, days, bids = np.stack([old[:, *at], new[:, *at]], axis=1)

    before, after = ratio(count, exposed)
    log_factor = np.diff(np.log(ratio(count + PSEUDO_COUNT, exposed, 1.0)), axis=0)[0]
    bid_change = np.diff(ratio(bids, exposed), axis=0)[0]
    now = ratio(counts[:, -WEEK:].sum(axis=1), exposure[:, -WEEK:].sum(axis=1), before)
    return Steps(
        series=at[0],
        start=np.maximum(at[1] + 1, since),
        before=before,
        after=after,
        days_before=days[0],
        days_after=days[1],
        size=np.abs(log_factor) * (deviance[at] > 0) * (days[1] > MAX_OUTLIER_DAYS),
        by_bids=MAX_BID_ELASTICITY * np.maximum(np.sign(log_factor) * bid_change, 0),
        poisson_variance=ratio(log_factor**2, deviance[at]),
        persists=np.abs(now - after) < np.abs(now - before),
    )


def _log_likelihood(count: Floats, exposure: Floats) -> Floats:
    """The Poisson log likelihood of the best level, less terms that no split changes."""
    return np.asarray(count * np.log(np.maximum(count, TINY) / np.maximum(exposure, TINY)))


def _change_by_slope(counts: Floats, exposure: Floats, is_after: Flags) -> Floats:
    """The log change across the step that the slope on either side of it accounts for."""
    days = np.arange(counts.shape[1])
    sides = np.array([~is_after, is_after])
    weights = exposure * sides
    middle = ratio(weights @ days, weights.sum(axis=2))
    offset = days - middle[..., None]
    relative = ratio(counts * sides, _level(counts * sides, weights)[..., None])
    slope = ratio((offset * relative).sum(axis=(0, 2)), (offset**2 * weights).sum(axis=(0, 2)))
    change = slope * (middle[1] - middle[0])
    return np.asarray(change - np.clip(change, -SLOPE_NOISE, SLOPE_NOISE))


def _change_by_ramp(counts: Floats, exposure: Floats, is_after: Flags) -> Floats:
    """The whole log change across the step, where a ramp fits better than a step; otherwise 0."""
    excess = counts - _level(counts, exposure)[:, None] * exposure

    def fit(shape: Floats) -> Floats:
        centred = shape - _level(exposure * shape, exposure)[:, None]
        return ratio((excess * shape).sum(axis=1) ** 2, (exposure * centred**2).sum(axis=1))

    ages = np.arange(counts.shape[1])[::-1]
    ramps = [fit(np.maximum(weeks * WEEK - ages, 0).astype(float)) for weeks in RAMP_WEEKS]
    sides = np.array([~is_after, is_after])
    before, after = _level(counts * sides, exposure * sides)
    is_gradual = np.max(ramps, axis=0) > fit(is_after.astype(float))
    return np.asarray(np.log(ratio(after, before, 1.0).clip(MIN_FACTOR)) * is_gradual)


def _pooled(counts: Floats, exposure: Floats, group: Ints) -> Floats:
    """The counts and exposure of each series' group, weighted so that no busy series dominates."""
    expected = _level(counts, exposure)[:, None] * exposure
    weight = day_weight(expected)
    return np.array([sum_by(group, weight * each)[group] for each in (counts, expected)])


def _level(counts: Floats, exposure: Floats) -> Floats:
    return ratio(counts.sum(axis=-1), exposure.sum(axis=-1))
