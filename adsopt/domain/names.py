"""The words that tables, settings and commands share. In each choice, the first is the default."""

from enum import StrEnum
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


class Goal(StrEnum):
    """What a campaign's bids should maximise: the column constraints.goal."""

    REVENUE = "revenue"
    ROI = "roi"


class Status(StrEnum):
    """What a night decided for a campaign: the column campaign_plans.status."""

    # Given by the pooled strategy.
    GROW = "grow"
    REBALANCE = "rebalance"
    RECOVER = "recover"
    # Given by the theses' strategies.
    OPTIMISED = "optimised"
    THIN_DATA = "thin data"
    # Given under any strategy.
    HOLD = "hold"
    OVER_BUDGET = "over budget"
    BAD_DATA = "bad data"
    PAUSE = "pause"
    IDLE = "idle"
    SKIPPED = "skipped"


def campaign_name(hotel_id: str, metasearch: str) -> str:
    return f"Hotel {hotel_id} on {metasearch}"
