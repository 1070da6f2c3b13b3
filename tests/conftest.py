import os
import uuid

import pytest
import sqlalchemy as sa

from tests.agency import Agency

NO_SERVER = "no MariaDB server: install mariadb-server and run `make test-mariadb`"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI") == "true":
        report.outcome = "failed"
    return report


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("ADSOPT_DATABASE_URL", "ADSOPT_CONFIG"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def sqlite_url(tmp_path):
    return f"sqlite:///{tmp_path}/agency.db"


@pytest.fixture
def mariadb_url():
    """An empty database of this test's own."""
    server = os.environ.get("ADSOPT_TEST_MARIADB") or pytest.skip(NO_SERVER)
    name = f"adsopt_{uuid.uuid4().hex}"
    with sa.create_engine(server, poolclass=sa.NullPool).connect() as connection:
        connection.exec_driver_sql(f"CREATE DATABASE {name}")
        yield sa.make_url(server).set(database=name).render_as_string(hide_password=False)
        connection.exec_driver_sql(f"DROP DATABASE {name}")


@pytest.fixture(params=["sqlite", "mariadb"])
def url(request):
    return request.getfixturevalue(f"{request.param}_url")


@pytest.fixture
def agency(url):
    """Empty tables, on each database in turn."""
    return Agency(url).set_up()


@pytest.fixture
def sqlite_agency(sqlite_url):
    """Empty tables, for behaviour in which the database plays no part."""
    return Agency(sqlite_url).set_up()
