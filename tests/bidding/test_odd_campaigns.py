"""Each hotel is odd in one way. Together or alone, each gets the rows that the contract owes it."""

import numpy as np
import pytest

from tests.agency import Agency, day, portfolio

NO_BIDS = "DELETE FROM bids WHERE {own}"
NO_BID_DEVICE = "UPDATE observations SET bid_device = NULL WHERE {own}"
ODDITIES = {
    "no bids table": [NO_BIDS],
    "unknown bid": [NO_BIDS + " AND device = 'tablet'", NO_BID_DEVICE],
    "bids from today": [
        NO_BID_DEVICE,
        NO_BIDS + f" AND date < '{day(30)}'",
        f"UPDATE bids SET date = '{day(0)}' WHERE {{own}}",
    ],
    "switched off": [
        f"UPDATE bids SET bid = 0, date = '{day(1)}' WHERE {{own}} AND date = '{day(30)}'"
    ],
    "no clicks": [
        "UPDATE observations SET clicks = 0, cost = 0, conversions = 0, conversion_value = 0 "
        "WHERE {own}"
    ],
    "never run": [NO_BIDS + " AND device = 'tablet'", "DELETE FROM observations WHERE {tablet}"],
    "locked": [
        "INSERT INTO bid_limits (hotel_id, metasearch, user_country, device, min_bid, max_bid) "
        "SELECT hotel_id, 'google', 'IT', 'tablet', 2, 2 FROM hotels WHERE {own}",
        "UPDATE constraints SET max_bid = 0.5 WHERE {own}",
    ],
    "percent": [
        "UPDATE constraints SET bid_unit = 'percent', max_bid = 30 WHERE {own}",
        "UPDATE hotels SET currency = 'JPY' WHERE {own}",
        "UPDATE bids SET bid = round(3 * bid, 2) WHERE {own}",
        "UPDATE observations SET bid_device = round(3 * bid_device, 2) WHERE {own}",
    ],
    "off step": ["UPDATE constraints SET bid_step = 0.05 WHERE {own}"],
    "no value": ["UPDATE observations SET conversion_value = NULL WHERE {own}"],
    "closed": ["DELETE FROM metasearches_countries WHERE {own}"],
}


def odd_agency(agency, hotels):
    tables = portfolio(len(hotels), ["IT"], days=40, min_roi=3)
    names = dict(zip(tables["hotels"].hotel_id, hotels, strict=True))
    agency.load({table: rows.replace({"hotel_id": names}) for table, rows in tables.items()})
    for hotel in hotels:
        own = f"hotel_id = '{hotel}'"
        tablet = f"{own} AND device = 'tablet'"
        agency.sql(*(change.format(own=own, tablet=tablet) for change in ODDITIES[hotel]))
    return agency


@pytest.fixture(scope="module")
def together(tmp_path_factory):
    agency = Agency(f"sqlite:///{tmp_path_factory.mktemp('odd')}/agency.db").set_up()
    return odd_agency(agency, ODDITIES).suggest(expect=3), agency.plans().status.droplevel(1)


@pytest.fixture
def bids(together):
    return together[0].droplevel(["metasearch", "user_country"])


def test_mariadb_gives_the_same_bids(together, mariadb_url):
    rows = odd_agency(Agency(mariadb_url).set_up(), ODDITIES).suggest(expect=3)
    assert rows.suggested_bid.equals(together[0].suggested_bid)
    assert rows.reason.equals(together[0].reason)


@pytest.mark.parametrize(
    ("hotel", "expected"),
    [("switched off", [0, 0, 0]), ("no clicks", [1.2, 0.96, 0.72]), ("closed", [])],
)
def test_a_database_with_nothing_to_learn_from(sqlite_agency, hotel, expected):
    assert odd_agency(sqlite_agency, [hotel]).suggest().suggested_bid.tolist() == expected


def test_every_open_sub_campaign_has_a_row_and_a_reason(together, bids):
    assert bids.groupby("hotel_id").size().to_dict() == dict.fromkeys(
        ODDITIES.keys() - {"closed"}, 3
    )
    assert bids.reason.str.endswith(".").all()
    assert (together[1]["closed"], together[1]["no value"]) == ("idle", "skipped")


def test_each_bid_is_a_base_times_a_whole_percent(bids):
    advised = bids[bids.suggested_bid > 0]
    percents = (100 * advised.device_multiplier).round()
    assert percents.between(10, 1000).all()
    np.testing.assert_allclose(advised.base_bid * percents / 100, advised.suggested_bid, rtol=1e-9)
    assert (advised.groupby("hotel_id").base_bid.nunique() == 1).all()


@pytest.mark.parametrize("hotel", ["no bids table", "bids from today"])
def test_either_source_of_bids_is_enough(bids, hotel):
    assert bids.current_bid[hotel].tolist() == [1.2, 0.96, 0.72]
    assert (bids.suggested_bid[hotel] > bids.current_bid[hotel]).all()


def test_traffic_without_a_known_bid_is_not_a_cold_start(bids):
    assert bids.suggested_bid["unknown bid"].isna().tolist() == [False, False, True]
    assert "bids table" in bids.reason["unknown bid", "tablet"]
    assert 0.05 <= bids.suggested_bid["never run", "tablet"] <= 1.2
    assert bids.reason["never run", "tablet"].startswith("First bid")


def test_a_lock_overrides_the_campaigns_limits_and_both_override_the_step(bids):
    assert bids.suggested_bid["locked"].tolist() == [0.5, 0.5, 2]


def test_a_percent_bid_is_not_money(bids):
    percent = bids.loc["percent"]
    assert (percent.suggested_bid / percent.current_bid).between(1.04, 1.1).all()
    price = percent.expected_cost / percent.expected_clicks
    assert price.tolist() == pytest.approx((0.8 * percent.suggested_bid / 3).tolist(), rel=0.1)


def test_a_bid_that_is_off_its_step_moves_onto_it(bids):
    assert bids.suggested_bid["off step"].tolist() == [1.25, 1.0, 0.75]
