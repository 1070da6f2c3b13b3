"""From a closure or an end, through the exported zeros, to the restored bids."""

import pandas as pd
import pytest

from tests.agency import KEY, day, portfolio

BIDS = {"desktop": 1.2, "mobile": 0.96, "tablet": 0.0}  # a person has switched the tablet off
IT = {"hotel_id": "0001", "metasearch": "google", "user_country": "IT"}


def hotels(agency, *, lists_bids=True):
    """Two hotels with locked bids, so that no advice differs from the current bid."""
    tables = portfolio(2, ["IT", "DE"], days=40, bid_unit="money")
    seen, subs = tables["observations"], tables["bids"][KEY].drop_duplicates()
    is_off = (seen.device == "tablet") & (seen.date >= day(20))
    seen.loc[is_off, ["bid_device", "impressions", "clicks", "cost"]] = 0
    seen.loc[is_off, ["conversions", "conversion_value"]] = 0
    off = subs[subs.device == "tablet"].assign(date=day(20), bid=0)
    tables["bids"] = pd.concat([tables["bids"], off])[: None if lists_bids else 0]
    locks = subs.device.map(BIDS)
    tables["bid_limits"] = subs.assign(min_bid=locks, max_bid=locks)[locks > 0]
    return agency.load({name: rows for name, rows in tables.items() if len(rows)})


def switch(agency, ago, is_open, countries=("IT",)):
    rows = [IT | {"user_country": c, "date": day(ago), "is_open": is_open} for c in countries]
    agency.insert("metasearches_countries", rows)


def end(agency, ago):
    agency.sql(f"UPDATE constraints SET end_date = '{day(ago)}' WHERE hotel_id = '0001'")


STOPS = {
    "country": (lambda a: switch(a, 2, 0), lambda a: switch(a, 0, 1), ["IT"], "has closed IT"),
    "hotel": (
        lambda a: switch(a, 2, 0, ["DE", "IT"]),
        lambda a: switch(a, 0, 1, ["DE", "IT"]),
        ["DE", "IT"],
        "has closed DE",
    ),
    "end": (lambda a: end(a, 3), lambda a: end(a, -30), ["DE", "IT"], "has ended"),
}


def night(agency, ago, *words):
    """Suggests, exports the changes and records them. Returns them, and the export's warnings."""
    agency.suggest(as_of=day(ago))
    export = "export", "bids.csv", "--as-of", day(ago), "--overwrite", "--changes", "--micros"
    warnings = agency.run(*export, *words).stderr
    rows = pd.read_csv("bids.csv", dtype={"hotel_id": str})
    if len(rows):
        agency.run("import", "bids", "bids.csv")
    return rows.set_index(["hotel_id", "user_country", "device"]).bid.to_dict(), warnings


@pytest.mark.parametrize("lists_bids", [True, False])
@pytest.mark.parametrize("kind", STOPS)
def test_bids_go_to_zero_and_come_back(agency, kind, lists_bids):
    stop, resume, countries, warning = STOPS[kind]
    earlier = {("0001", c, device): bid for c in countries for device, bid in BIDS.items()}
    stop(hotels(agency, lists_bids=lists_bids))
    bids, warnings = night(agency, 2, "--hotel", "0001")
    assert bids == dict.fromkeys(earlier, 0)
    assert f"Hotel 0001 on google {warning}" in warnings
    assert night(agency, 1) == ({}, "")
    resume(agency)
    agency.suggest()  # so that the next is a rerun
    assert night(agency, 0) == (earlier, "")
    assert night(agency, 0) == ({}, "")


def test_pruning_forgets_no_end(sqlite_agency):
    agency = hotels(sqlite_agency)
    end(agency, 17)
    agency.sql(f"DELETE FROM observations WHERE hotel_id = '0001' AND date >= '{day(16)}'")
    night(agency, 16)
    night(agency, 1)
    agency.run("prune", "--keep-days", 14)
    end(agency, -30)
    assert night(agency, 0)[0]["0001", "IT", "desktop"] == 1.2


def test_a_zero_after_the_reopening_is_a_persons(sqlite_agency):
    agency = hotels(sqlite_agency)
    switch(agency, 2, 0)
    night(agency, 2)
    switch(agency, 1, 1)
    agency.insert("bids", [IT | {"device": "mobile", "date": day(1), "bid": 0}])
    assert list(night(agency, 0)[0].values()) == [1.2, 0, 0]


def test_a_device_switched_off_before_the_start_stays_off(sqlite_agency):
    agency = hotels(sqlite_agency)
    agency.sql(f"UPDATE constraints SET start_date = '{day(0)}'")
    agency.insert("bids", [IT | {"device": "mobile", "date": day(1), "bid": 0}])
    night(agency, 1)
    assert agency.suggest().suggested_bid["0001", "google", "IT", "mobile"] == 0


def test_an_inactive_campaign_is_left_alone(sqlite_agency):
    agency = hotels(sqlite_agency)
    end(agency, 3)
    agency.sql("UPDATE constraints SET active = 0 WHERE hotel_id = '0001'")
    assert night(agency, 0) == ({}, "")
