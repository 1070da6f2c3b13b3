"""One campaign written row by row, and the portfolio that a night reads from it."""

import numpy as np

from adsopt.pipeline.batches import map_batches
from adsopt.pipeline.market import fit_market
from adsopt.pipeline.reading import check_loads, read_checked_portfolio, read_unchecked_days
from adsopt.pipeline.request import Request
from adsopt.pipeline.run import run_job
from adsopt.settings import DataSettings, Settings
from adsopt.store.db.database import Database
from tests.agency import AS_OF, day

CAMPAIGN = {"hotel_id": "0001", "metasearch": "google"}
ITALY = CAMPAIGN | {"user_country": "IT"}
DESKTOP = ITALY | {"device": "desktop"}


def campaign(agency, observations=(), bids=(), **constraints):
    """Hotel 0001 on google, open in Italy."""
    limits = {"min_roi": 6, "daily_budget": 1000, "min_bid": 0.05, "max_bid": 5} | constraints
    tables = {
        "hotels": [{"hotel_id": "0001", "country": "IT"}],
        "constraints": [CAMPAIGN | limits],
        "metasearches_countries": [opened(400)],
        "observations": observations,
        "bids": bids,
    }
    return agency.load({name: rows for name, rows in tables.items() if rows})


def opened(days_before, is_open=1, **columns):
    return ITALY | {"date": day(days_before), "is_open": is_open} | columns


def seen(days_before, **columns):
    figures = {"impressions": 100, "clicks": 10, "cost": 5, "conversions": 0}
    return DESKTOP | {"date": day(days_before)} | figures | columns


def bid(days_before, amount, **columns):
    return DESKTOP | {"date": day(days_before), "bid": amount} | columns


def read(agency, as_of=AS_OF, **data):
    settings = Settings(data=DataSettings(**data))
    calendar = settings.data.calendar(as_of)
    with Database(settings, agency.url).reading() as snapshot:
        return first_hotel(snapshot, calendar)


def first_hotel(snapshot, calendar):
    settings = Settings().quality
    loads = check_loads(settings, snapshot, [read_unchecked_days(calendar, snapshot, ["0001"])])
    return read_checked_portfolio(calendar, settings, loads, snapshot, ["0001"])


def only_batch(agency):
    """All the hotels, with their market, as a strategy is given them."""

    def job(run):
        return map_batches(run, fit_market(run), lambda batch: batch, "")

    [batch] = run_job(Database(Settings(), agency.url), Request(AS_OF), job)
    return batch


def same(found, expected):
    """Equal but for the arithmetic's noise, with NaN in the same places."""
    np.testing.assert_allclose(np.asarray(found, float), expected, rtol=1e-9, atol=1e-12)
