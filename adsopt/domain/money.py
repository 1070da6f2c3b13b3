"""Bid steps by currency, and the formatting of numbers in messages."""

from collections.abc import Iterable

from babel.numbers import get_currency_precision


def default_bid_step(currency: str, bid_unit: str) -> float:
    """The currency's smallest unit; 0.01 for a percent bid or without a currency."""
    if bid_unit == "percent" or not currency:
        return 0.01
    return float(10 ** -get_currency_precision(currency))


def amount(value: float) -> str:
    return f"{value:,.2f}"


def figure(value: float) -> str:
    """Three significant digits, or all the whole ones, for a number of any size."""
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def bid_text(bid: float) -> str:
    """Two decimals, and more only where the bid has them."""
    whole, _, decimals = f"{bid:.6f}".rstrip("0").partition(".")
    return f"{whole}.{decimals:0<2}"


def counted(count: float, thing: str, things: str = "") -> str:
    """'1 click', '1,204 clicks'."""
    return f"{count:,.0f} {thing if round(count) == 1 else things or thing + 's'}"


def some(things: Iterable[object], named: int = 5) -> str:
    """'DE, FR, GB, IT, US and 3 more'."""
    names = list(map(str, things))
    rest = f" and {len(names) - named:,} more" if len(names) > named else ""
    return ", ".join(names[:named]) + rest
