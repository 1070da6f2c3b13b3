"""What must not change a bid."""

from datetime import timedelta

import pandas as pd
import pytest

from adsopt.pipeline import batches, market, run
from tests.agency import AS_OF, KEY, Agency, day, portfolio

FORECASTS = ["expected_clicks", "expected_cost", "expected_revenue"]


def stored(agency):
    return agency.dated("bid_suggestions").set_index(KEY).sort_index()


def assert_same(rows, expected):
    bids = ["current_bid", "suggested_bid", "base_bid", "device_multiplier", "reason"]
    pd.testing.assert_frame_equal(rows[bids], expected[bids], check_exact=True)
    pd.testing.assert_frame_equal(rows[FORECASTS], expected[FORECASTS], rtol=2e-5)


def test_the_other_database_in_another_row_order(published, url):
    tables = portfolio(4, min_roi=8.5)
    shuffled = {name: rows.sample(frac=1, random_state=1) for name, rows in tables.items()}
    other = Agency(url).set_up().load(shuffled)
    assert_same(other.suggest(), stored(published))
    pd.testing.assert_frame_equal(other.plans(), published.plans())


@pytest.mark.parametrize("forgotten", [[], ["market_priors"]])
def test_one_hotel_gets_the_full_runs_bids(published, forgotten):
    full = stored(published)
    published.sql(*(f"DELETE FROM {table}" for table in ["bid_suggestions", *forgotten]))
    assert_same(published.suggest("--hotel", "0003"), full.loc[["0003"]])


def test_one_hotel_does_not_reuse_a_prior_from_before_a_late_load(published):
    published.sql(f"UPDATE observations SET cost = 1.3 * cost WHERE date > '{day(9)}'")
    alone = published.suggest("--hotel", "0003").loc[["0003"]]
    assert_same(alone, published.suggest().loc[["0003"]])


def test_batch_sizes_inside_and_outside_the_sample(published, monkeypatch):
    monkeypatch.setattr(market, "SAMPLE_HOTELS", 2)
    together = published.suggest()
    monkeypatch.setattr(run, "MAX_CHUNK_HOTELS", 1)
    monkeypatch.setattr(batches, "BATCH_HOTELS", 1)
    assert_same(published.suggest(), together)
    assert len(together) == 36


def test_a_rerun_never_steps_twice(published):
    first, anchors = stored(published), published.read("bid_anchors")
    assert (first.suggested_bid != first.current_bid).any()
    published.apply(first)
    for _ in range(2):
        assert_same(published.suggest(), first)
    pd.testing.assert_frame_equal(published.read("bid_anchors"), anchors)


def test_the_next_night_steps_on_and_keeps_the_anchors(published):
    first, tomorrow = stored(published), AS_OF + timedelta(1)
    published.apply(first)
    newest = published.read(f"observations WHERE date = '{day(2)}'")
    published.insert("observations", newest.assign(date=day(1)))
    published.sql(f"UPDATE bids SET bid = 2 WHERE date = '{AS_OF}' AND device = 'tablet'")
    by_people = first.index.get_level_values("device") == "tablet"
    second = published.suggest(as_of=tomorrow)
    assert second.current_bid.tolist() == first.suggested_bid.mask(by_people, 2).tolist()
    new = published.dated("bid_anchors", tomorrow)
    assert new[["device", "bid"]].to_numpy().tolist() == [["tablet", 2]] * 12


def test_rows_for_later_days(published):
    first, tables = stored(published), portfolio(4, ["IT", "DE", "NA", "FR"], days=1, searches=2000)
    later = {"observations": day(1), "bids": day(-1), "metasearches_countries": day(-1)}
    for name, date in later.items():
        rows = tables[name].drop_duplicates(tables[name].columns.intersection(KEY))
        published.insert(name, rows.assign(date=date))
    published.suggest(as_of=day(-1))
    assert_same(published.suggest("--publish"), first)


def test_a_currency_worth_a_hundredth(published):
    before, some = stored(published), "WHERE hotel_id IN ('0001', '0002')"
    published.sql(
        f"UPDATE hotels SET currency = 'JPY' {some}",
        f"UPDATE bids SET bid = round(bid * 100) {some}",
        "UPDATE observations SET bid_device = round(bid_device * 100), cost = cost * 100, "
        f"conversion_value = conversion_value * 100 {some}",
        f"UPDATE constraints SET daily_budget = 100000, min_bid = 5, max_bid = 500 {some}",
    )
    money = ["suggested_bid", "expected_cost", "expected_revenue"]
    change = published.suggest()[money] / before[money]
    assert change.loc[:"0002"].to_numpy() == pytest.approx(100, rel=0.02)
    assert change.loc["0003":].to_numpy() == pytest.approx(1, rel=0.01)
