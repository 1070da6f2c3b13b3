import json

import pandas as pd
from click.testing import CliRunner

from adsopt.cli import main
from adsopt.simulation.recipe import Recipe
from benchmarks.growth import platform_for, score_cold_start, score_openings


def market(seed):
    return platform_for(Recipe(30, seed, traffic="busy", auction="smooth"), days=30)


def test_the_forecast_opens_better_countries_than_the_ranking():
    """Over several markets, since one large hotel's luck can decide a small one."""
    scores = pd.DataFrame([score_openings(market(seed)) for seed in (7, 8, 9)]).mean()
    assert scores["forecast", "first"] > 1.3 * scores["ranking", "first"]


def test_pooled_curves_halve_the_error_and_their_intervals_hold():
    scores = score_cold_start(market(7))
    assert scores["pooled", "log error"] < scores["combine", "log error"] / 2
    assert 0.8 <= scores["pooled", "coverage"] <= 0.97


def test_simulate_opens_a_country_and_plays_each_prior():
    small = ["--nights", "1", "--seeds", "1", "--campaigns", "1"]
    words = ["simulate", "--open-on", "1", *small, "--format", "json"]
    result = CliRunner().invoke(main, words, catch_exceptions=False)
    rows = {row["policy"]: row for row in json.loads(result.stdout)}
    theses = [f"gcb-safe, {prior} prior" for prior in ("zero", "combine", "pooled")]
    assert list(rows) == [*theses, "pooled, pooled prior"]
    assert all(row["new_revenue"] > 0 for row in rows.values())
    assert len({rows[name]["new_revenue"] for name in theses}) > 1
