import io
import os
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from tests.agency import AS_OF, KEY, day

FORMULA = "=SUM(A1)"
# Germany's base changes, and its tablet has no advice. Namibia holds. France has no advice at all.
NIGHT = [
    ["DE", "desktop", 1.9, 2.01, 2.01, 1.0],
    ["DE", "mobile", 1.005, 1.005, 2.01, 0.5],
    ["DE", "tablet", 4.02, None, 2.01, 2.0],
    ["NA", "desktop", 0.57, 0.57, 0.57, 1.0],
    ["FR", "desktop", 1.0, None, None, None],
]


def with_night(agency, bid_unit="money", currency="EUR", night=NIGHT, status="grow"):
    campaign = {"hotel_id": "0042", "metasearch": "google"}
    dated = campaign | {"as_of": str(AS_OF), "reason": "Because."}
    columns = [*KEY[2:], "current_bid", "suggested_bid", "base_bid", "device_multiplier"]
    bids = pd.DataFrame(night, columns=columns).assign(**dated)
    limits = {"min_roi": 6, "daily_budget": 50, "min_bid": 0.1, "max_bid": 5, "bid_unit": bid_unit}
    tables = {
        "hotels": [{"hotel_id": "0042", "country": "IT", "name": FORMULA, "currency": currency}],
        "constraints": [campaign | limits],
        "campaign_plans": [dated | {"strategy": "pooled", "status": status, "currency": currency}],
        "bid_suggestions": bids.assign(bid_in_force=bids.current_bid),
    }
    return agency.load(tables)


def export(agency, *words, expect=0):
    return agency.run("export", "--as-of", AS_OF, *words, expect=expect)


def printed(agency, *words):
    return pd.read_csv(io.StringIO(export(agency, *words).stdout), dtype=str, na_filter=False)


def test_each_advised_country_comes_whole(agency):
    rows = printed(with_night(agency))
    assert rows[
        ["user_country", "suggested_bid", "bid", "device_multiplier"]
    ].to_numpy().tolist() == [
        ["DE", "2.01", "2.01", "1.0"],
        ["DE", "1.005", "1.005", "0.5"],
        ["DE", "", "4.02", "2.0"],
        ["NA", "0.57", "0.57", "1.0"],
    ]
    assert (set(rows.hotel_id), set(rows.hotel_name)) == ({"0042"}, {f"'{FORMULA}"})


def test_changes_keep_the_devices_that_share_a_changed_base(sqlite_agency):
    rows = printed(with_night(sqlite_agency), "--changes")
    assert (rows.user_country.tolist(), set(rows.base_bid)) == (["DE"] * 3, {"2.01"})


def test_a_hold_is_a_change_once_earlier_advice_is_in_force(sqlite_agency):
    with_night(sqlite_agency).sql("UPDATE bid_suggestions SET bid_in_force = 0.6")
    assert "NA" in set(printed(sqlite_agency, "--changes").user_country)


@pytest.mark.parametrize("name", ["bids.csv", "bids.xlsx"])
def test_a_night_without_changes_gives_a_header(sqlite_agency, name):
    result = export(with_night(sqlite_agency, night=NIGHT[3:]), name, "--changes", "--micros")
    rows = (pd.read_csv if name.endswith("csv") else pd.read_excel)(name)
    assert ("Wrote 0 bids" in result.stdout, rows.empty, "base_bid" in rows) == (True, True, True)


@pytest.mark.parametrize(
    ("unit", "micros"), [("money", {"2010000", "570000"}), ("percent", {"20100", "5700"})]
)
def test_micros_are_exact(sqlite_agency, unit, micros):
    assert set(printed(with_night(sqlite_agency, unit), "--micros").base_bid_micros) == micros


@pytest.mark.parametrize(
    ("unit", "currency", "message"), [(None, "EUR", "Set bid_unit"), ("money", "JPY", "is finer")]
)
def test_micros_are_never_guessed_or_rounded(sqlite_agency, unit, currency, message):
    agency = with_night(sqlite_agency, unit, currency)
    assert message in export(agency, "bids.csv", "--micros", expect=1).stderr
    assert not Path("bids.csv").exists()


def test_text_stays_text_in_a_workbook(sqlite_agency):
    export(with_night(sqlite_agency), "bids.xlsx")
    header, first = list(openpyxl.load_workbook("bids.xlsx").active)[:2]
    cells = {
        name.value: (cell.value, cell.data_type) for name, cell in zip(header, first, strict=True)
    }
    assert (cells["hotel_id"], cells["hotel_name"]) == (("0042", "s"), (FORMULA, "s"))
    assert cells["base_bid"] == (2.01, "n")


@pytest.mark.parametrize("name", ["bids.csv", "bids.xlsx"])
def test_an_exported_file_can_be_imported_as_the_bids_in_force(sqlite_agency, name):
    export(with_night(sqlite_agency), name)
    sqlite_agency.run("import", "bids", name)
    bids = sqlite_agency.read("bids")
    assert (sorted(bids.bid), set(bids.date)) == ([0.57, 1.005, 2.01, 4.02], {str(AS_OF)})


def test_what_the_file_cannot_do_is_said(sqlite_agency):
    night = [NIGHT[0], ["DE", "mobile", None, None, None, None]]
    warnings = export(with_night(sqlite_agency, night=night, status="pause")).stderr
    assert "Pause it on the platform" in warnings
    assert "hotel 0042 google DE mobile" in warnings


@pytest.mark.parametrize("status", ["bad data", "skipped"])
def test_a_campaign_stopped_by_a_fault_is_named(sqlite_agency, status):
    warnings = export(with_night(sqlite_agency, status=status)).stderr
    assert "1 campaign without new advice, such as hotel 0042 google" in warnings


def test_a_file_is_replaced_only_on_request_and_only_whole(sqlite_agency, monkeypatch):
    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    agency, path = with_night(sqlite_agency), Path("out/bids.csv")
    path.parent.mkdir()
    path.write_text("yesterday")
    assert "--overwrite" in export(agency, path, expect=2).stderr
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full_disk)
        assert "No space left" in export(agency, path, "--overwrite", expect=1).stderr
    assert (path.read_text(), list(path.parent.iterdir())) == ("yesterday", [path])
    export(agency, path, "--overwrite")
    assert path.read_text() == export(agency).stdout


def test_another_night_or_hotel_is_never_given_instead(sqlite_agency):
    agency = with_night(sqlite_agency)
    assert f"--as-of {AS_OF}" in agency.run("export", "--as-of", "2026-06-16", expect=1).stderr
    assert "such as 0042" in export(agency, "--hotel", "42", expect=1).stderr
    assert "such as google" in export(agency, "--metasearch", "kayak", expect=1).stderr


def test_a_night_published_far_ahead_is_exported_with_a_warning(sqlite_agency):
    run = {"command": "nightly", "outcome": "done", "version": "1", "settings": "{}"}
    sqlite_agency.insert("runs", [run | {"as_of": day(0), "start": f"{day(9)} 12:00:00"}])
    assert f"days before {AS_OF}, without the data" in export(with_night(sqlite_agency)).stderr
