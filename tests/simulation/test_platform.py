import numpy as np
import pandas as pd
import pytest

from adsopt.settings import Settings
from adsopt.simulation import platform as platform_module
from adsopt.simulation.generator import make_market
from adsopt.simulation.history import past_reports
from adsopt.simulation.market import MOST_DAYS_LATE
from adsopt.simulation.platform import Platform
from adsopt.simulation.recipe import Recipe
from adsopt.simulation.tables import key_rows
from adsopt.store.db.database import Database
from tests.agency import KEY, Agency


def started(url, days, **recipe):
    market = make_market(Recipe(campaigns=4, **recipe))
    past = list(past_reports(market, days))
    return Platform(market, Database(Settings(), url), past), past


def test_the_database_holds_the_reports_up_to_the_delay_and_the_bids_in_force(url, monkeypatch):
    monkeypatch.setattr(platform_module, "ROWS_PER_WRITE", 300)
    platform, reports = started(url, days=10)
    market, agency = platform.market, Agency(url)
    reports += [
        platform.run_day(market.settable(1.2 * platform.bids) * platform.is_open) for _ in range(3)
    ]

    rows = agency.read("observations").astype({"date": str})
    by_day = rows.groupby("date")[["clicks", "conversions"]].sum()
    assert by_day.index[-1] == str(market.date(platform.day - 2))
    assert by_day.to_numpy().tolist() == [[r.clicks.sum(), len(r.bookings)] for r in reports[:-1]]
    assert (rows.impressions + rows.eligible_impressions.fillna(0) > 0).all()
    assert (
        rows.eligible_impressions.isna().groupby([rows.hotel_id, rows.metasearch]).all().sum() == 1
    )

    in_force = agency.read("bids").sort_values("date").drop_duplicates(KEY, keep="last")
    assert key_rows(market).merge(in_force, "left").bid.fillna(0).tolist() == platform.bids.tolist()
    assert len(agency.read("metasearches_countries")) == 4 * 12


def test_late_bookings_restate_a_day_until_all_have_arrived(sqlite_url):
    platform, past = started(sqlite_url, days=12, traffic="busy", scenario="late-bookings")

    def known():
        rows = Agency(sqlite_url).read(f"observations WHERE date < '{platform.market.date(-1)}'")
        return rows[["clicks", "conversions", "conversion_value"]].sum()

    at_first = known()
    for _ in range(MOST_DAYS_LATE):
        platform.run_day(platform.bids)
    in_the_end, values = known(), np.concatenate([day.bookings.value for day in past[:-1]])
    assert at_first.conversions < 0.95 * len(values)
    assert in_the_end.tolist() == pytest.approx([at_first.clicks, len(values), values.sum()])


def test_a_country_opened_tonight_has_a_row_and_no_bid(sqlite_url):
    platform, _ = started(sqlite_url, days=3)
    subs, agency = platform.market.subs, Agency(sqlite_url)
    row = np.flatnonzero(~subs.is_open)[0]
    platform.open((subs.campaign == 0) & (subs.country == subs.country[row]))
    opened = agency.read(f"metasearches_countries WHERE date = '{platform.market.date(0)}'")
    assert opened.user_country.tolist() == [subs.user_country[row]]
    assert pd.merge(agency.read("bids"), opened.drop(columns="date")).empty
