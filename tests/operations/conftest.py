import logging
import shutil
import tempfile
import warnings
from pathlib import Path

import pytest

from tests.agency import Agency
from tests.conftest import NO_SERVER
from tests.operations.server import MARIADBD, Server


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr("adsopt.store.database.LONGEST_PAUSE_SECONDS", 0)


@pytest.fixture(autouse=True)
def warnings_as_under_cron():
    """pytest shows deprecations that Python hides, and replaces an earlier command's hook."""
    warnings.simplefilter("ignore", DeprecationWarning)
    logging.captureWarnings(False)


@pytest.fixture(scope="session")
def installed_server():
    if MARIADBD is None:
        pytest.skip(NO_SERVER)
    folder = Path(tempfile.mkdtemp())  # pytest's own folders are too deep for a socket
    server = Server(folder)
    server.start()
    yield server
    server.kill()
    shutil.rmtree(folder)


@pytest.fixture
def server(installed_server):
    """Running, with an empty database, however the last test left it."""
    if installed_server.process.poll() is not None:
        installed_server.start()
    installed_server.sql(
        "DROP DATABASE IF EXISTS ads", "CREATE DATABASE ads", "DROP USER IF EXISTS adsopt@localhost"
    )
    return installed_server


@pytest.fixture
def server_agency(server):
    return Agency(server.url).set_up()
