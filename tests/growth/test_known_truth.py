import json

from click.testing import CliRunner

from adsopt.cli import main
from adsopt.simulation.recipe import Recipe
from benchmarks.growth import platform_for, score_cold_start, score_openings


def test_the_defaults_beat_the_theses_methods_where_the_truth_is_known():
    platform = platform_for(Recipe(30, seed=7, traffic="busy", auction="smooth"), days=30)
    scores = score_openings(platform) | score_cold_start(platform)
    assert scores["forecast", "first"] > scores["ranking", "first"]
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
