import json
from datetime import date, timedelta

import pytest

from adsopt.store.outputs.runs import now
from tests.agency import day, portfolio
from tests.nights import NIGHT, small_portfolio


def log_run(agency, outcome, hours_ago=1, **more):
    start = (now() - timedelta(hours=hours_ago)).isoformat(" ")
    run = {"command": "nightly", "as_of": day(0), "version": "1", "settings": "{}"}
    agency.insert("runs", [run | {"start": start, "outcome": outcome} | more])


def test_it_shows_the_runs_and_the_age_of_the_data(agency):
    agency.load(portfolio(hotels=2, countries=["IT"], days=5))
    agency.sql(f"DELETE FROM observations WHERE hotel_id = '0002' AND date = '{day(2)}'")
    agency.sql(f"UPDATE observations SET date = '2199-01-01' WHERE date = '{day(6)}'")
    log_run(agency, "done")
    shown = agency.run("status").stdout
    assert f"Last night: for {day(0)}, done" in shown
    assert f"Newest observations: {day(2)}, " in shown
    assert "that day: 1 (0002)" in shown
    status = json.loads(agency.run("status", "--format", "json").stdout)
    assert (status["night"]["outcome"], status["hotels_behind"]) == ("done", ["0002"])
    assert agency.run("status", "--quiet").output == ""


def test_a_night_is_overdue_after_26_hours(agency):
    assert "No night has finished" in agency.run("status", expect=1).stderr
    log_run(agency, "done", hours_ago=27)
    assert "began 27 hours ago" in agency.run("status", expect=1).stderr
    agency.run("status", "--max-hours", 28)


def test_a_partial_night_exits_3_and_names_its_faults(sqlite_agency):
    log_run(sqlite_agency, "partial", message="Hotel 7 on google: no budget")
    assert "Hotel 7 on google" in sqlite_agency.run("status", expect=3).stderr


@pytest.mark.parametrize(
    "other", [{"command": "import"}, {"hotels": '["0001"]'}, {"as_of": day(1)}], ids=str
)
def test_only_a_whole_night_clears_a_failure(sqlite_agency, other):
    log_run(sqlite_agency, "done", as_of=day(1))
    log_run(sqlite_agency, "failed", message="Out of disk space.")
    log_run(sqlite_agency, "done", **other)
    assert "Out of disk space." in sqlite_agency.run("status", expect=1).stderr
    log_run(sqlite_agency, "done")
    sqlite_agency.run("status")


def test_a_run_for_one_hotel_is_no_night(sqlite_agency):
    sqlite_agency.load(small_portfolio()).run(*NIGHT, "--hotel", "0001")
    assert "No night has finished" in sqlite_agency.run("status", expect=1).stderr


def test_a_night_published_far_ahead_is_no_night(sqlite_agency):
    log_run(sqlite_agency, "done", hours_ago=27)
    log_run(sqlite_agency, "done", as_of="2199-01-01")
    assert "began 27 hours ago" in sqlite_agency.run("status", expect=1).stderr
    log_run(sqlite_agency, "done")
    log_run(sqlite_agency, "done", hours_ago=240, as_of=str(date.today()))
    assert f"Last night: for {day(0)}, done" in sqlite_agency.run("status").stdout


def test_a_night_for_tomorrow_counts_but_hides_no_later_failure(sqlite_agency):
    log_run(sqlite_agency, "done", hours_ago=0, as_of=str(date.today() + timedelta(1)))
    sqlite_agency.run("status")
    log_run(sqlite_agency, "failed", hours_ago=0, as_of=str(date.today()), message="Disk full.")
    assert "Disk full." in sqlite_agency.run("status", expect=1).stderr
