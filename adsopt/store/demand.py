"""Read impressions day by day, for the trend detectors. Rows are cleaned and summed in SQL."""

from collections.abc import Collection
from datetime import date, timedelta

import numpy as np
import pandas as pd
import sqlalchemy as sa

from adsopt.domain.columns import Floats, Ints, group_codes, group_sums, ratio
from adsopt.domain.names import COUNTRY, SUBCAMPAIGN, InputTable
from adsopt.store.cleaning import during, is_clean, observed_bid
from adsopt.store.observations import sums
from adsopt.store.snapshot import Snapshot
from adsopt.trends.demand import Sources

EARLIEST_DAY = date(2000, 1, 1)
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
    first_day = last_day - timedelta(days - 1)
    found = _sums_by_source_and_day(snapshot, hotels, first_day, last_day).dropna(subset="date")
    source = group_codes(*(found[name].to_numpy() for name in COUNTRY))
    keys = found[COUNTRY].iloc[np.unique(source, return_index=True)[1]]
    cell = source * days + _days_since(first_day, found)

    def table(name: str) -> Floats:
        totals = group_sums(cell, np.nan_to_num(found[name].to_numpy()), len(keys) * days)
        return totals.reshape(len(keys), days)

    impressions, won, log_bids = table("impressions"), table("won"), table("log_bids")
    found["with_bid"] = found.won.where(found.log_bids.notna())
    log_bid = ratio(log_bids, table("with_bid"), np.nan)
    lacks_eligible = won > impressions / 2

    switches = _switches(snapshot, hotels, first_day, last_day)
    switched = pd.MultiIndex.from_frame(keys).get_indexer(
        pd.MultiIndex.from_frame(switches[COUNTRY])
    )
    is_switched = np.zeros(impressions.shape, bool)
    is_switched[switched[switched >= 0], _days_since(first_day, switches)[switched >= 0]] = True
    sources = Sources(
        **{name: keys[name].to_numpy() for name in COUNTRY},
        rows=table("rows").astype(np.float32),
        impressions=impressions.round().astype(np.float32),
        lacks_eligible=lacks_eligible,
        log_bid=np.where(lacks_eligible, log_bid, np.nan).astype(np.float32),
        is_switched=is_switched,
    )
    return sources.take(is_country(keys.user_country).to_numpy())


def _sums_by_source_and_day(
    snapshot: Snapshot, hotels: Collection[str], first_day: date, last_day: date
) -> pd.DataFrame:
    """`won` and `log_bids`, which is weighted by it, sum the rows without eligible impressions."""
    rows = snapshot.rows("observations", hotels)
    key = [rows.c.hotel_id, rows.c.date, rows.c.metasearch, rows.c.user_country]  # index order
    impressions = rows.c.impressions + sa.literal_column("0e0")
    eligible = rows.c.eligible_impressions
    is_reported = eligible > 0
    log_bid = sa.func.ln(sa.func.nullif(observed_bid(snapshot, rows), 0))
    figures = {
        "impressions": sa.case(
            (is_reported, eligible + sa.literal_column("0e0")), else_=impressions
        ),
        "won": sa.case((is_reported, sa.null()), else_=impressions),
        "log_bids": sa.case((is_reported, sa.null()), else_=impressions * log_bid),
    }
    totals = (sa.func.sum(figure).label(name) for name, figure in figures.items())
    query = (
        sa.select(*key, sa.func.count().label("rows"), *totals)
        .where(during(rows.c.date, first_day, last_day), is_clean(rows, rows.c.bid_device))
        .group_by(*key)
    )
    return snapshot.frame(query, dates=["date"])


def _switches(
    snapshot: Snapshot, hotels: Collection[str], first_day: date, last_day: date
) -> pd.DataFrame:
    """The dates on which a country was opened or closed, or a device switched on or off."""
    countries = snapshot.rows("metasearches_countries", hotels)
    key = [countries.c[name] for name in COUNTRY]
    first_rows = sa.select(*key, sa.func.min(countries.c.date).label("date")).group_by(*key)
    found = pd.concat(
        [
            snapshot.frame(first_rows, dates=["date"]),
            _flips(snapshot, "metasearches_countries", COUNTRY, "is_open", hotels),
            _flips(snapshot, "bids", SUBCAMPAIGN, "bid", hotels),
        ]
    )
    return found[found.date.between(pd.Timestamp(first_day), pd.Timestamp(last_day))]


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


def _days_since(first_day: date, found: pd.DataFrame) -> Ints:
    return np.asarray((found.date.to_numpy() - np.datetime64(first_day)) // np.timedelta64(1, "D"))


def is_country(codes: "pd.Series[str]") -> "pd.Series[bool]":
    return codes.astype(str).str.fullmatch(COUNTRY_CODE)
