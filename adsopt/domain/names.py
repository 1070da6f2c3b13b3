"""The words that tables, settings and commands share. In each choice, the first is the default."""

from typing import Literal, get_args

CAMPAIGN = ["hotel_id", "metasearch"]
COUNTRY = [*CAMPAIGN, "user_country"]
SUBCAMPAIGN = [*COUNTRY, "device"]

DEVICES = ("desktop", "mobile", "tablet")
OTHER_DEVICE = "other"  # costs money, but takes no bid
UNKNOWN_COUNTRY = "ZZ"  # for traffic that the publisher could not place, which still costs money
COUNTRY_ALIASES = {"UK": "GB"}

Strategy = Literal["pooled", "gcb-safe", "gcb", "adcomb"]
OpeningMethod = Literal["forecast", "ranking"]
Detector = Literal["calibrated", "cusum", "adwin"]
ColdStartMethod = Literal["pooled", "combine"]
InputTable = Literal[
    "hotels", "constraints", "bid_limits", "metasearches_countries", "bids", "observations"
]
INPUT_TABLES: tuple[InputTable, ...] = get_args(InputTable)


def campaign_name(hotel_id: str, metasearch: str) -> str:
    return f"Hotel {hotel_id} on {metasearch}"
