import pandas as pd

from adsopt.growth.evidence import country_evidence, evidence_for
from tests.agency import portfolio
from tests.by_hand import only_batch


def evidence(agency, tables, homes=("IT",)):
    found = country_evidence(only_batch(agency.load(tables)).portfolio)
    return evidence_for(homes, found).set_index(["hotel_country", "user_country"])


def with_clicks(clicks, bookings=None):
    """Daily clicks by hotel and country, and the bookings that a click brings by country."""
    tables = portfolio(2, ("IT", "DE", "FR"), days=20)
    rows = tables["observations"].merge(
        pd.Series(clicks, name="daily").rename_axis(["hotel_id", "user_country"]).reset_index()
    )
    daily = rows.pop("daily")
    conversions = daily * rows.user_country.map(bookings or {}).fillna(0.02)
    tables["observations"] = rows.assign(
        eligible_impressions=100 * daily,
        impressions=20 * daily,
        clicks=daily,
        cost=daily * rows.bid_device,
        conversions=conversions,
        conversion_value=300 * conversions,
    )
    return tables


def test_a_country_that_only_a_large_hotel_runs_does_not_look_large(sqlite_agency):
    clicks = {("0001", "IT"): 100, ("0001", "FR"): 10, ("0002", "IT"): 4, ("0002", "DE"): 2}
    found = evidence(sqlite_agency, with_clicks(clicks), ["ES", "IT"])
    for home in ("IT", "ES"):
        assert found.rough_score[home].sort_values().index.tolist() == ["FR", "DE", "IT"]
    assert found.evidence_hotels["ES"].to_dict() == {"DE": 1, "FR": 1, "IT": 2}
    assert found.local_hotels.groupby("hotel_country").sum().to_dict() == {"ES": 0, "IT": 4}


def test_bookings_outweigh_a_few_more_clicks(sqlite_agency):
    clicks = {("0001", "IT"): 50, ("0001", "FR"): 40, ("0001", "DE"): 30}
    found = evidence(sqlite_agency, with_clicks(clicks, bookings={"DE": 0.04}))
    assert found.rough_score["IT"].idxmax() == "DE"


def test_faulty_campaigns_are_no_evidence(sqlite_agency):
    tables = portfolio(2, days=20)
    tables["constraints"] = tables["constraints"].assign(min_roi=-1)
    assert evidence(sqlite_agency, tables).empty
