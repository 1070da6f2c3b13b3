"""Match headers to columns: by the settings, then by adsopt's names, then by publishers' names."""

import difflib
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from adsopt.domain.names import InputTable
from adsopt.errors import AdsoptError, UsageError
from adsopt.files.currencies import is_currency
from adsopt.files.layout import TableLayout

MICROS = "cost_micros"

# In order of preference: Google's API fields and web download, then what people type.
OTHER_NAMES = {
    "date": ["day"],
    "hotel_id": ["partner_hotel_id", "property id"],
    "user_country": [
        *("geo_target_country", "country/territory (user location)"),
        *("country/territory", "country", "country code"),
    ],
    "device": ["device type"],
    "impressions": ["impr."],
    "eligible_impressions": [
        "hotel_eligible_impressions",
        "hotel eligible impr.",
        "eligible impr.",
    ],
    "conversions": ["conv."],
    "conversion_value": ["conversions_value", "conv. value", "total conv. value"],
    "check_in_day": ["hotel_check_in_day_of_week", "check-in day of week"],
    "los": ["hotel_length_of_stay", "length of stay"],
    "booking_window": ["hotel_booking_window_days", "booking window days"],
    "currency": ["currency code"],
    "country": ["hotel_country", "country code"],
    "name": ["hotel name"],
    "is_open": ["open"],
}
_API_PREFIX = re.compile(r"^\s*(segments|metrics|customer)[._]")
_BRACKETED = re.compile(r"(.+?)\s*[(\[](?:in )?\s*([^()\[\]]+?)\s*[)\]]")


@dataclass(frozen=True)
class Meaning:
    column: str
    rank: int  # of two headers for one column, the lower rank is read
    unit: str = ""  # such as EUR in "Cost (EUR)"
    in_micros: bool = False


class Vocabulary:
    """The headers that one input table accepts."""

    def __init__(self, layout: TableLayout, mapping: Mapping[str, str]) -> None:
        """`mapping` is this table's files.columns setting. A header mapped to "" is ignored."""
        self.layout = layout
        self._columns = list(dict.fromkeys([*layout.columns, "currency"]))
        self._own = {_plain(name): Meaning(name, 1) for name in self._columns}
        if "cost" in layout.columns:
            self._own[_plain(MICROS)] = Meaning("cost", 2, in_micros=True)
        self._meanings: dict[str, Meaning | None] = {
            **{
                _plain(header): Meaning(name, rank)
                for name in self._columns
                for rank, header in enumerate(OTHER_NAMES.get(name, []), 2)
            },
            **self._own,
            **{_plain(header): self._mapped(header, name) for header, name in mapping.items()},
        }

    def meaning(self, header: str) -> Meaning | None:
        if _plain(header) in self._meanings:
            return self._meanings[_plain(header)]
        parts = _BRACKETED.fullmatch(header.strip()[:200])
        if parts and (parts[2] == "%" or is_currency(parts[2])):
            meaning = self._meanings.get(_plain(parts[1]))
            return meaning and replace(meaning, unit=parts[2])
        return None

    def recognised(self, cells: Sequence[object]) -> set[str]:
        meanings = (self.meaning(cell) for cell in cells if isinstance(cell, str) and cell)
        return {meaning.column for meaning in meanings if meaning}

    def lacking(self, columns: set[str]) -> list[str]:
        """The required columns that are not among these. --metasearch can stand in for one."""
        return [name for name in self.layout.required if name not in {*columns, "metasearch"}]

    def match(self, where: str, headers: Sequence[str]) -> dict[int, Meaning]:
        """The meaning of each header that is read, by its position."""
        known = [(meaning, at) for at, h in enumerate(headers) if (meaning := self.meaning(h))]
        best: dict[str, tuple[Meaning, int]] = {}
        for meaning, at in sorted(known, key=lambda pair: pair[0].rank):
            first, first_at = best.setdefault(meaning.column, (meaning, at))
            if first_at != at and first.rank == meaning.rank:
                raise AdsoptError(
                    f"{where}: both {headers[first_at]!r} and {headers[at]!r} give the column "
                    f"{meaning.column}. Delete or rename one."
                )
        self._refuse_typos(where, headers, set(best))
        return {at: meaning for meaning, at in best.values()}

    def _refuse_typos(self, where: str, headers: Sequence[str], found: set[str]) -> None:
        """Ignoring a misspelt monthly_budget would silently remove a limit."""
        absent = [_plain(name) for name in self.layout.columns if name not in found]
        for header in headers:
            alike = difflib.get_close_matches(_plain(header), absent, n=1, cutoff=0.87)
            if alike and _plain(header) not in self._meanings:
                raise AdsoptError(
                    f"{where}: is the column {header!r} meant to be {self._own[alike[0]].column}? "
                    f"If so, rename it. If not, {how_to_ignore(self.layout.table, header)}."
                )

    def _mapped(self, header: str, name: str) -> Meaning | None:
        if not name.strip():
            return None
        if _plain(name) not in self._own:
            raise UsageError(
                f"The settings map {header!r} to {name!r} under [files.columns."
                f"{self.layout.table}]. Choose from: {', '.join(self._columns)}."
            )
        return replace(self._own[_plain(name)], rank=0)


def how_to_ignore(table: InputTable, header: str) -> str:
    return f'put "{header}" = "" under [files.columns.{table}] in the settings to ignore it'


def _plain(header: str) -> str:
    """Without letter case, spaces or punctuation. Symbols that change the meaning are kept."""
    lower = unicodedata.normalize("NFKC", header).casefold()
    return re.sub(r"[^\w%/$€£¥]|_", "", _API_PREFIX.sub("", lower))
