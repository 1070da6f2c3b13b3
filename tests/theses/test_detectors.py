"""cusum and adwin, against the thesis's pseudo-code written out line by line."""

import numpy as np
import pytest

from adsopt.settings import TrendSettings
from adsopt.theses.detectors import adwin, cusum

SETTINGS = TrendSettings()


def algorithm_9(r, m=15, alpha=4, beta=1 / 3):
    n = mean = concept = g_up = g_down = 0
    for t, r_t in enumerate(r):
        n += 1
        mean = (mean * (n - 1) + r_t) / n
        if n <= m:
            concept = mean
            continue
        g_up = max(0, g_up + r_t - concept - beta * concept)
        g_down = max(0, g_down + concept - r_t - beta * concept)
        if max(g_up, g_down) > alpha * concept:
            yield t, 1 if g_up > alpha * concept else -1
            n = mean = g_up = g_down = 0


def algorithm_10(r, eta=0.85):
    window = []
    for t, r_t in enumerate(r):
        window.append(r_t)
        means = [
            (sum(window[:at]) / at, sum(window[at:]) / (len(window) - at))
            for at in range(7, len(window) - 6)
        ]
        if gaps := [new - old for old, new in means if abs(new - old) >= eta * old]:
            yield t, np.sign(max(gaps, key=abs))
            window = [r_t]


@pytest.mark.parametrize(("detect", "printed"), [(cusum, algorithm_9), (adwin, algorithm_10)])
def test_detections_are_those_of_the_pseudo_code(detect, printed):
    rng = np.random.default_rng(0)
    directions = set()
    for _ in range(20):
        values = rng.gamma(8, np.repeat(rng.lognormal(0, 1.2, 5), 40))
        found = [(shift.detected, shift.direction) for shift in detect(values, SETTINGS)]
        assert found == list(printed(values))
        directions |= {direction for _, direction in found}
    assert directions == {1, -1}


@pytest.mark.parametrize("detect", [cusum, adwin])
def test_a_step_gets_its_start_and_size_across_missing_days(detect):
    values = np.repeat([10.0, 40.0], 40)
    values[[5, 6, 20]] = np.nan
    [shift] = detect(values, SETTINGS)
    assert shift.before == 10
    assert shift.after > 18
    assert 35 <= shift.started <= 40 < shift.detected <= 42


@pytest.mark.parametrize("detect", [cusum, adwin])
def test_a_mean_of_zero_raises_no_alarm(detect):
    values = np.zeros(60)
    values[-1] = 1
    assert not list(detect(values, SETTINGS))
