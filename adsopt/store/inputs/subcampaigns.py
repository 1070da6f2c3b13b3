"""Read which sub-campaigns there are, with their bids and limits."""

from collections.abc import Collection
from datetime import timedelta

import numpy as np
import pandas as pd
import sqlalchemy as sa

from adsopt.domain.calendar import Calendar
from adsopt.domain.columns import Floats
from adsopt.domain.names import CAMPAIGN, COUNTRY, DEVICES, SUBCAMPAIGN
from adsopt.domain.portfolio import Campaigns
from adsopt.store.db.snapshot import Snapshot
from adsopt.store.inputs.cleaning import LARGEST
from adsopt.store.inputs.dated import bids_in_force, last_bids_seen, open_countries
from adsopt.store.outputs.anchors import with_anchors, with_current_bids

LIMITS = ["min_bid", "max_bid", "min_budget", "max_budget"]


def read_subcampaigns(
    snapshot: Snapshot, campaigns: Campaigns, calendar: Calendar, observed: pd.DataFrame
) -> pd.DataFrame:
    """The columns of SubCampaigns, indexed by key. `observed` has each key and period with rows."""
    hotels = set(campaigns.hotel_id)
    countries = open_countries(snapshot, hotels, calendar.as_of)
    subs = _list_subcampaigns(campaigns, countries, observed)
    country = subs[[]].join(countries, on=COUNTRY)
    bids = bids_in_force(snapshot, hotels, calendar.as_of).reindex(subs.index)
    oldest_period = observed.groupby(SUBCAMPAIGN).period.max().reindex(subs.index)
    subs["is_open"] = (country.is_open > 0) & subs.device.isin(DEVICES)
    subs["live_days"] = _live_days(calendar, country, bids, oldest_period)
    subs = _with_bids(snapshot, subs, calendar, bids)
    # A country that the platform never listed, but that has traffic, is spending all the same.
    subs["is_spending"] = (country.is_open != 0) & (subs.current_bid != 0)
    subs["starting_bid"] = np.nan
    return _with_limits(subs, read_bid_limits(snapshot, hotels))


def _list_subcampaigns(
    campaigns: Campaigns, countries: pd.DataFrame, observed: pd.DataFrame
) -> pd.DataFrame:
    opened = countries[countries.is_open > 0].reset_index()[COUNTRY]
    opened = opened.merge(pd.DataFrame({"device": DEVICES}, dtype=object), how="cross")
    keys = pd.concat([opened, observed[SUBCAMPAIGN]]).drop_duplicates()
    inherited = campaigns.frame()[[*CAMPAIGN, "min_bid", "max_bid", "bid_step"]]
    subs = keys.merge(inherited.reset_index(names="campaign"), on=CAMPAIGN)
    subs = subs.sort_values(["campaign", "user_country", "device"])
    return subs.set_axis(pd.MultiIndex.from_frame(subs[SUBCAMPAIGN])).drop(columns=CAMPAIGN)


def _live_days(
    calendar: Calendar, country: pd.DataFrame, bids: pd.DataFrame, oldest_period: "pd.Series[float]"
) -> Floats:
    """For how many of the window's newest days each sub-campaign has been open and switched on."""
    opened, switched_on = (calendar.ages(rows.since.to_numpy()) + 1 for rows in (country, bids))
    # If there was traffic before a country's first row, that row is not the day it opened.
    ran_since = calendar.memory_edges[oldest_period.fillna(0).astype(int)]
    ran_earlier = oldest_period.notna() & (ran_since >= opened)
    opened = np.where(ran_earlier & (country.was_off == 0), np.nan, opened)
    switched_on = np.where(bids.was_off == 1, switched_on, np.nan)
    live = np.fmin(calendar.window_days, np.fmin(opened, switched_on))
    return np.where((country.is_open == 0) | (bids.bid == 0), 0, np.maximum(live, 0))


def _with_bids(
    snapshot: Snapshot, subs: pd.DataFrame, calendar: Calendar, listed: pd.DataFrame
) -> pd.DataFrame:
    unlisted = set(subs.index[listed.bid.isna() & subs.is_open].get_level_values("hotel_id"))
    for name, bid, day in (
        ("bid_in_force", listed.bid, calendar.as_of),
        ("week_ago_bid", listed.week_ago, calendar.as_of - timedelta(7)),
    ):
        bid = bid.fillna(last_bids_seen(snapshot, unlisted, calendar, day).bid.reindex(subs.index))
        subs[name] = bid.where(bid.between(0, LARGEST) & subs.device.isin(DEVICES)).round(9)
    subs = with_current_bids(snapshot, subs, calendar.as_of)
    return with_anchors(snapshot, subs, calendar.as_of)


def read_bid_limits(snapshot: Snapshot, hotels: Collection[str]) -> pd.DataFrame:
    """The LIMITS by sub-campaign. If a key is stored in two spellings, the tighter limits apply."""
    given = snapshot.frame(sa.select(snapshot.rows("bid_limits", hotels))).groupby(SUBCAMPAIGN)
    return given.agg({name: "max" if name.startswith("min") else "min" for name in LIMITS})


def _with_limits(subs: pd.DataFrame, limits: pd.DataFrame) -> pd.DataFrame:
    own = limits.reindex(subs.index)
    return subs.assign(
        min_bid=own.min_bid.fillna(subs.min_bid),
        max_bid=own.max_bid.fillna(subs.max_bid),
        min_budget=own.min_budget,
        max_budget=own.max_budget,
    )
