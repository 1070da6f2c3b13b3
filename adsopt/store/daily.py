"""Read chosen sub-campaigns day by day, with the days of zeros that publishers leave out."""

import numpy as np
import pandas as pd
import sqlalchemy as sa

from adsopt.domain.columns import Flags, Floats, group_sums, ratio
from adsopt.domain.daily import Daily
from adsopt.domain.names import COUNTRY, COUNTRY_ALIASES, SUBCAMPAIGN, InputTable
from adsopt.domain.portfolio import Portfolio
from adsopt.store.cleaning import broken_rule, observed_bid
from adsopt.store.dated import bids_in_force
from adsopt.store.observations import TRAFFIC, in_window, sums
from adsopt.store.portfolio import DECIMALS
from adsopt.store.snapshot import Snapshot


def read_daily(snapshot: Snapshot, portfolio: Portfolio, wanted: Flags) -> Daily:
    """A row for each of the portfolio's sub-campaigns; those not wanted have no days."""
    subs, ages = portfolio.subs, np.arange(portfolio.calendar.window_days)
    keys = portfolio.keys()[wanted]
    found = _placed(_observations(snapshot, portfolio, keys), portfolio)
    clean = found[found.broken_rule.isna()]

    def table(rows: pd.DataFrame, name: str) -> Floats:
        cell = rows["sub"].to_numpy() * len(ages) + rows.age.to_numpy()
        totals = group_sums(cell, np.nan_to_num(rows[name].to_numpy(float)), len(subs) * len(ages))
        return totals.reshape(len(subs), len(ages)).round(DECIMALS)

    seen = ratio(table(clean, "bid_sum"), table(clean, "rows_with_bid"), np.nan)
    last_seen = pd.DataFrame(seen).bfill(axis=1).to_numpy()
    listed = _listed_bids(snapshot, portfolio, keys)
    is_zero = (table(found, "rows") == 0) & (ages < subs.live_days[:, None])
    bid = np.where(is_zero, np.where(np.isnan(listed), last_seen, listed), seen).round(DECIMALS)
    teaches = wanted[:, None] & portfolio.days.is_sound[subs.campaign] & (bid > 0)
    traffic = {name: table(clean, name) * teaches for name in TRAFFIC}
    unreported = table(clean, "rows_with_eligible") < table(clean, "rows")
    traffic["eligible_impressions"][unreported & teaches] = np.nan
    return Daily(bid=np.where(teaches, bid, np.nan), **traffic)


def _observations(snapshot: Snapshot, portfolio: Portfolio, keys: pd.DataFrame) -> pd.DataFrame:
    rows = _rows_of_countries(snapshot, "observations", keys)
    bid = observed_bid(snapshot, rows)
    cell = [
        *(rows.c[name] for name in [*SUBCAMPAIGN, "date"]),
        broken_rule(rows, bid).label("broken_rule"),
    ]
    query = sa.select(
        *cell,
        sa.func.sum(bid).label("bid_sum"),
        sa.func.count().label("rows"),
        sa.func.count(bid).label("rows_with_bid"),
        sa.func.count(rows.c.eligible_impressions).label("rows_with_eligible"),
        *sums(rows, TRAFFIC),
    )
    query = query.where(in_window(rows, portfolio.calendar)).group_by(*cell)
    return snapshot.frame(query, dates=["date"])


def _listed_bids(snapshot: Snapshot, portfolio: Portfolio, keys: pd.DataFrame) -> Floats:
    """The row of the bids table in force, as [sub-campaign, age]; NaN before the first."""
    calendar = portfolio.calendar
    rows = _rows_of_countries(snapshot, "bids", keys)
    columns = (rows.c[name] for name in [*SUBCAMPAIGN, "date", "bid"])
    changes = snapshot.frame(sa.select(*columns).where(in_window(rows, calendar)), dates=["date"])
    changes = _placed(changes, portfolio)
    first = bids_in_force(snapshot, set(keys.hotel_id), calendar.first_day)
    bids = np.full((len(portfolio.subs), calendar.window_days), np.nan)
    bids[:, -1] = first.bid.reindex(pd.MultiIndex.from_frame(portfolio.keys()))
    np.fmin.at(bids, (changes["sub"].to_numpy(), changes.age.to_numpy()), changes.bid.to_numpy())
    return pd.DataFrame(bids).bfill(axis=1).to_numpy()


def _rows_of_countries(snapshot: Snapshot, table: InputTable, keys: pd.DataFrame) -> sa.Subquery:
    """The rows of these sub-campaigns' countries, however their keys are spelled."""
    hotels = set(keys.hotel_id)
    spellings: dict[str, list[str]] = {}
    for stored in snapshot.spellings(table, hotels):
        spellings.setdefault(snapshot.hotel(stored), []).append(str(stored).strip())
    aliases = {code: alias for alias, code in COUNTRY_ALIASES.items()}
    names = {
        f"{site}/{code.lower()}/{spelling}"
        for hotel, site, country in keys[COUNTRY].to_numpy()
        for spelling in spellings.get(hotel, [])
        for code in (country, aliases.get(country, country))
    }
    rows = snapshot.rows(table, hotels)
    hotel, site, country = (sa.func.trim(rows.c[name], type_=sa.String) for name in COUNTRY)
    name = sa.func.lower(site + "/" + country, type_=sa.String) + "/" + hotel
    listed = sa.bindparam(None, sorted(names), sa.String, expanding=True, literal_execute=True)
    return sa.select(rows).where(name.in_(listed)).subquery()


def _placed(rows: pd.DataFrame, portfolio: Portfolio) -> pd.DataFrame:
    """The rows that belong to the portfolio, each with its `sub` and its `age`."""
    rows = rows.dropna(subset="date")
    index = pd.MultiIndex.from_frame(portfolio.keys())
    sub = index.get_indexer(pd.MultiIndex.from_frame(rows[SUBCAMPAIGN]))
    age = portfolio.calendar.ages(rows.date.to_numpy()).astype(int)
    return rows.assign(sub=sub, age=age)[sub >= 0]
