"""What can be wrong with a campaign's day, and what a second look at the database can add."""

from dataclasses import dataclass
from enum import IntEnum

from adsopt.domain.columns import Columns, Flags, Floats


class Flaw(IntEnum):
    NONE = 0
    MISSED = 1  # no rows, and other hotels lack them too
    SILENT = 2  # no rows, for this campaign alone
    PARTIAL = 3
    DOUBLED = 4
    MISPRICED = 5
    CLICKLESS = 6
    UNTRACKED = 7
    SHORT = 8  # the same as a fall in demand until the next day comes, so never a fault

    @property
    def label(self) -> str:
        return _WORDS[self][0]

    @property
    def symptom(self) -> str:
        """Reads on into a date."""
        return _WORDS[self][1]

    @property
    def fix(self) -> str:
        return _WORDS[self][2]


_WORDS = {
    Flaw.MISSED: ("missed load", "No usable observations arrived", "Load those days."),
    Flaw.SILENT: (
        "silent campaign",
        "No usable observations arrived for this campaign",
        "Load those days or, if it is paused, set active to 0 in its constraints.",
    ),
    Flaw.PARTIAL: (
        "partial load",
        "Far fewer rows than usual arrived",
        "Load those days again, or record closed countries in metasearches_countries.",
    ),
    Flaw.DOUBLED: (
        "doubled load",
        "The observations were loaded more than once",
        "Delete those days, and load them once.",
    ),
    Flaw.MISPRICED: (
        "wrong unit of cost",
        "The cost of a click is wrong by a large factor, as if in cents or micros,",
        "Load those days again, with cost in the hotel's currency.",
    ),
    Flaw.CLICKLESS: (
        "loss of clicks",
        "Impressions go on, but no row has both clicks and cost",
        "Load those days again, with their clicks and cost.",
    ),
    Flaw.UNTRACKED: (
        "tracking outage",
        "Clicks go on, but bookings are missing beyond chance",
        "Repair the booking tracking, and load those days again. If bookings are merely reported "
        "late, lower data.booking_completion.",
    ),
    Flaw.SHORT: (
        "day cut short",
        "Traffic was far below that of the days around it",
        "If the report was taken before the day ended, load it again.",
    ),
}
FLAWS = tuple(flaw for flaw in Flaw if flaw)


@dataclass(frozen=True)
class RowChecks:
    """As [campaign, age], and filled only where a suspicion asked for it."""

    stops: Flags  # a country closed, a bid switched off or a pause advised, on that day
    distinct_impressions: Floats  # with each set of identical rows counted once; else NaN
    even_counts: Floats  # how many counts its rows have, if all are even; else 0
    price_per_bid: Floats  # cost over clicks times bid; else NaN
    lost_rows: Floats  # with clicks or cost, that cleaning dropped


@dataclass(frozen=True)
class BookingHistory(Columns):
    """As [campaign, age], for as long as bookings are remembered."""

    clicks: Floats
    conversions: Floats
