"""Gaussian processes of a day's clicks, or its cost, by bid. GPy infers; arrays come out.

A GPy model object costs more to build than to solve, so this calls GPy's kernel and its exact
inference directly, on inputs divided by the length scale and outputs divided by the prior's sd.
"""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from adsopt.domain.columns import Floats

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # GPy leaves its configuration files open
    import GPy

_KERNEL = GPy.kern.RBF(1)
_LIKELIHOOD = GPy.likelihoods.Gaussian()
_INFERENCE = GPy.inference.latent_function_inference.ExactGaussianInference()

LEAST_NOISE = 1e-6  # as a share of the prior's variance: keeps every matrix positive definite

# As multiples of the mean bid, and of the curve's height there. Left free, the likelihood of two
# or three levels runs off to a kernel that claims to know the slope.
LENGTH_SCALES = (1.0, 0.5)
SDS = (1.0, 2.0, 4.0)


@dataclass(frozen=True)
class Samples:
    """An entry a day. A value's expectation is its size times the curve at its bid."""

    bids: Floats
    values: Floats
    sizes: Floats
    one_click: float  # what a click adds to a value; the noise is never less than a Poisson's


@dataclass(frozen=True)
class Prior:
    mean: Callable[[Floats], Floats]
    length_scale: float
    variance: float
    is_zero_at_zero: bool = False

    def correlation(self, bids: Floats, others: Floats) -> Floats:
        """The covariance over `variance`."""
        left, right = bids / self.length_scale, others / self.length_scale
        # One call, with a bid of 0 before each side's.
        full = _KERNEL.K_of_r(np.abs(np.append(0, left)[:, None] - np.append(0, right)))
        return np.asarray(full[1:, 1:] - self.is_zero_at_zero * full[1:, :1] * full[:1, 1:])


@dataclass(frozen=True)
class Curve:
    """The expected value at some bids, and how well it is known."""

    mean: Floats
    covariance: Floats

    @property
    def sd(self) -> Floats:
        return np.sqrt(np.maximum(np.diag(self.covariance), 0))


@dataclass(frozen=True)
class Posterior:
    prior: Prior
    levels: Floats
    weights: Floats
    precision: Floats

    def at(self, bids: Floats) -> Curve:
        prior = self.prior
        cross = prior.correlation(bids, self.levels)
        mean = prior.mean(bids) + np.sqrt(prior.variance) * cross @ self.weights
        left = prior.correlation(bids, bids) - cross @ self.precision @ cross.T
        return Curve(np.maximum(mean, 0), prior.variance * left)


def power_priors(samples: Samples, power: float) -> list[Prior]:
    """Priors around bid ** power, drawn through the origin and the samples' mean."""
    usual_bid = float(np.average(samples.bids, weights=samples.sizes))
    exposure = samples.sizes @ (samples.bids / usual_bid) ** power
    height = float(max(samples.values.sum(), samples.one_click / 2) / exposure)

    def mean(bids: Floats) -> Floats:
        return np.asarray(height * (bids / usual_bid) ** power)

    return [
        Prior(mean, length_scale * usual_bid, (sd * height) ** 2, is_zero_at_zero=True)
        for sd in SDS
        for length_scale in LENGTH_SCALES
    ]


def fit(samples: Samples, priors: Sequence[Prior]) -> Posterior:
    """Condition the likeliest of the priors, which share one mean function."""
    if not len(samples.bids):
        return Posterior(priors[0], np.empty(0), np.empty(0), np.empty((0, 0)))
    levels, means, noise = level_means(samples, priors[0].mean)
    return _conditioned(_likeliest(priors, levels, means, noise), levels, means, noise)


def level_means(
    samples: Samples, trend: Callable[[Floats], Floats]
) -> tuple[Floats, Floats, Floats]:
    """The distinct bids, the mean at each, and that mean's variance.

    As with counts, a day's variance follows its expectation. That is read from the trend, so
    that a lone day of zero does not pass for a certainty.
    """
    levels, level = np.unique(samples.bids, return_inverse=True)
    sizes = np.bincount(level, samples.sizes)
    means = np.bincount(level, samples.values) / sizes
    shape = np.maximum(trend(levels), samples.one_click / 2 / samples.sizes.sum())
    expected = shape * max(samples.values.sum(), samples.one_click) / (shape @ sizes)
    squares = (samples.values - samples.sizes * means[level]) ** 2
    scatter = np.sum(squares / (samples.sizes * expected[level])) / max(len(level) - len(levels), 1)
    return levels, means, max(scatter, samples.one_click) * expected / sizes


def _likeliest(priors: Sequence[Prior], levels: Floats, means: Floats, noise: Floats) -> Prior:
    """All in one solve: asking GPy for each likelihood takes most of a fit's time."""
    by_scale = {prior.length_scale: prior for prior in priors}
    kernels = {scale: prior.correlation(levels, levels) for scale, prior in by_scale.items()}
    covariances = np.array(
        [
            prior.variance * kernels[prior.length_scale]
            + np.diag(np.maximum(noise, LEAST_NOISE * prior.variance))
            for prior in priors
        ]
    )
    misses = means - priors[0].mean(levels)
    misfit = np.linalg.solve(covariances, misses[None, :, None])[..., 0] @ misses
    return priors[int((misfit + np.linalg.slogdet(covariances)[1]).round(6).argmin())]


def _conditioned(prior: Prior, levels: Floats, means: Floats, noise: Floats) -> Posterior:
    sd = np.sqrt(prior.variance)
    posterior, _, _ = _INFERENCE.inference(
        _KERNEL,
        levels[:, None],
        _LIKELIHOOD,
        ((means - prior.mean(levels)) / sd)[:, None],
        K=prior.correlation(levels, levels),
        variance=np.maximum(noise / prior.variance, LEAST_NOISE),
    )
    weights, precision = posterior.woodbury_vector[:, 0], posterior.woodbury_inv
    return Posterior(prior, levels, weights, precision)
