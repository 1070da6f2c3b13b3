"""Recognise currencies by their ISO codes and their symbols."""

from contextlib import suppress
from functools import cache

from babel import Locale, UnknownLocaleError
from babel.numbers import get_currency_symbol, list_currencies

from adsopt.files.words import BadCellError, keyword

_CODES = list_currencies()


def read_currency(text: str) -> str:
    code = keyword(text).upper()
    code = {"€": "EUR", "EURO": "EUR", "£": "GBP"}.get(code, code)
    if code not in _CODES:
        raise BadCellError("is not a currency code such as EUR")
    return code


def is_currency(unit: str) -> bool:
    return unit.upper() in _CODES or unit in ("€", "$", "£") or unit in _all_symbols()


def stands_for(unit: str, currency: str) -> bool:
    """$ stands for USD and for CAD, but not for EUR."""
    return unit.upper() == currency or unit in _symbols(currency)


@cache
def _symbols(currency: str) -> set[str]:
    """Its English and local symbols. Single letters are left out, so 2K is not read as money."""
    english = get_currency_symbol(currency, "en")
    symbols = {english, english.lstrip("ABCDEFGHIJKLMNOPQRSTUVWXYZ")}
    with suppress(UnknownLocaleError, ValueError):
        symbols.add(get_currency_symbol(currency, Locale.parse(f"und_{currency[:2]}")).rstrip("."))
    return {symbol for symbol in symbols if len(symbol) > 1 or (symbol and not symbol.isalpha())}


@cache
def _all_symbols() -> set[str]:
    return set().union(*map(_symbols, _CODES))
