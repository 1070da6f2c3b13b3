"""The settings reader gives settings or a clear refusal, whatever the file holds."""

import json
from contextlib import suppress
from datetime import date
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from adsopt.errors import UsageError
from adsopt.settings import MAX_FILE_BYTES, Settings, load_settings
from adsopt.store.db.database import Database
from tests.generated import ROOT

EXAMPLE = (ROOT / "config/adsopt.toml").read_bytes()
KEYS = [f"{name}.{key}" for name, section in Settings() for key, _ in section]
fuzz = settings(
    max_examples=150,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)

scalars = st.one_of(
    st.integers().map(str),
    st.floats().map(str),
    st.booleans().map(json.dumps),
    st.text().map(json.dumps),
    st.dates().map(str),
    st.times().map(str),
    st.sampled_from(["9" * 5000, "0x" + "f" * 5000, "1e999", '"IT"', '"pooled"', '"0.5"']),
)
values = st.recursive(
    scalars,
    lambda inner: st.one_of(
        st.lists(inner, max_size=3).map(lambda items: f"[{', '.join(items)}]"),
        st.tuples(st.text().map(json.dumps), inner).map(lambda pair: "{{{} = {}}}".format(*pair)),
    ),
    max_leaves=4,
)
URL_PIECES = ["ads", "/", ":", "@", "?", "&", "=", "%", "%00", "[", "]", "#", "-1", "é", " ", "ssl"]
urls = st.tuples(
    st.sampled_from(["sqlite://", "sqlite:///", "mysql://", "mariadb+x+y://", ""]),
    st.lists(st.sampled_from(URL_PIECES), max_size=10).map("".join),
).map("".join)


def load(content):
    path = Path("settings.toml")
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return load_settings(path)


def use_or_refuse(content):
    """Nothing is connected to: a Database opens on first use."""
    with suppress(UsageError):
        loaded = load(content)
        Database(loaded)
        assert loaded.data.calendar(date(2026, 6, 15)).memory_edges[0] == 0
        json.dumps(loaded.without_secrets(), allow_nan=False)


@fuzz
@given(st.dictionaries(st.sampled_from(KEYS + list(Settings.model_fields)), values, max_size=2))
def test_any_value_for_any_setting(lines):
    use_or_refuse("\n".join(f"{key} = {value}" for key, value in lines.items()))


@fuzz
@given(st.integers(0, len(EXAMPLE)), st.integers(0, 9), st.binary(max_size=9))
def test_any_damage_to_the_example(place, length, noise):
    use_or_refuse(EXAMPLE[:place] + noise + EXAMPLE[place + length :])


@fuzz
@given(urls)
def test_any_url(url):
    use_or_refuse(f"database.url = {json.dumps(url)}")


def test_all_mistakes_are_reported_together():
    with pytest.raises(UsageError) as refusal:
        load("trends = 1\n[bidding]\nconfidence = 2\nstratgy = 'gcb'\n[data]\ndelay_days = 'x'")
    named = [line.split(":")[0].strip() for line in str(refusal.value).splitlines()[1:]]
    assert set(named) == {"trends", "bidding.confidence", "bidding.stratgy", "data.delay_days"}


@pytest.mark.parametrize(
    ("content", "choices"),
    [
        ("[Bidding]\nstratgy = 'gcb'", "strategy, confidence"),
        ("[biding]", "data, quality, bidding"),
    ],
)
def test_an_unknown_setting_is_answered_with_the_known_ones(content, choices):
    with pytest.raises(UsageError, match=f"no such setting; choose from .*{choices}"):
        load(content)


def test_case_dashes_and_a_byte_order_mark_are_forgiven():
    loaded = load("\ufeff[Bidding]\r\nMax-Step = 0.2\r\nstrategy = 'GCB'\r\n")
    assert (loaded.bidding.max_step, loaded.bidding.strategy) == (0.2, "gcb")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a = 1".encode("utf-16"), "not UTF-8"),
        ("a = " + "[" * 5000, "not valid TOML"),
        ("#" * (MAX_FILE_BYTES + 1), "is it the settings file"),
        ("[bidding]\nconfidence = nan", "bidding.confidence"),
        ("[bidding]\nmin_step = 0.5", "min_step is above max_step"),
        ("[bidding]\nmax_step = 0.2\nMAX_STEP = 0.1", "given twice"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file_is_refused(content, cause):
    with pytest.raises(UsageError, match=cause):
        load(content)


@pytest.mark.parametrize(
    "line", ["url = mysql://a:s3cret@h/d", "url = ['mysql://a:s3cret@h/d']", "password = 's3cret'"]
)
def test_a_refusal_quotes_no_password(line):
    with pytest.raises(UsageError) as refusal:
        load(f"[database]\n{line}")
    assert "s3cret" not in str(refusal.value)
