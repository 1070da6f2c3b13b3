"""Lay a report's contents out as one HTML page that needs nothing else."""

import base64
import gzip
import math
from collections.abc import Iterable
from datetime import date
from functools import cache
from types import SimpleNamespace
from typing import Any

import jinja2
import numpy as np
import pandas as pd

from adsopt import __version__
from adsopt.domain.calendar import Calendar
from adsopt.domain.money import counted
from adsopt.domain.names import CAMPAIGN
from adsopt.report import overview, track_record, words
from adsopt.report.contents import Contents

LARGEST_CHANGES = 5


def render(contents: Contents) -> str:
    places = contents.campaigns[[*CAMPAIGN, "place"]]
    nights = contents.record.merge(places)
    past = track_record.summed(nights, ["place"]).set_index("place").add_prefix("past_")
    campaigns = contents.campaigns.join(past, on="place")
    attention = overview.attention(campaigns)
    alerts = {place: _rows(rows) for place, rows in attention.groupby("place")}
    campaigns["alerts"] = campaigns.place.map(lambda place: alerts.get(place, []))
    bids = dict(iter(contents.bids.groupby("place")))
    page = _environment().get_template("report.html")
    return page.render(
        version=__version__,
        calendar=contents.calendar,
        observed_to=_newest_observed_day(campaigns, contents.calendar),
        for_one_hotel=contents.is_for_one_hotel,
        campaigns=_rows(campaigns),
        bids_of=lambda place: _rows(bids.get(place, contents.bids[:0])),
        moves=overview.moves(contents.bids).drop(columns=CAMPAIGN).sum(),
        totals=_rows(overview.totals(campaigns)),
        unforecast=overview.count_unforecast(campaigns),
        attention=_rows(attention),
        largest=_rows(overview.largest_changes(contents.bids, LARGEST_CHANGES)),
        paced=_rows(_paced(campaigns)),
        openings=_rows(contents.openings.merge(places).sort_values(["place", "priority"])),
        demand=contents.demand,
        record=_record(nights, contents.calendar.last_day),
    )


def _newest_observed_day(campaigns: pd.DataFrame, calendar: Calendar) -> date | None:
    ages = campaigns.silent_days[campaigns.is_observed]
    return calendar.day(int(ages.min())) if len(ages) else None


def _paced(campaigns: pd.DataFrame) -> pd.DataFrame:
    """Those nearest to their budgets first. A held campaign has no forecast, but still spends."""
    running = campaigns[campaigns.expected_cost.notna() | campaigns.budget.notna()]
    used = (running.expected_cost / running.budget).where(running.budget != 0, np.inf)
    return running.assign(used=used).sort_values("used", ascending=False, kind="stable")


def _record(nights: pd.DataFrame, last_day: date) -> dict[str, Any]:
    days = pd.date_range(nights.as_of.min() if len(nights) else last_day, last_day)
    by_day = track_record.summed(nights, ["currency", "as_of"]).set_index("as_of")
    currencies = track_record.summed(nights, ["currency"]).sort_values("days", ascending=False)
    return {
        "first_day": days[0],
        "nights": len(nights),
        "judged": nights.is_judged.sum(),
        "advised": nights.advised_changes.sum(),
        "applied": nights.applied_changes.sum(),
        "currencies": _rows(currencies),
        "daily": {currency: rows.reindex(days) for currency, rows in by_day.groupby("currency")},
    }


def _rows(frame: pd.DataFrame) -> list[Any]:
    """Rows with attributes. itertuples is far slower here, as it makes a class for each frame."""
    names = frame.columns.tolist()
    rows = frame.to_numpy(object).tolist()
    return [SimpleNamespace(**dict(zip(names, row, strict=True))) for row in rows]


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    writers = (words.money, words.bid, words.number, words.percent, words.change, words.country)
    environment.filters |= {each.__name__: each for each in (*writers, counted)}
    environment.filters |= {"figures": _figures, "packed": _packed, "day": _day, "rows": _rows}
    environment.tests["known"] = math.isfinite
    environment.globals |= {"words": words, "over": words.over}
    return environment


def _figures(values: Iterable[float], digits: int = 3) -> str:
    """Numbers separated by spaces, for the page's script to draw."""
    numbers = np.asarray(values).tolist()
    return (f"%.{digits}g " * len(numbers) % tuple(numbers)).rstrip()


def _packed(html: str) -> str:
    """Compress a campaign's details to a tenth. The browser unpacks them when it is opened."""
    return base64.b64encode(gzip.compress(html.encode(), compresslevel=6, mtime=0)).decode()


def _day(day: date | str) -> str:
    moment = pd.Timestamp(day)
    return f"{moment.day} {moment.month_name()} {moment.year}"
