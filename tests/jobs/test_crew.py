"""Workers, local and on a real Dask cluster, give the bids of a single process."""

import os
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import pandas as pd
import pytest

from adsopt.errors import AdsoptError
from adsopt.jobs import suggest_bids, survey
from adsopt.jobs.crew import Crew
from adsopt.jobs.request import Request
from adsopt.settings import Settings
from adsopt.store.database import Database
from tests.agency import AS_OF, Agency, day, portfolio
from tests.generated import ROOT

PLAN_BATCH = suggest_bids.plan_batch


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    """Of five hotels, three teach the market, and the workers read the other two."""
    monkeypatch.setattr(survey, "SAMPLE_HOTELS", 3)
    monkeypatch.setattr(survey, "BATCH_HOTELS", 2)


def die_once(marker, strategy, batch):
    """Stands in for plan_batch, and kills the first worker that reaches the last hotel."""
    if "0005" in batch.portfolio.campaigns.hotel_id and not marker.exists():
        marker.touch()
        os.kill(os.getpid(), 9)
    return PLAN_BATCH(strategy, batch)


@pytest.fixture
def scheduler(tmp_path):
    """A scheduler and two workers on loopback, which nothing restarts."""
    file = tmp_path / "scheduler.json"
    common = ["--scheduler-file", file, "--host", "127.0.0.1", "--no-dashboard"]
    worker = ["worker", *common, "--nthreads", "1", "--no-nanny"]
    commands = [["scheduler", *common, "--port", "0", "--dashboard-address", "127.0.0.1:0"]]
    processes = [
        subprocess.Popen(
            [sys.executable, "-m", "dask", *words], cwd=ROOT, stderr=subprocess.DEVNULL
        )
        for words in [*commands, worker, worker]
    ]
    try:
        from distributed import Client

        with Client(scheduler_file=file, timeout=120, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
            address = client.scheduler.address
        yield address, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_local_workers_give_the_same_night(agency):
    alone = agency.load(portfolio(5)).suggest()
    plans = agency.plans()
    pd.testing.assert_frame_equal(agency.suggest("--workers", 2), alone)
    pd.testing.assert_frame_equal(agency.plans(), plans)


def test_a_cluster_gives_the_same_night_though_a_worker_is_killed(
    sqlite_agency, scheduler, monkeypatch
):
    address, workers = scheduler
    alone = sqlite_agency.load(portfolio(5)).suggest()
    monkeypatch.setattr(suggest_bids, "plan_batch", partial(die_once, Path("died").absolute()))
    pd.testing.assert_frame_equal(sqlite_agency.suggest("--scheduler", address), alone)
    time.sleep(0.2)
    assert [worker.poll() for worker in workers].count(-9) == 1


def test_a_killed_local_worker_is_replaced(sqlite_agency, monkeypatch):
    alone = sqlite_agency.load(portfolio(5)).suggest()
    marker = Path("died").absolute()
    monkeypatch.setattr(suggest_bids, "plan_batch", partial(die_once, marker))
    pd.testing.assert_frame_equal(sqlite_agency.suggest("--workers", 2), alone)
    assert marker.exists()


def test_nothing_is_published_if_a_load_arrives_meanwhile(mariadb_url):
    agency = Agency(mariadb_url).set_up().load(portfolio(5))
    database = Database(Settings.model_validate({"database": {"retries": 0}}), mariadb_url)

    def restate(step, done, total):
        agency.sql(f"UPDATE observations SET cost = cost * 1.01 WHERE date = '{day(30)}'")

    crew = Crew(database, 2, None)
    with pytest.raises(AdsoptError, match="inputs changed"):
        suggest_bids.suggest_bids(database, Request(AS_OF, crew=crew), progress=restate)
    crew.close()
    assert agency.read("bid_suggestions").empty


def test_a_scheduler_that_is_no_address_gets_a_clear_message(sqlite_agency):
    sqlite_agency.load(portfolio(1))
    words = ["suggest-bids", "--as-of", AS_OF, "--scheduler", "nonsense://"]
    assert "Cannot use the Dask scheduler" in sqlite_agency.run(*words, expect=1).stderr
