import io
import json
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner
from matplotlib.image import imread

from adsopt.cli import main

TINY = ["--campaigns", "1", "--nights", "2", "--seeds", "1"]


def simulate(*words, expect=0):
    result = CliRunner().invoke(main, ["simulate", *TINY, *words], catch_exceptions=False)
    assert result.exit_code == expect, result.output
    return result


def test_it_prints_a_table_draws_a_plot_and_touches_no_database(monkeypatch):
    monkeypatch.setenv("ADSOPT_DATABASE_URL", "sqlite:///real.db")
    result = simulate("--plot", "scores.png", "--scenario", "late-bookings")
    first_words = [line.split()[0] for line in result.stdout.splitlines() if "%  " in line]
    assert first_words == ["pooled", "hold", "rule", "clairvoyant"]
    assert "come from simulated markets" in result.stdout
    assert "Simulating policies: 4 of 4" in result.stderr
    assert imread("scores.png").std() > 0
    assert [path.name for path in Path().iterdir()] == ["scores.png"]


def test_csv_and_json_give_the_same_row_for_each_policy_and_seed():
    Path("settings.toml").write_text('[bidding]\nstrategy = "gcb"')
    words = ["--config", "settings.toml", "--nights", "1", "--first-seed", "5"]
    as_csv = pd.read_csv(io.StringIO(simulate(*words, "--format", "csv").stdout))
    as_json = pd.DataFrame(json.loads(simulate(*words, "--format", "json").stdout))
    assert as_csv.policy.tolist() == ["gcb", "hold", "rule", "clairvoyant"]
    assert set(as_csv.seed) == {5}
    pd.testing.assert_frame_equal(as_csv, as_json.astype(as_csv.dtypes))


def test_a_strategy_that_fails_is_named_and_does_not_pass_for_one_that_holds(monkeypatch):
    def broken(*_):
        raise ValueError("no luck")

    monkeypatch.setattr("adsopt.bidding.results.check_bids", broken)
    result = simulate("--strategy", "gcb", "--nights", "1", expect=1)
    assert "no luck" in result.stderr
    assert not result.stdout


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--plot", "scores.txt"], "must end in"),
        (["--plot", "nowhere/scores.png"], "no folder nowhere"),
        (["--campaigns", "0"], "--campaigns"),
        (["--config", "missing.toml"], "Cannot read missing.toml"),
    ],
)
def test_a_mistake_is_refused_before_any_night_is_played(words, message):
    result = simulate(*words, expect=2)
    assert message in result.stderr
    assert "Simulating" not in result.stderr
