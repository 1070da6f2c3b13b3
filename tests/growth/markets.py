import pandas as pd

from tests.agency import day, portfolio


def uneven(**limits):
    """0001 runs IT and DE. 0002 and 0003 also run FR, which is busy, and NA, which is quiet."""
    tables = portfolio(3, ("IT", "DE", "FR"), searches=100, days=35, **limits)
    quiet = portfolio(3, ("NA",), searches=10, days=35)
    for name in ("metasearches_countries", "bids", "observations"):
        rows = pd.concat([tables[name], quiet[name]], ignore_index=True)
        tables[name] = rows[(rows.hotel_id != "0001") | rows.user_country.isin(["IT", "DE"])]
    return tables


def open_country(agency, country, hotel="0001"):
    row = {"hotel_id": hotel, "metasearch": "google", "user_country": country}
    agency.insert("metasearches_countries", [row | {"date": day(0), "is_open": 1}])


def add_new_hotel(agency, hotel="0009", currency="EUR", **limits):
    agency.insert("hotels", [{"hotel_id": hotel, "country": "IT", "currency": currency}])
    usual = {"min_roi": 6, "daily_budget": 1000, "min_bid": 0.05, "max_bid": 5}
    agency.insert("constraints", [{"hotel_id": hotel, "metasearch": "google"} | usual | limits])
