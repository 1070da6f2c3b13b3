"""Numbers and names as explain and report write them. An unknown number is a dash."""

import math

from babel import Locale

from adsopt.domain.money import amount, bid_text

UNKNOWN = "-"
STATUSES = {
    "grow": "The ROI floor is safely kept, so revenue can grow.",
    "rebalance": "The evidence cannot yet tell, so spend moves to better clicks at no lower ROI.",
    "recover": "The ROI floor is probably being missed, so bids climb back to it.",
    "hold": "Bids stay as they are, until there is evidence to move them on.",
    "bad data": "The newest figures cannot be believed, so bids stay as they are.",
    "pause": "A budget is used up.",
    "idle": "The campaign is not running.",
    "skipped": "A fault in the data prevents any advice.",
}
ROI_SOURCES = {
    "proof": "the floor, plus a margin for doubt",
    "anchor": "a little over that of the bids that people last chose",
    "floor": "the floor, plus a margin to climb back",
    "data": "the most that does not starve it of data",
    "goal": "the highest that keeps most of its revenue",
}
COST_SOURCES = {
    "budget": "the budget, less a margin for doubt",
    "week": "the cap on a week's growth",
    "anchor": "the cap on growth until the floor is shown",
}
_COUNTRIES = Locale("en").territories


def money(value: float) -> str:
    return amount(value) if math.isfinite(value) else UNKNOWN


def bid(value: float) -> str:
    return bid_text(value) if math.isfinite(value) else UNKNOWN


def number(value: float, decimals: int = 1) -> str:
    return f"{value:,.{decimals}f}" if math.isfinite(value) else UNKNOWN


def percent(share: float, decimals: int = 0) -> str:
    return f"{share:.{decimals}%}" if math.isfinite(share) else UNKNOWN


def change(share: float, decimals: int = 0) -> str:
    """Signed, unless it rounds to nothing."""
    size = percent(abs(share), decimals)
    if not math.isfinite(share) or not round(share, decimals + 2):
        return size
    return f"{'+' if share > 0 else '-'}{size}"


def over(top: float, bottom: float) -> float:
    return top / bottom if bottom > 0 else math.nan


def country(code: str) -> str:
    return str(_COUNTRIES.get(code, code))


def bid_unit(unit: str, currency: str) -> str:
    """What a bid is measured in, as far as the constraints say."""
    if unit == "percent":
        return "% of room price"
    return f"{currency or 'money'} a click" if unit == "money" else "the platform's unit"
