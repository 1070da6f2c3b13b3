"""Hold a load against what is already known of its hotels."""

import re
from collections.abc import Collection, Mapping, Sequence

import pandas as pd

from adsopt.domain.money import counted
from adsopt.domain.names import CAMPAIGN
from adsopt.errors import AdsoptError
from adsopt.files.currencies import read_currency, stands_for
from adsopt.files.layout import key_text
from adsopt.files.reading import ReportFile
from adsopt.files.words import BadCellError


def mangled_id(file: ReportFile, known: Collection[str]) -> str:
    """Names an unknown id that a spreadsheet could have made of a known one: 42, of 0042."""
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
    """A note on campaigns that no night will plan, as after a slip in --metasearch."""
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
    """Money is in the hotel's currency. A hotel that has none must at least keep to one."""
    expected = {hotel: currency for hotel, currency in currencies.items() if currency}
    for hotel, metasearch, unit, where in pd.concat([file.units for file in files]).to_numpy():
        if unit == "%":
            if bid_units.get((hotel, metasearch)) == "money":
                raise AdsoptError(
                    f"{where} is a percentage, but hotel {hotel} bids money on {metasearch}. "
                    "Correct the bid, or the campaign's bid_unit."
                )
        elif hotel not in expected:
            expected |= _currency_of(hotel, unit)
        elif not stands_for(unit, expected[hotel]):
            raise AdsoptError(
                f"{where} is in {unit}, but the money of hotel {hotel} is in {expected[hotel]}. "
                f"Give the amounts in {expected[hotel]}, or correct the hotel's currency."
            )


def _currency_of(hotel: str, unit: str) -> dict[str, str]:
    try:
        return {hotel: read_currency(unit)}
    except BadCellError:  # a sign that several currencies share
        return {}
