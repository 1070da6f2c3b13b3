import GPy
import numpy as np
import pytest

from adsopt.theses.gpy_curves import (
    KERNELS,
    CurvePrior,
    Samples,
    fit,
    fit_around_power,
    sum_by_level,
)

BIDS = np.linspace(0.7, 1.5, 9)


def truth(bids):
    return 30 * bids**2 / (1 + bids**2)


def samples_of(curves):
    """Each curve is its days' bids and clicks."""
    curve = np.repeat(np.arange(len(curves)), [len(bids) for bids, _ in curves])
    bids, clicks = (np.concatenate(column, dtype=float) for column in zip(*curves, strict=True))
    return Samples(curve, bids, clicks, np.ones(len(bids)), one_click=np.ones(len(curves)))


def days_at(levels, seed=0, days=20):
    bids = np.repeat(levels, days)
    return bids, np.random.default_rng(seed).poisson(truth(bids))


def line(slope, length_scale, variance):
    return CurvePrior(
        *map(np.array, ([[1.0]], [[slope]], [1], [length_scale], [variance], [False]))
    )


def estimates(posterior, bids=BIDS):
    curves = np.arange(len(posterior.prior))
    return posterior.at(curves, np.tile(bids, (len(curves), 1)))


def gpy_model(samples, prior, kernel):
    """Of every day. Each level has 20."""
    misses = samples.values - prior.mean(samples.bids[None])[0]
    model = GPy.models.GPHeteroscedasticRegression(samples.bids[:, None], misses[:, None], kernel)
    model.het_Gauss.variance = np.repeat(20 * sum_by_level(samples, prior).noise, 20)[:, None]
    return model


def test_sums_by_level_give_the_posterior_of_a_gpy_model_of_every_day():
    samples, prior = samples_of([days_at([0.8, 1.0, 1.3])]), line(12, 0.6, 40.0)
    model = gpy_model(samples, prior, GPy.kern.RBF(1, variance=40, lengthscale=0.6))
    mean, covariance = model.predict_noiseless(BIDS[:, None], full_cov=True)

    found = estimates(fit(samples, prior))
    assert found.mean[0] == pytest.approx(12 * BIDS + mean[:, 0], rel=1e-5)
    assert found.covariance[0] == pytest.approx(covariance, abs=1e-4)


def test_the_kernel_is_the_one_that_gpy_finds_likeliest():
    bids = np.repeat([0.6, 0.8, 1.0, 1.2, 1.4], 20)
    chosen = set()
    for clicks in (20 * bids, 400 * (bids > 0.9), 400 * (abs(bids - 1) < 0.1)):
        samples = samples_of([(bids, clicks)])
        prior = fit_around_power(samples, 1).prior
        likelihoods = []
        for sd, length_scale in KERNELS:
            rbf = GPy.kern.RBF(1, lengthscale=length_scale).K(np.r_[0, bids][:, None])
            held = (sd * clicks.mean()) ** 2 * (rbf - np.outer(rbf[0], rbf[0]))[1:, 1:]
            likelihoods.append(gpy_model(samples, prior, GPy.kern.Fixed(1, held)).log_likelihood())
        best = KERNELS[np.argmax(likelihoods)]
        assert [prior.variance[0] ** 0.5 / clicks.mean(), *prior.length_scale] == pytest.approx(
            best
        )
        chosen.add(tuple(best))
    assert len(chosen) > 1


def test_no_curve_depends_on_those_fitted_with_it():
    curves = [days_at(levels) for levels in ([1.0, 1.2], [0.9], [0.5, 1.0, 2.0], [0.7, 0.8])]
    together = estimates(fit_around_power(samples_of(curves), 1))
    for row, curve in enumerate(curves):
        alone = estimates(fit_around_power(samples_of([curve]), 1))
        assert together.mean[row] == pytest.approx(alone.mean[0], rel=1e-12)
        assert together.covariance[row] == pytest.approx(alone.covariance[0], rel=1e-9)


def test_bounds_cover_a_known_curve_and_widen_away_from_the_data():
    samples = samples_of([days_at([1.0, 1.2], seed) for seed in range(60)])
    found = estimates(fit_around_power(samples, 1))
    assert 0.85 < np.mean(np.abs(found.mean - truth(BIDS)) < 1.645 * found.sd) < 0.99
    assert found.sd[-1, 4] < 1 < found.sd[-1, -1]


def test_units_only_rescale_the_curve():
    small = samples_of([days_at([1.0, 1.2])])
    large = Samples(small.curve, small.bids * 1e3, small.values * 1e6, small.sizes, np.array([1e6]))
    expected = estimates(fit_around_power(small, 2))
    found = estimates(fit_around_power(large, 2), BIDS * 1e3)
    assert found.mean == pytest.approx(expected.mean * 1e6)
    assert found.sd == pytest.approx(expected.sd * 1e6)


def test_a_priors_mean_joins_its_knots_and_past_them_follows_its_power():
    prior = CurvePrior(*map(np.array, ([[1, 2, 4, 4]], [[10, 30, 40, 40]], [2], [1], [1], [False])))
    assert prior.mean(np.array([[0.5, 1.5, 3, 8]])).tolist() == [[2.5, 20, 35, 160]]


def test_a_prior_stands_alone_and_then_yields_to_data():
    prior = line(5, 1.0, 100.0)
    unseen = estimates(fit(samples_of([days_at([])]), prior))
    assert unseen.mean[0] == pytest.approx(5 * BIDS)
    assert unseen.sd == pytest.approx(10)
    seen = estimates(fit(samples_of([days_at([1.0], days=60)]), prior), [1.0])
    assert seen.mean == pytest.approx(15, abs=1.5)


@pytest.mark.parametrize("value", [0, 1e12])
def test_nearly_equal_bids_and_constant_values_still_fit(value):
    samples = samples_of([(1 + 1e-9 * np.arange(40), np.full(40, value))])
    found = estimates(fit_around_power(samples, 1), [1.0])
    assert found.mean == pytest.approx(value, rel=1e-3, abs=0.02)
    assert found.sd > 0
