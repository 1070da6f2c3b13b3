import GPy
import numpy as np
import pytest

from adsopt.models.gpy_curves import Prior, Samples, fit, level_means, power_priors

BIDS = np.linspace(0.7, 1.5, 9)


def truth(bids):
    return 30 * bids**2 / (1 + bids**2)


def days_at(levels, seed=0, days=20):
    bids = np.repeat(levels, days)
    clicks = np.random.default_rng(seed).poisson(truth(bids)).astype(float)
    return Samples(bids, clicks, np.ones(len(bids)), one_click=1)


def test_level_means_give_the_posterior_of_a_gpy_model_of_every_day():
    samples, prior = days_at([0.8, 1.0, 1.3]), Prior(lambda bids: 12 * bids, 0.6, 40.0)
    _, _, noise = level_means(samples, prior.mean)
    model = GPy.models.GPHeteroscedasticRegression(
        samples.bids[:, None],
        (samples.values - prior.mean(samples.bids))[:, None],
        GPy.kern.RBF(1, variance=40, lengthscale=0.6),
    )
    model.het_Gauss.variance = np.repeat(20 * noise, 20)[:, None]
    mean, covariance = model.predict_noiseless(BIDS[:, None], full_cov=True)

    curve = fit(samples, [prior]).at(BIDS)
    assert curve.mean == pytest.approx(prior.mean(BIDS) + mean[:, 0], rel=1e-5)
    assert curve.covariance == pytest.approx(covariance, abs=1e-4)


def test_bounds_cover_a_known_curve_and_widen_away_from_the_data():
    covered = []
    for seed in range(60):
        samples = days_at([1.0, 1.2], seed)
        curve = fit(samples, power_priors(samples, 1)).at(BIDS)
        covered.append(np.abs(curve.mean - truth(BIDS)) < 1.645 * curve.sd)
    assert 0.85 < np.mean(covered) < 0.99
    assert curve.sd[4] < 1 < curve.sd[-1]


def test_units_only_rescale_the_curve():
    small = days_at([1.0, 1.2])
    large = Samples(small.bids * 1e3, small.values * 1e6, small.sizes, one_click=1e6)
    expected = fit(small, power_priors(small, 2)).at(BIDS)
    curve = fit(large, power_priors(large, 2)).at(BIDS * 1e3)
    assert curve.mean == pytest.approx(expected.mean * 1e6)
    assert curve.sd == pytest.approx(expected.sd * 1e6)


def test_a_prior_stands_alone_and_then_yields_to_data():
    prior = Prior(lambda bids: 5 * bids, 1.0, 100.0)
    unseen = fit(days_at([]), [prior]).at(BIDS)
    assert unseen.mean == pytest.approx(5 * BIDS)
    assert unseen.sd == pytest.approx(10)
    assert fit(days_at([1.0], days=60), [prior]).at(np.ones(1)).mean == pytest.approx(15, abs=1.5)


@pytest.mark.parametrize("value", [0, 1e12])
def test_nearly_equal_bids_and_constant_values_still_fit(value):
    bids = 1 + 1e-9 * np.arange(40)
    samples = Samples(bids, np.full(40, float(value)), np.ones(40), one_click=1)
    curve = fit(samples, power_priors(samples, 1)).at(np.ones(1))
    assert curve.mean == pytest.approx(value, rel=1e-3, abs=0.02)
    assert curve.sd > 0
