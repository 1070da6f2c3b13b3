"""Check imported rows against what is already stored about their hotels."""

import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress

import pandas as pd

from adsopt.domain.money import counted
from adsopt.domain.names import CAMPAIGN
from adsopt.errors import AdsoptError
from adsopt.files.currencies import read_currency, stands_for
from adsopt.files.layout import key_text
from adsopt.files.reading import ReportFile
from adsopt.files.words import BadCellError


def mangled_id(file: ReportFile, known: Collection[str]) -> str:
    """A message if a spreadsheet seems to have changed a known id, as 0042 to 42; else empty."""
    given = file.rows.drop_duplicates("hotel_id")
    absent = set(known) - set(given.hotel_id)
    by_number = {_as_number(hotel): hotel for hotel in sorted(absent) if hotel.isdigit()}
    for hotel, line in zip(given.hotel_id, given.line, strict=True):
        if hotel not in known and (original := by_number.get(_as_number(hotel))):
            return (
                f"{file.name}, line {line}, column {file.headers['hotel_id']}: {hotel!r} is no "
                f"known hotel, but {original!r} is. A spreadsheet may have read the id as a number"
            )
    return ""


def _as_number(hotel: str) -> str:
    return re.sub(r"^0+(?=\d)|[.,]0+$|[, ]", "", hotel)


def without_constraints(rows: pd.DataFrame, known: Collection[tuple[str, str]]) -> list[str]:
    """A note on campaigns that will get no bids, for example after a typo in --metasearch."""
    given = rows[CAMPAIGN].drop_duplicates().itertuples(index=False, name=None)
    if not (unknown := [campaign for campaign in given if campaign not in known]):
        return []
    return [
        f"No constraints are stored for {counted(len(unknown), 'campaign')} of these, such as "
        f"{key_text(unknown[0])}. Check the spelling, or import them."
    ]


def check_units(
    files: Sequence[ReportFile],
    currencies: Mapping[str, str],
    bid_units: Mapping[tuple[str, str], str],
) -> None:
    """Money must be in the hotel's currency. If none is stored, the files must agree on one."""
    expected = {hotel: currency for hotel, currency in currencies.items() if currency}
    for hotel, metasearch, unit, where in pd.concat([file.units for file in files]).to_numpy():
        if unit == "%":
            if bid_units.get((hotel, metasearch)) == "money":
                raise AdsoptError(
                    f"{where} is a percentage, but hotel {hotel} bids money on {metasearch}. "
                    "Correct the bid, or the campaign's bid_unit."
                )
        elif hotel not in expected:
            with suppress(BadCellError):  # a symbol that several currencies share
                expected[hotel] = read_currency(unit)
        elif not stands_for(unit, expected[hotel]):
            raise AdsoptError(
                f"{where} is in {unit}, but the money of hotel {hotel} is in {expected[hotel]}. "
                f"Give the amounts in {expected[hotel]}, or correct the hotel's currency."
            )
