"""The history has bids of 1.20, 0.96 and 0.72 for its last 30 days; advice is written beside it."""

import pytest
import sqlalchemy as sa

from tests.agency import day, portfolio
from tests.report.pages import number, report, table, text

IN_FORCE = {"desktop": 1.2, "mobile": 0.96, "tablet": 0.72}
CAMPAIGN = {"hotel_id": "0001", "metasearch": "google", "reason": ""}


def publish(agency, ago, revenue=500, **bids):
    """Each bid is (current, suggested). By default it was advised to rise to the one in force."""
    night = CAMPAIGN | {"as_of": day(ago)}
    plan = {"strategy": "pooled", "status": "grow", "currency": "EUR", "expected_cost": 50}
    agency.insert("campaign_plans", [night | plan | {"expected_revenue": revenue}])
    costs = {"desktop": 30, "mobile": 19, "tablet": 1}
    rows = [
        night
        | {"user_country": "IT", "device": device, "expected_cost": costs[device]}
        | dict(zip(["current_bid", "suggested_bid"], bids.get(device, (0.5, bid)), strict=True))
        for device, bid in IN_FORCE.items()
    ]
    agency.insert("bid_suggestions", rows)


@pytest.mark.parametrize(
    "only_source", ["DELETE FROM bids", "UPDATE observations SET bid_device = NULL"]
)
def test_forecasts_are_judged_only_where_the_advice_was_applied(agency, only_source):
    tables = portfolio(hotels=1, countries=["IT"])
    agency.load(tables).sql(only_source)
    publish(agency, 1)  # its results are not in yet
    publish(agency, 3)
    publish(agency, 4, desktop=(1.2, 1.5))  # ignored
    publish(agency, 5, tablet=(0.72, 0.9))  # ignored, but it carries 2% of the spend
    publish(agency, 6, desktop=(1.0, 1.204), mobile=(0.96, 0.96))  # rounded, and held
    publish(agency, 7, desktop=(1.2, 1.21))  # ignored, though the change is as small as rounding
    publish(agency, 30)  # too old
    page = report(agency)
    assert "79% of the advised changes were applied (11 of 14)" in text(page)
    assert "3 of 5 campaign days" in text(page)
    seen = tables["observations"][lambda rows: rows.date.isin([day(3), day(5), day(6)])]
    ((_, days, forecast, cost, _, _, revenue, *_),) = table(page, "forecasts")
    assert (days, forecast) == ("3", "150.00")
    assert number(cost) == pytest.approx(seen.cost.sum())
    assert number(revenue) == pytest.approx(seen.conversion_value.sum())


def test_a_missed_load_is_not_a_day_of_zeros_and_unvalued_bookings_count(sqlite_agency):
    tables = portfolio(hotels=4)
    sqlite_agency.load(tables).sql(
        f"DELETE FROM observations WHERE date = '{day(4)}'",
        "UPDATE observations SET conversion_value = NULL",
        "UPDATE hotels SET average_booking_value = 100",
    )
    publish(sqlite_agency, 3)
    publish(sqlite_agency, 4)
    seen = tables["observations"].query(f"hotel_id == '0001' and date == '{day(3)}'")
    (row,) = table(report(sqlite_agency), "forecasts")
    assert (row[1], number(row[6])) == ("1", 100 * seen.conversions.sum())


@pytest.mark.parametrize(("forecast", "is_named"), [(1_500, False), (50_000, True)])
def test_revenue_far_behind_its_forecast_needs_attention(sqlite_agency, forecast, is_named):
    publish(sqlite_agency.load(portfolio(hotels=1)), 3, revenue=forecast)
    assert ("Behind its forecast" in report(sqlite_agency)) == is_named


def test_a_bid_in_force_is_looked_up_by_its_whole_key(sqlite_agency):
    """Scanning a hotel's bids for each suggestion takes minutes once they change nightly."""
    publish(sqlite_agency.load(portfolio(hotels=1)), 3)
    plan = []

    def explain(connection, cursor, statement, values, *_):
        if "is_applied" in statement:
            plan.extend(cursor.connection.execute(f"EXPLAIN QUERY PLAN {statement}", values))

    sa.event.listen(sa.Engine, "before_cursor_execute", explain)
    try:
        report(sqlite_agency)
    finally:
        sa.event.remove(sa.Engine, "before_cursor_execute", explain)
    lookups = [step for *_, step in plan if " bids " in step]
    assert lookups
    assert all("device=?" in step for step in lookups)
