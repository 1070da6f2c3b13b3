"""The widest campaign with the finest bids fits a small machine."""

import os
import resource
import subprocess
from itertools import product
from string import ascii_uppercase

from tests.agency import INSTALLED, portfolio
from tests.nights import NIGHT


def cap_memory_and_time():
    resource.setrlimit(resource.RLIMIT_AS, (2 * 2**30,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (120,) * 2)


def test_fine_steps_huge_limits_and_every_country_stay_within_caps(sqlite_agency):
    countries = ["".join(code) for code in product(ascii_uppercase, repeat=2)][:250]
    limits = {"bid_step": 1e-9, "min_bid": 0, "max_bid": 1e12, "daily_budget": 1e12}
    sqlite_agency.load(portfolio(1, countries, searches=60, days=20, **limits))
    subprocess.run(
        [INSTALLED, *NIGHT, "--quiet", "--database", sqlite_agency.url],
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},  # each thread reserves address space
        preexec_fn=cap_memory_and_time,
        check=True,
    )
    assert sqlite_agency.dated("bid_suggestions").suggested_bid.notna().sum() == 750
