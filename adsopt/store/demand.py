"""Read impressions day by day, for the trend detectors. Rows are cleaned and summed in SQL."""

from collections.abc import Collection
from datetime import date

import numpy as np
import pandas as pd
import sqlalchemy as sa

from adsopt.domain.columns import Floats, group_sums, ratio
from adsopt.domain.names import COUNTRY, SUBCAMPAIGN, InputTable
from adsopt.store.cleaning import during, is_clean, observed_bid
from adsopt.store.observations import sums
from adsopt.store.snapshot import Snapshot
from adsopt.trends.demand import Sources

EARLIEST_DAY = date(2000, 1, 1)
FIGURES = ["rows", "impressions", "won", "log_bids"]
COUNTRY_CODE = "[A-Z]{2}"


def impressions_by_day(snapshot: Snapshot, hotels: Collection[str], last_day: date) -> pd.DataFrame:
    """Since the records began, by user_country and date: impressions, and `hotels` that had any."""
    rows = snapshot.rows("observations", hotels)
    key = [rows.c.user_country, rows.c.date]
    hotel_count = sa.func.count(rows.c.hotel_id.distinct()).label("hotels")
    query = (
        sa.select(*key, hotel_count, *sums(rows, ["impressions"]))
        .where(during(rows.c.date, EARLIEST_DAY, last_day), rows.c.impressions > 0)
        .where(is_clean(rows, rows.c.bid_device))
        .group_by(*key)
    )
    found = snapshot.frame(query, dates=["date"]).dropna(subset="date")
    return found[is_country(found.user_country)]


def read_sources(snapshot: Snapshot, hotels: Collection[str], last_day: date, days: int) -> Sources:
    """For that many days up to the last."""
    dates = pd.date_range(end=last_day, periods=days)
    keys, daily = _tables(snapshot, _daily_sums(snapshot, hotels, dates), dates)
    lacks_eligible = daily["won"] > daily["impressions"] / 2
    log_bid = ratio(daily["log_bids"], daily["won"] * lacks_eligible, np.nan)
    switches = _switches(snapshot, hotels)
    source = keys.get_indexer(pd.MultiIndex.from_frame(switches[COUNTRY]))
    day = dates.get_indexer(pd.Index(switches.date))
    is_switched, is_read = np.zeros((len(keys), days), bool), (source >= 0) & (day >= 0)
    is_switched[source[is_read], day[is_read]] = True
    return Sources(
        **{name: keys.get_level_values(name).to_numpy() for name in COUNTRY},
        rows=daily["rows"].astype(np.float32),
        impressions=daily["impressions"].astype(np.float32),
        lacks_eligible=lacks_eligible,
        log_bid=log_bid.astype(np.float32),
        is_switched=is_switched,
    )


def _daily_sums(
    snapshot: Snapshot, hotels: Collection[str], dates: pd.DatetimeIndex
) -> sa.Subquery:
    """`won` and `log_bids`, which is weighted by it, sum the rows without eligible impressions.

    An unknown bid adds nothing to `log_bids`, and so counts as a bid that never moves.
    """
    rows = snapshot.rows("observations", hotels)
    key = [rows.c.hotel_id, rows.c.date, rows.c.metasearch, rows.c.user_country]  # index order
    real = sa.literal_column("0e0", sa.Double)
    impressions, eligible = rows.c.impressions + real, rows.c.eligible_impressions
    log_bid = sa.func.ln(sa.func.nullif(observed_bid(snapshot, rows), 0))
    figures = {
        "impressions": sa.case((eligible > 0, eligible + real), else_=impressions),
        "won": sa.case((eligible > 0, sa.null()), else_=impressions),
        "log_bids": sa.case((eligible > 0, sa.null()), else_=impressions * log_bid),
    }
    totals = (sa.func.sum(figure).label(name) for name, figure in figures.items())
    return (
        sa.select(*key, sa.func.count().label("rows"), *totals)
        .where(during(rows.c.date, dates[0].date(), dates[-1].date()))
        .where(is_clean(rows, rows.c.bid_device))
        .group_by(*key)
        .subquery()
    )


def _tables(
    snapshot: Snapshot, daily: sa.Subquery, dates: pd.DatetimeIndex
) -> tuple[pd.MultiIndex, dict[str, Floats]]:
    """The sources, and each of FIGURES as [source, day].

    A source's days come as lists in one row: a million rows would take most of the run to fetch.
    """
    digits = sa.func.replace(sa.func.substr(daily.c.date, 1, 10), "-", "")
    numbers = {"date": digits, **{name: sa.func.coalesce(daily.c[name], 0) for name in FIGURES}}
    lists = (
        sa.func.group_concat(
            number if name == "log_bids" else sa.cast(number, sa.BigInteger)
        ).label(name)
        for name, number in numbers.items()
    )
    key = [daily.c[name] for name in COUNTRY]
    query = sa.select(*key, sa.func.count().label("days"), *lists).group_by(*key)
    found = snapshot.frame(query, texts=list(numbers))
    found = found[is_country(found.user_country)]
    listed = {name: np.fromstring(",".join(found[name]), sep=",") for name in numbers}

    spelled = pd.MultiIndex.from_frame(found[COUNTRY])
    keys = spelled.unique().sort_values()
    source = np.repeat(keys.get_indexer(spelled), found.days.to_numpy(int))
    day = pd.Index(dates.strftime("%Y%m%d").astype(float)).get_indexer(pd.Index(listed["date"]))
    cell = (source * len(dates) + day)[day >= 0]
    return keys, {
        name: group_sums(cell, listed[name][day >= 0], len(keys) * len(dates)).reshape(
            -1, len(dates)
        )
        for name in FIGURES
    }


def _switches(snapshot: Snapshot, hotels: Collection[str]) -> pd.DataFrame:
    """The dates on which a country was opened or closed, or a device switched on or off."""
    countries = snapshot.rows("metasearches_countries", hotels)
    key = [countries.c[name] for name in COUNTRY]
    first_rows = sa.select(*key, sa.func.min(countries.c.date).label("date")).group_by(*key)
    return pd.concat(
        [
            snapshot.frame(first_rows, dates=["date"]),
            _flips(snapshot, "metasearches_countries", COUNTRY, "is_open", hotels),
            _flips(snapshot, "bids", SUBCAMPAIGN, "bid", hotels),
        ]
    )


def _flips(
    snapshot: Snapshot, table: InputTable, key: list[str], value: str, hotels: Collection[str]
) -> pd.DataFrame:
    """The rows whose value went to or from 0. Few keys ever have a 0, so only those are read."""
    rows, zeros = snapshot.rows(table), snapshot.rows(table, hotels)
    ever_off = sa.select(*(zeros.c[name] for name in key)).where(zeros.c[value] == 0)
    keys = ever_off.distinct().subquery()
    same_key = sa.and_(*(rows.c[name] == keys.c[name] for name in key))
    query = sa.select(*(rows.c[name] for name in [*key, "date", value])).join_from(
        keys, rows, same_key
    )
    found = snapshot.frame(query, dates=["date"]).sort_values(["date", value])
    found["is_on"] = (found[value] != 0) * 1.0
    was_on = found.groupby(key).is_on.shift(fill_value=1)
    return found.loc[found.is_on != was_on, [*COUNTRY, "date"]]


def is_country(codes: "pd.Series[str]") -> "pd.Series[bool]":
    return codes.astype(str).str.fullmatch(COUNTRY_CODE)
