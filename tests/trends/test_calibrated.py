"""The default detector's claims, as rates over seeded series whose truth is known."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import lfilter

from adsopt.settings import TrendSettings
from adsopt.trends.calibrated import FEWEST_DAYS, MEMORY_DAYS, calibrated
from adsopt.trends.noise import Noise
from adsopt.trends.series import Series

DEFAULT = TrendSettings().false_alarms_a_year
STEP_DAY = 120


def draw(count, days, daily, level=1.0):
    """A weekly cycle, and noise of 15% that is half remembered from day to day."""
    rng = np.random.default_rng(1)
    shocks = rng.normal(0, 0.15 * np.sqrt(0.75), (count, days))
    weekday = 1 + 0.25 * np.sin(np.arange(days) * 2 * np.pi / 7)
    counts = rng.poisson(daily * level * weekday * np.exp(lfilter([1], [1, -0.5], shocks)))
    names = np.arange(count).astype(str)  # each a destination of its own
    return Series(names, names, counts * 1.0, np.ones(counts.shape), np.zeros(counts.shape))


def between(first, end, factor, days):
    return np.where((np.arange(days) >= first) & (np.arange(days) < end), factor, 1)


def alarms_a_year(series, setting=DEFAULT, first_day=FEWEST_DAYS):
    years = len(series) * (series.hotels.shape[1] - first_day) / 365
    return sum(map(len, calibrated(series, setting, first_day))) / years


@pytest.mark.parametrize("daily", [0.3, 3, 30, 300])
def test_steady_series_raise_few_false_alarms(daily):
    assert alarms_a_year(draw(60, 180, daily)) <= 0.5


def test_the_setting_sets_the_rate_of_false_alarms():
    series = draw(50, 180, 10)
    assert alarms_a_year(series, 0.02) < 0.1
    assert 0.7 < alarms_a_year(series, 2) < 3


@pytest.mark.parametrize("factor", [0.5, 0.7, 1.5])
def test_a_step_is_found_soon_and_once_with_its_start_and_size(factor):
    days = STEP_DAY + 21
    series = draw(200, days, 300, between(STEP_DAY, days, factor, days))
    found = calibrated(series, DEFAULT, STEP_DAY)
    hits = [each[0] for each in found if each and each[0].direction == np.sign(factor - 1)]
    assert len(hits) >= 0.9 * len(series)
    assert sum(map(len, found)) <= 1.05 * len(hits)
    assert np.median([hit.detected - STEP_DAY for hit in hits]) < 7
    assert np.median([abs(hit.started - STEP_DAY) for hit in hits]) <= 1
    assert np.median([hit.after / hit.before for hit in hits]) == pytest.approx(factor, rel=0.1)


@pytest.mark.parametrize(("length", "factor"), [(1, 10), (1, 0), (3, 0.3), (4, 2.5)])
def test_a_holiday_is_no_shift(length, factor):
    series = draw(40, 100, 300, between(80, 80 + length, factor, 100))
    assert sum(map(len, calibrated(series, DEFAULT, 80))) <= 4


def test_a_long_dip_is_a_fall_and_then_a_rise():
    found = calibrated(draw(30, 150, 300, between(90, 110, 0.4, 150)), DEFAULT, 90)
    assert np.mean([[shift.direction for shift in each] == [-1, 1] for each in found]) >= 0.85


def test_a_slow_season_raises_few_alarms():
    season = np.exp(0.5 * np.sin(np.arange(365) * 2 * np.pi / 365))
    assert alarms_a_year(draw(15, 365, 300, season)) < 2


def test_a_destinations_low_season_is_no_shift_but_a_step_within_it_is():
    days = STEP_DAY + 21
    level = np.tile(np.interp(np.arange(days), [70, days], [1, 0.55]), (24, 1))
    level[:4, STEP_DAY:] *= 0.5
    series = replace(draw(24, days, 300, level), hotel_country=np.full(24, "IT"))
    found = calibrated(series, DEFAULT, 70)
    assert all(any(abs(shift.started - STEP_DAY) <= 3 for shift in each) for each in found[:4])
    assert sum(map(len, found[4:])) <= 5


def test_a_collapse_is_reported_even_if_it_is_gradual():
    level = np.exp(np.interp(np.arange(150), [90, 150], [0, -2]))
    assert all(calibrated(draw(20, 150, 300, level), DEFAULT, 90))


def test_a_day_depends_on_its_memory_and_on_no_other_day():
    level = np.repeat(np.random.default_rng(2).lognormal(0, 0.5, (12, 10)), 25, axis=1)
    series = draw(12, 250, 100, level)
    whole = calibrated(series, DEFAULT, 170)
    first = 170 - MEMORY_DAYS
    numbers = (series.impressions, 3 * series.hotels, series.log_bid + 1)
    cut = Series(series.hotel_country, series.user_country, *(n[:, first:220] for n in numbers))
    part = calibrated(cut, DEFAULT, MEMORY_DAYS)
    expected = [[(s.detected, s.started) for s in each if s.detected < 220] for each in whole]
    assert [[(s.detected + first, s.started + first) for s in each] for each in part] == expected
    assert sum(map(len, expected)) >= 5


def test_the_variance_of_a_difference_is_that_of_the_full_covariance():
    days = np.arange(25)
    covariance = 0.04 * 0.6 ** np.abs(days[:, None] - days)
    contrast = np.where(days < 20, -1 / 20, 1 / 5)
    variance = Noise(np.array([0.04]), np.array([0.6])).variance_of_step(np.array([[20.0], [5.0]]))
    assert variance == pytest.approx(contrast @ covariance @ contrast)
