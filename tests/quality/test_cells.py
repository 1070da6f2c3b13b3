"""Odd cells in each input table: each is cleaned or named, and harms no other hotel."""

import numpy as np
import pandas as pd
import pytest

from tests.agency import AS_OF, KEY, day, portfolio

INFINITY = "9e999"
CONSTRAINT_NUMBERS = ["min_roi", "daily_budget", "min_bid", "max_bid"]
OBSERVED = ["impressions", "clicks", "cost", "conversions", "conversion_value", "bid_device"]


def odd_values(agency):
    """MariaDB itself refuses text and infinity in a number column."""
    return ["-1", "'n/a'", f"-{INFINITY}"] if agency.engine.name == "sqlite" else ["-1"]


def test_an_odd_constraint_is_named_and_costs_only_its_campaign(agency):
    cases = [(name, v) for name in CONSTRAINT_NUMBERS for v in ["NULL", *odd_values(agency)]]
    cases += [(name, "-1") for name in ("monthly_budget", "total_budget", "bid_step")]
    agency.load(portfolio(len(cases) + 1, ["IT"], days=20))
    for hotel, (column, value) in enumerate(cases, 1):
        agency.sql(f"UPDATE constraints SET {column} = {value} WHERE hotel_id = '{hotel:04}'")
    bids, plans = agency.suggest(expect=3), agency.plans()
    for reason, (column, _) in zip(plans.reason, cases, strict=False):
        assert f"{column} is not a number of 0 or more" in reason
    assert list(bids.suggested_bid.notna()) == [False] * 3 * len(cases) + [True] * 3


def test_odd_observations_are_dropped_and_counted(agency):
    agency.load(portfolio(1))
    extra = [INFINITY] if agency.engine.name == "sqlite" else []
    cases = [(name, value) for name in OBSERVED for value in [*odd_values(agency), *extra]]
    cases += [(name, "NULL") for name in OBSERVED[:4]]
    for ago, (column, value) in enumerate(cases, 2):
        row = f"date = '{day(ago)}' AND device = 'mobile' AND user_country = 'NA'"
        agency.sql(f"UPDATE observations SET {column} = {value} WHERE {row}")
    summary = agency.run("suggest-bids", "--as-of", AS_OF).stdout
    assert f"{len(cases)} with a missing, negative or impossible number" in summary
    assert np.isfinite(agency.dated("bid_suggestions").expected_revenue).all()


def test_odd_bids_limits_and_switches_are_named(agency):
    values = odd_values(agency)
    agency.load(portfolio(3 * len(values) + 1, ["IT"], days=20))
    for place, value in enumerate(values):
        bid, limit, switch = (f"hotel_id = '{3 * place + step:04}'" for step in (1, 2, 3))
        agency.sql(
            f"UPDATE bids SET bid = {value} WHERE {bid}",
            f"INSERT INTO bid_limits ({', '.join(KEY)}, min_bid, max_bid) SELECT DISTINCT "
            f"{', '.join(KEY)}, 0.1, {value} FROM bids WHERE {limit}",
            f"UPDATE metasearches_countries SET is_open = {value} WHERE {switch}",
        )
    errors = agency.run("suggest-bids", "--as-of", AS_OF, expect=3).stderr
    for words in ("Add its row to the bids table", "Correct bid_limits", "is_open is neither"):
        assert errors.count(words) == len(values)
    assert agency.dated("bid_suggestions").suggested_bid.notna().sum() == 3


def test_spelling_order_later_rows_and_strays_change_no_bid(agency):
    tables = portfolio(2, ("GB", "NA"))
    tables["bid_limits"] = tables["bids"][KEY][:2].assign(min_bid=0.5, max_bid=0.5)
    tables = {name: rows.replace({"0001": "Alba"}) for name, rows in tables.items()}
    clean = agency.load(tables).suggest()
    agency.sql(*(f"DELETE FROM {name}" for name in tables))

    rows = tables["observations"]
    later = rows[rows.date == day(2)].assign(date=day(-30), cost=1e5)
    tables["observations"] = pd.concat([rows, later, rows[:99].assign(hotel_id="stray")])
    tables["bids"] = pd.concat([tables["bids"], tables["bids"][:3].assign(date=day(-1), bid=0)])
    for place, (name, table) in enumerate(tables.items()):
        table = table.replace({"GB": "UK"}).sample(frac=1, random_state=place)
        for column in {*KEY, "country", "currency"} & set(table):
            keeps_case = name == "constraints" and column == "hotel_id"
            table[column] = (table[column] if keeps_case else table[column].str.swapcase()) + " "
        agency.insert(name, table)
    pd.testing.assert_frame_equal(agency.suggest(), clean)


def test_infinite_ceilings_mean_none_and_a_zero_budget_means_pause(sqlite_agency):
    sqlite_agency.load(portfolio(2)).sql(
        f"UPDATE constraints SET daily_budget = {INFINITY}, max_bid = {INFINITY}",
        "UPDATE constraints SET daily_budget = 0 WHERE hotel_id = '0002'",
        "UPDATE hotels SET average_booking_value = 'unknown'",
    )
    bids = sqlite_agency.suggest()
    assert list(sqlite_agency.plans().status) == ["grow", "pause"]
    assert (bids.suggested_bid < bids.current_bid)["0002"].all()


def test_a_bid_last_seen_switched_off_stays_off(agency):
    agency.load(portfolio(1)).sql(
        "DELETE FROM bids WHERE device = 'tablet'",
        "UPDATE observations SET bid_device = 0, impressions = 0, clicks = 0, cost = 0, "
        "conversions = 0, conversion_value = 0 WHERE device = 'tablet'",
    )
    assert list(agency.suggest().suggested_bid[:, :, :, "tablet"]) == [0, 0, 0]


@pytest.mark.parametrize("days", [3, 99])
def test_clicks_that_all_lack_a_cost_hold_the_bids(sqlite_agency, days):
    sqlite_agency.load(portfolio(1, searches=200)).sql(
        f"UPDATE observations SET cost = 0 WHERE date > '{day(2 + days)}'"
    )
    bids = sqlite_agency.suggest(expect=3)
    assert (bids.suggested_bid == bids.current_bid).all()
