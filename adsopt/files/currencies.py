"""Currencies, as codes and as the signs that stand beside an amount."""

from contextlib import suppress
from functools import cache

from babel import Locale, UnknownLocaleError
from babel.numbers import get_currency_symbol, list_currencies

from adsopt.files.words import BadCellError, keyword


def read_currency(text: str) -> str:
    code = keyword(text).upper()
    code = {"€": "EUR", "EURO": "EUR", "£": "GBP"}.get(code, code)
    if code not in _codes():
        raise BadCellError("is not a currency code such as EUR")
    return code


def is_currency(unit: str) -> bool:
    return unit.upper() in _codes() or unit in ("€", "$", "£") or unit in _all_signs()


def stands_for(unit: str, currency: str) -> bool:
    """$ stands for USD and for CAD, but not for EUR."""
    return unit.upper() == currency or unit in _signs(currency)


@cache
def _codes() -> set[str]:
    return list_currencies()


@cache
def _signs(currency: str) -> set[str]:
    """Its sign in English and at home. A single letter is left out: 2K is not two kyat."""
    english = get_currency_symbol(currency, "en")
    signs = {english, english.lstrip("ABCDEFGHIJKLMNOPQRSTUVWXYZ")}
    with suppress(UnknownLocaleError, ValueError):
        signs.add(get_currency_symbol(currency, Locale.parse(f"und_{currency[:2]}")).rstrip("."))
    return {sign for sign in signs if len(sign) > 1 or (sign and not sign.isalpha())}


@cache
def _all_signs() -> set[str]:
    return set().union(*map(_signs, _codes()))
