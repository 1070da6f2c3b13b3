"""Read impressions day by day, for the trend detectors. Rows are cleaned in SQL."""

from collections.abc import Collection, Sequence
from datetime import date

import numpy as np
import pandas as pd
import sqlalchemy as sa

from adsopt.domain.columns import Floats, Ints, Texts, ratio
from adsopt.domain.joining import stacked
from adsopt.domain.names import CAMPAIGN, COUNTRY, UNKNOWN_COUNTRY, campaign_name
from adsopt.errors import AdsoptError
from adsopt.store.db.snapshot import Snapshot
from adsopt.store.inputs.cleaning import Expression, during, is_clean, observed_bid
from adsopt.store.inputs.observations import by_campaign_and_day, sums
from adsopt.store.inputs.switches import read_switches
from adsopt.trends.demand import Sources

EARLIEST_DAY = date(2000, 1, 1)
COUNTRY_CODE = f"(?!{UNKNOWN_COUNTRY})[A-Z]{{2}}"
LISTED_HOTELS = 16  # in one query, which bounds the memory that their lists take
MOST_ROWS = 50_000  # a campaign and day, so that a list fits the group_concat_max_len of 1 MB
SEPARATOR = "\x01"  # between countries, whose names may hold a comma
MILLIONTHS = 1e6  # whole numbers are quicker to print and to parse


def is_country(codes: "pd.Series[str]") -> "pd.Series[bool]":
    return codes.astype(str).str.fullmatch(COUNTRY_CODE)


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


def read_sources(snapshot: Snapshot, hotels: Sequence[str], last_day: date, days: int) -> Sources:
    """For that many days up to the last."""
    dates = pd.date_range(end=last_day, periods=days)
    switches = read_switches(snapshot, hotels)
    switches = switches[switches.date.isin(dates)]
    parts = (hotels[at : at + LISTED_HOTELS] for at in range(0, len(hotels), LISTED_HOTELS))
    listed = (_lists(snapshot, part, dates) for part in parts)
    return stacked([_sources(snapshot, lists, switches, dates) for lists in listed])


def _lists(snapshot: Snapshot, hotels: Collection[str], dates: pd.DatetimeIndex) -> pd.DataFrame:
    """By campaign and date, the clean rows as lists: no sort, and few rows for the driver.

    `counts` are eligible impressions or, where those are unreported, impressions with a minus.
    `log_bids` has an entry for each negative count. An unknown bid is one that never moves.
    """
    rows = snapshot.rows("observations", hotels)
    won, has_eligible = _whole(rows.c.impressions), rows.c.eligible_impressions > 0
    count = sa.case((has_eligible, _whole(rows.c.eligible_impressions)), else_=-won)
    log_bid = sa.func.coalesce(sa.func.ln(sa.func.nullif(observed_bid(snapshot, rows), 0)), 0)
    needed_log_bid = sa.case((has_eligible, sa.null()), (won > 0, _whole(log_bid * MILLIONTHS)))
    lists = {
        "countries": sa.func.aggregate_strings(rows.c.user_country, SEPARATOR),
        "counts": sa.func.group_concat(count),
        "log_bids": sa.func.group_concat(needed_log_bid),
    }
    query = (
        by_campaign_and_day(
            rows, sa.func.count().label("rows"), *(v.label(k) for k, v in lists.items())
        )
        .where(during(rows.c.date, dates[0].date(), dates[-1].date()))
        .where(is_clean(rows, rows.c.bid_device), rows.c.user_country.is_not(None))
    )
    found = snapshot.frame(query, texts=list(lists), dates=["date"])
    return _within_limit(found[found.date.isin(dates)])


def _within_limit(lists: pd.DataFrame) -> pd.DataFrame:
    if too_long := lists[lists["rows"] > MOST_ROWS].head(1).to_dict("records"):
        [day] = too_long
        raise AdsoptError(
            f"{campaign_name(day['hotel_id'], day['metasearch'])} has {day['rows']:,.0f} "
            f"observations on {day['date']:%Y-%m-%d}, and trends can read {MOST_ROWS:,} a day. "
            "Sum them by country and device before you load them."
        )
    return lists


def _whole(number: Expression) -> Expression:
    return sa.cast(number, sa.BigInteger)


def _sources(
    snapshot: Snapshot, lists: pd.DataFrame, switches: pd.DataFrame, dates: pd.DatetimeIndex
) -> Sources:
    """Sum the listed rows by campaign, country and day."""
    spellings, counts, log_bids = _parsed(lists)
    keys, source = _numbered_sources(snapshot, lists, spellings)
    cell = source * len(dates) + _for_each_entry(lists, dates.searchsorted(lists.date))
    switched = switches.merge(keys.reset_index(names="source"), on=COUNTRY)
    switched_cell = switched.source.to_numpy(int) * len(dates) + dates.searchsorted(switched.date)

    def table(cells: Ints, values: Floats | None = None) -> Floats:
        totals = np.bincount(cells, values, len(keys) * len(dates))
        return totals.astype(float, copy=False).reshape(-1, len(dates))

    rows, impressions = table(cell), table(cell, np.abs(counts))
    blind_cell, blind_counts = cell[counts < 0], -counts[counts < 0]
    won = table(blind_cell, blind_counts)
    lacks_eligible = won > impressions / 2
    log_bid = ratio(table(blind_cell, blind_counts * log_bids), won * lacks_eligible, np.nan)
    return Sources(
        **{name: keys[name].to_numpy(object) for name in COUNTRY},
        rows=rows.astype(np.float32),
        impressions=impressions.astype(np.float32),
        lacks_eligible=lacks_eligible,
        log_bid=log_bid.astype(np.float32),
        is_switched=table(switched_cell) > 0,
    ).take(rows.any(axis=1) & is_country(keys.user_country).to_numpy())


def _numbered_sources(
    snapshot: Snapshot, lists: pd.DataFrame, spellings: Texts
) -> tuple[pd.DataFrame, Ints]:
    """Every listed campaign with every listed country, sorted; and each entry's row in those."""
    spelling, spelled = pd.factorize(spellings)
    tidy = snapshot.tidied(pd.DataFrame({"user_country": spelled}, dtype=object))
    country, countries = pd.factorize(tidy.user_country, sort=True)
    by_campaign = lists.groupby(CAMPAIGN)
    campaigns = by_campaign.size().index.to_frame(index=False)
    keys = campaigns.merge(pd.DataFrame({"user_country": countries}), how="cross")
    campaign = _for_each_entry(lists, np.asarray(by_campaign.ngroup()))
    return keys, campaign * len(countries) + country[spelling]


def _for_each_entry(lists: pd.DataFrame, of_list: Ints) -> Ints:
    return np.repeat(of_list, lists["rows"].to_numpy(int))


def _parsed(lists: pd.DataFrame) -> tuple[Texts, Floats, Floats]:
    """The entries of all the lists, end to end: countries, counts and log bids."""
    spellings = SEPARATOR.join(lists.countries.tolist()).split(SEPARATOR) if len(lists) else []
    counts, log_bids = (
        np.fromstring(",".join(filter(None, lists[name].tolist())), np.int64, sep=",")
        for name in ("counts", "log_bids")
    )
    return np.array(spellings, object), counts.astype(float), log_bids / MILLIONTHS
