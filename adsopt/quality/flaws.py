"""What can be wrong with a campaign's day, and the extra data that is read to confirm it."""

from dataclasses import dataclass
from enum import IntEnum

from adsopt.domain.columns import Columns, Flags, Floats


class Flaw(IntEnum):
    """Each has a number, a label, a symptom that messages follow with a date, and a fix."""

    NONE = 0
    MISSED = 1, "missed load", "No usable observations arrived", "Load those days."
    SILENT = (
        2,
        "silent campaign",
        "No usable observations arrived for this campaign",
        "Load those days or, if it is paused, set active to 0 in its constraints.",
    )
    PARTIAL = (
        3,
        "partial load",
        "Far fewer rows than usual arrived",
        "Load those days again, or record closed countries in metasearches_countries.",
    )
    DOUBLED = (
        4,
        "doubled load",
        "The observations were loaded more than once",
        "Delete those days, and load them once.",
    )
    MISPRICED = (
        5,
        "wrong unit of cost",
        "The cost of a click is wrong by a large factor, as if in cents or micros,",
        "Load those days again, with cost in the hotel's currency.",
    )
    CLICKLESS = (
        6,
        "loss of clicks",
        "There are impressions, but no row has both clicks and cost",
        "Load those days again, with their clicks and cost.",
    )
    UNTRACKED = (
        7,
        "tracking outage",
        "There are clicks, but more bookings are missing than chance can explain",
        "Repair the booking tracking, and load those days again. If bookings are only reported "
        "late, lower data.booking_completion.",
    )
    SHORT = (  # looks like a fall in demand until the next day arrives, so it never holds bids
        8,
        "day cut short",
        "Traffic was far below that of the days around it",
        "If the report was taken before the day ended, load it again.",
    )

    def __new__(cls, number: int, *_texts: str) -> "Flaw":
        flaw = int.__new__(cls, number)
        flaw._value_ = number
        return flaw

    def __init__(self, _number: int, label: str = "", symptom: str = "", fix: str = "") -> None:
        self.label, self.symptom, self.fix = label, symptom, fix


FLAWS = tuple(flaw for flaw in Flaw if flaw)


@dataclass(frozen=True)
class RowChecks:
    """Row-level facts as [campaign, age]. All but `stops` are read only for suspect totals."""

    stops: Flags  # on that day a country was closed, a bid switched off or a pause advised
    distinct_impressions: Floats  # counting identical rows once; NaN where not read
    even_counts: Floats  # the number of non-zero counts in the rows if all are even; otherwise 0
    price_per_bid: Floats  # cost / (clicks * bid); NaN where not read
    lost_rows: Floats  # rows that cleaning dropped for having only one of clicks and cost


@dataclass(frozen=True)
class BookingHistory(Columns):
    """Daily totals as [campaign, age], over the whole long memory."""

    clicks: Floats
    conversions: Floats
