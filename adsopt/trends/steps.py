"""Find the steps in a window of daily counts, by binary segmentation toward its newest day."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import stdtrit

from adsopt.domain.columns import Columns, Flags, Floats, Ints, ratio
from adsopt.trends.drift import move_of_bend, move_of_line, pooled
from adsopt.trends.noise import BLIP_DAYS, WEEK, blips, estimate_noise, with_weekdays

SPLITS = 3
SMALLEST_SIZE = np.log(1.3)  # a busy series proves many a change that is too small to act on
LARGEST_DRIFT = np.log(2)  # a doubling or a halving is news, however it came about
STEEPEST_RESPONSE = 3.0  # a bid 1% higher wins at most this many percent more impressions
TINY = 1e-30  # stands for 0 in a logarithm


@dataclass(frozen=True)
class Window(Columns):
    """[series, day], over whole weeks."""

    counts: Floats
    exposure: Floats
    log_bid: Floats
    season: Ints  # [series]: one hotel country's windows that end on the same day share it


@dataclass(frozen=True)
class Steps(Columns):
    """One a series, with the levels on either side of it."""

    series: Ints
    start: Ints
    before: Floats
    after: Floats
    days_before: Floats
    days_after: Floats
    size: Floats  # the log of the larger level over the smaller
    by_bids: Floats  # the most of that size which a change of bids could explain
    chance_variance: Floats  # of that log, from Poisson chance alone
    holds: Flags  # whether the newest week lies nearer the level after than the one before


def real_steps(window: Window, error_rate: float) -> Iterator[Steps]:
    """The clearest step, the clearest since that one, and so on: those that demand must explain.

    `error_rate` is how often noise alone would pass at one given start, in one given direction.
    """
    window = _without_blips_and_weekdays(window)
    seasons = pooled(window.counts, window.exposure, window.season)
    days = np.arange(window.counts.shape[1])
    known_days, of_series = np.unique((window.exposure > 0).sum(axis=1), return_inverse=True)
    threshold = -stdtrit(known_days, error_rate)[of_series]
    stretch, since = np.zeros(window.counts.shape, int), np.zeros(len(window), int)
    for _ in range(SPLITS):
        steps = _clearest_steps(window, since)
        large = steps.take(steps.size > SMALLEST_SIZE)
        split = stretch[large.series] + (days >= large.start[:, None])
        noise = estimate_noise(window.counts[large.series], window.exposure[large.series], split)
        wandering = noise.of_difference(np.array([large.days_before, large.days_after]))
        by_noise = threshold[large.series] * np.sqrt(large.chance_variance + wandering)
        is_step = large.size > by_noise
        stretch[large.series[is_step]] = split[is_step]
        explained = np.maximum(large.by_bids, _by_drift(window, seasons, large, since))
        yield large.take(large.size - explained > np.maximum(by_noise, SMALLEST_SIZE))
        since = steps.start


def _by_drift(window: Window, seasons: Floats, steps: Steps, since: Ints) -> Floats:
    """The most of each size that the series' slope, or its destination's season, explains."""
    rows, days = steps.series, np.arange(window.counts.shape[1])
    is_after = days >= steps.start[:, None]
    counts, exposure = seasons[:, rows] * (days >= since[rows, None])
    own = move_of_line(window.counts[rows], window.exposure[rows], is_after)
    shared = move_of_bend(counts, exposure, is_after)
    same_way = (np.sign(steps.after - steps.before) * [own, shared]).max(axis=0)
    return np.where(steps.size < LARGEST_DRIFT, same_way, 0)


def _without_blips_and_weekdays(window: Window) -> Window:
    is_ordinary = ~blips(window.counts, with_weekdays(window.counts, window.exposure))
    counts = window.counts * is_ordinary
    exposure = with_weekdays(counts, window.exposure * is_ordinary)
    return replace(window, counts=counts, exposure=exposure)


def _clearest_steps(window: Window, since: Ints) -> Steps:
    """A step has no size until it has outlasted a blip."""
    counts, exposure = window.counts, window.exposure
    terms = np.array([counts, exposure, exposure > 0, exposure * window.log_bid])
    old = np.cumsum(terms * (np.arange(counts.shape[1]) >= since[:, None]), axis=2)
    new = old[..., -1:] - old
    deviance = 2 * (_fit(*old[:2]) + _fit(*new[:2]) - _fit(*old[:2, :, -1:]))
    deviance *= (old[2] > BLIP_DAYS) & (new[2] > 0)
    # Rounded, so that a tie is broken alike whatever the exposure's scale.
    at = np.arange(len(window)), deviance.round(6).argmax(axis=1)
    count, exposed, days, bids = np.stack([old[:, *at], new[:, *at]], axis=1)

    before, after = ratio(count, exposed)
    log_factor = np.diff(np.log(ratio(count + 0.5, exposed, 1.0)), axis=0)[0]
    bid_move = np.diff(ratio(bids, exposed), axis=0)[0]
    now = ratio(counts[:, -WEEK:].sum(axis=1), exposure[:, -WEEK:].sum(axis=1), before)
    return Steps(
        series=at[0],
        start=np.maximum(at[1] + 1, since),
        before=before,
        after=after,
        days_before=days[0],
        days_after=days[1],
        size=np.abs(log_factor) * (deviance[at] > 0) * (days[1] > BLIP_DAYS),
        by_bids=STEEPEST_RESPONSE * np.maximum(np.sign(log_factor) * bid_move, 0),
        chance_variance=ratio(log_factor**2, deviance[at]),
        holds=np.abs(now - after) < np.abs(now - before),
    )


def _fit(count: Floats, exposure: Floats) -> Floats:
    """The Poisson log likelihood of the best level, but for terms that no split changes."""
    return np.asarray(count * np.log(np.maximum(count, TINY) / np.maximum(exposure, TINY)))
