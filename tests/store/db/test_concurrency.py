"""Two runs at once, and a load in the middle of a night."""

import os
import sqlite3
from contextlib import closing

import pytest
import sqlalchemy as sa

from adsopt.settings import Settings
from adsopt.store.db.database import Database
from adsopt.store.outputs.runs import recorded
from tests.agency import Agency, day
from tests.nights import (
    MID_READ,
    NIGHT,
    before,
    contents,
    old_and_new_night,
    outcomes,
    small_portfolio,
)

LOAD = [
    f"UPDATE observations SET cost = 1.5 * cost WHERE date > '{day(30)}'",
    "UPDATE bids SET bid = 1.1 * bid",
]


def test_a_second_run_names_the_first_and_a_dry_run_still_works(agency, tmp_path):
    agency.load(small_portfolio())
    with recorded(Database(Settings(), agency.url), "import", None):
        message = agency.run(*NIGHT, expect=1).stderr
        agency.run(*NIGHT, "--dry-run")
        assert "running" in agency.run("status", expect=1).stdout
    assert f"in use by adsopt import (process {os.getpid()} on " in message
    assert outcomes(agency) == ["running"]
    agency.run(*NIGHT)
    assert list(tmp_path.glob("agency.db?*")) == []


def test_a_link_to_the_file_shares_its_lock(sqlite_agency, tmp_path):
    (tmp_path / "link.db").symlink_to("agency.db")
    with recorded(Database(Settings(), sqlite_agency.url), "import", None):
        assert "in use by" in Agency("sqlite:///link.db").run("prune", expect=1).stderr


def test_databases_on_one_server_have_their_own_locks(server, server_agency):
    server.sql("CREATE DATABASE IF NOT EXISTS other")
    other = Agency(server.url.replace("/ads?", "/other?")).set_up()
    with recorded(Database(Settings(), server_agency.url), "import", None):
        other.run("prune")
    assert outcomes(other) == ["done"]


def test_a_load_in_the_middle_of_a_night_is_not_seen(agency):
    _, new = old_and_new_night(agency)
    if agency.engine.name == "sqlite":
        agency.sql("PRAGMA journal_mode = WAL")
    with before(MID_READ, lambda: agency.sql(*LOAD)):
        agency.run(*NIGHT)
    assert contents(agency) == new
    agency.run(*NIGHT)
    assert contents(agency) != new


def test_without_wal_a_load_must_wait_for_the_night(sqlite_agency):
    _, new = old_and_new_night(sqlite_agency)

    def load():
        with pytest.raises(sa.exc.OperationalError, match="locked"):
            Agency(f"{sqlite_agency.url}?timeout=0").sql(*LOAD)

    with before(MID_READ, load):
        sqlite_agency.run(*NIGHT)
    assert contents(sqlite_agency) == new


def test_a_busy_file_is_tried_again_and_then_named(sqlite_agency):
    sqlite_agency.configure("[database]\nconnect_seconds = 1\nretries = 1")
    with closing(sqlite3.connect("agency.db")) as loader:
        loader.execute("BEGIN EXCLUSIVE")
        log = sqlite_agency.run(*NIGHT, expect=1).stderr
    assert log.count("Trying again") == 1
    assert "is locked by another program" in log
