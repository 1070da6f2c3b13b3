import shutil

import pytest

from tests.agency import Agency, portfolio


@pytest.fixture(scope="session")
def first_night(tmp_path_factory):
    """The file of four hotels after one run. Their floors bind, so that a slip moves a bid."""
    path = tmp_path_factory.mktemp("night") / "agency.db"
    Agency(f"sqlite:///{path}").set_up().load(portfolio(4, min_roi=8.5)).suggest()
    return path


@pytest.fixture
def published(first_night, tmp_path):
    """A test's own copy of that night."""
    return Agency(f"sqlite:///{shutil.copy(first_night, tmp_path / 'published.db')}")
