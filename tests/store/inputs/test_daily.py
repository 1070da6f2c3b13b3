import numpy as np
import pytest

from adsopt.settings import Settings
from adsopt.store.db.database import Database
from adsopt.store.inputs.daily import read_daily
from tests.agency import AS_OF, day, portfolio
from tests.by_hand import first_hotel

DESKTOP = "device = 'desktop' AND user_country = 'GB'"


def desktop_days(agency):
    settings = Settings()
    with Database(settings, agency.url).reading() as snapshot:
        found = first_hotel(snapshot, settings.data.calendar(AS_OF))
        wanted = (found.subs.device == "desktop") & (found.subs.user_country == "GB")
        days = read_daily(snapshot, found, wanted)
    assert np.isnan(days.bid[~wanted]).all()
    return days.take(wanted)


def test_missing_rows_are_zeros_at_the_bid_in_force_and_broken_rows_are_not(agency):
    agency.load(portfolio(hotels=1, countries=("GB", "DE")))
    agency.sql(
        f"DELETE FROM observations WHERE {DESKTOP} AND date IN ('{day(30)}', '{day(31)}')",
        f"UPDATE observations SET cost = -1 WHERE {DESKTOP} AND date = '{day(5)}'",
    )
    days = desktop_days(agency)
    assert days.bid[0, 27:31].tolist() == [1.2, 1.2, 1.0, 1.0]
    assert (days.clicks[0, 27:31] > 0).tolist() == [True, False, False, True]
    assert np.flatnonzero(np.isnan(days.bid[0])).tolist() == [3]


def test_a_days_rows_merge_across_spellings_and_bids_may_be_unlisted(agency):
    tables = portfolio(hotels=1, countries=("GB", "DE"))
    rows = tables["observations"]
    del tables["bids"]
    agency.load(tables).insert(
        "observations", rows[rows.user_country == "GB"].assign(user_country="uk ")
    )
    agency.sql(f"DELETE FROM observations WHERE device = 'desktop' AND date = '{day(30)}'")
    days = desktop_days(agency)
    assert days.clicks[0, :7] == pytest.approx(2 * rows.clicks[:7])
    assert days.bid[0, 27:30].tolist() == [1.2, 1.0, 1.0]


def test_days_before_a_country_opened_are_not_zeros(sqlite_agency):
    sqlite_agency.load(portfolio(hotels=1, countries=("GB", "DE"))).sql(
        f"DELETE FROM observations WHERE user_country = 'GB' AND date < '{day(11)}'",
        f"UPDATE metasearches_countries SET date = '{day(11)}' WHERE user_country = 'GB'",
    )
    assert np.flatnonzero(desktop_days(sqlite_agency).bid[0] > 0).tolist() == list(range(10))


def test_a_row_without_its_own_bid_takes_the_listed_one_and_searches_may_be_unknown(agency):
    agency.load(portfolio(hotels=1, countries=("GB", "DE")))
    before = desktop_days(agency)
    agency.sql(
        "UPDATE observations SET bid_device = NULL",
        f"UPDATE observations SET eligible_impressions = NULL "
        f"WHERE {DESKTOP} AND date = '{day(4)}'",
    )
    days = desktop_days(agency)
    assert days.bid.tolist() == before.bid.tolist()
    assert np.flatnonzero(np.isnan(days.eligible_impressions)).tolist() == [2]


def test_a_date_or_a_listed_bid_with_a_comma_shifts_no_other_day(sqlite_agency):
    sqlite_agency.load(portfolio(hotels=1, countries=("GB", "DE")))
    before = desktop_days(sqlite_agency)
    sqlite_agency.sql(
        f"UPDATE observations SET date = date || ', noon' WHERE {DESKTOP} AND date = '{day(4)}'",
        "UPDATE bids SET bid = '1,5' WHERE device = 'mobile'",
    )
    days = desktop_days(sqlite_agency)
    assert (days.bid.tolist(), days.cost.tolist()) == (before.bid.tolist(), before.cost.tolist())
