"""A file to fill in for each input table: every column, and a row to overwrite."""

from adsopt.files.layout import TableLayout

EXAMPLE = {
    "date": "2026-03-01",
    "hotel_id": "0042",
    "metasearch": "google",
    "user_country": "DE",
    "device": "mobile",
    "country": "IT",
    "name": "Hotel Example",
    "currency": "EUR",
    "average_booking_value": "320.00",
    "min_roi": "8",
    "daily_budget": "50.00",
    "min_bid": "0.10",
    "max_bid": "3.00",
    "bid_unit": "money",
    "goal": "revenue",
    "active": "yes",
    "is_open": "yes",
    "bid": "0.80",
    "impressions": "1204",
    "clicks": "31",
    "cost": "18.40",
    "conversions": "1",
    "conversion_value": "350.00",
    "eligible_impressions": "2600",
}


def template(layout: TableLayout) -> str:
    """CSV text, with the required columns first."""
    columns = [*layout.required, *layout.optional]
    example = EXAMPLE | ({"bid": ""} if layout.table == "observations" else {})
    return f"{','.join(columns)}\n{','.join(example.get(name, '') for name in columns)}\n"
