"""A sudden change must show within days, though the model's memory is a year long."""

import pytest

from tests.agency import day, portfolio


def with_halved_bookings(tables, hotels, since):
    rows = tables["observations"]
    hit = rows.hotel_id.isin(hotels) & (rows.date >= since)
    for column in ("conversions", "conversion_value"):
        rows[column] = rows[column].mask(hit, rows[column] / 2)
    return tables


@pytest.mark.parametrize("hit", [["0001"], ["0001", "0002", "0003"]])
def test_a_halved_booking_rate_sends_a_busy_campaign_into_recovery(sqlite_agency, hit):
    tables = portfolio(searches=2500, days=200, min_roi=7.5)
    bids = sqlite_agency.load(with_halved_bookings(tables, hit, day(11))).suggest()
    plans = sqlite_agency.plans().droplevel("metasearch")

    assert plans.index[plans.status == "recover"].tolist() == hit
    assert (plans.current_revenue / plans.current_cost)[hit].between(3.5, 7).all()
    assert (bids.suggested_bid < bids.current_bid)[hit].mean() > 0.7
