"""Add closed countries to a portfolio as empty rows, so that the pooled model predicts them."""

from dataclasses import fields, replace
from typing import TypeVar

import numpy as np
import pandas as pd

from adsopt.domain.columns import Columns, Flags, is_among
from adsopt.domain.names import CAMPAIGN, COUNTRY, DEVICES, SUBCAMPAIGN
from adsopt.domain.portfolio import UNOBSERVED, Portfolio, SubCampaigns

C = TypeVar("C", bound=Columns)


def closed_among(portfolio: Portfolio, countries: pd.DataFrame) -> pd.DataFrame:
    """The rows of `countries`, each a campaign and a user country, that are not open."""
    return countries[~is_among(countries, portfolio.keys()[portfolio.subs.is_open], COUNTRY)]


def with_countries(
    portfolio: Portfolio, countries: pd.DataFrame, bid_limits: pd.DataFrame
) -> tuple[Portfolio, Flags]:
    """A portfolio that has every device of these campaigns' countries, and which rows they are.

    A country that once ran keeps its history. `bid_limits` is indexed by sub-campaign.
    """
    wanted = countries[COUNTRY].merge(pd.DataFrame({"device": DEVICES}), how="cross")
    unseen = wanted[~is_among(wanted, portfolio.keys(), SUBCAMPAIGN)]
    added = _never_run(portfolio, unseen, bid_limits)
    subs = pd.concat([portfolio.subs.frame(), added], ignore_index=True)
    order = subs.sort_values(["campaign", "user_country", "device"]).index.to_numpy()
    extended = replace(
        portfolio,
        subs=SubCampaigns.from_frame(subs).take(order),
        traffic=_padded(portfolio.traffic, len(added)).take(order),
        bookings=_padded(portfolio.bookings, len(added)).take(order),
    )
    return extended, is_among(extended.keys(), wanted, SUBCAMPAIGN)


def without_history(portfolio: Portfolio, rows: Flags) -> Portfolio:
    """As if these sub-campaigns had never run."""
    subs, unknown = portfolio.subs, np.where(rows, np.nan, 1)
    return replace(
        portfolio,
        subs=replace(
            subs,
            is_spending=subs.is_spending & ~rows,
            live_days=subs.live_days * ~rows,
            current_bid=subs.current_bid * unknown,
            anchor_bid=subs.anchor_bid * unknown,
        ),
        traffic=_emptied(portfolio.traffic, rows),
        bookings=_emptied(portfolio.bookings, rows),
    )


def _never_run(portfolio: Portfolio, keys: pd.DataFrame, bid_limits: pd.DataFrame) -> pd.DataFrame:
    inherited = portfolio.campaigns.frame()[[*CAMPAIGN, "min_bid", "max_bid"]]
    subs = keys.merge(inherited.reset_index(names="campaign"), on=CAMPAIGN)
    limits = subs[SUBCAMPAIGN].join(bid_limits, on=SUBCAMPAIGN)
    subs = subs.assign(
        min_bid=limits.min_bid.fillna(subs.min_bid),
        max_bid=limits.max_bid.fillna(subs.max_bid),
        live_days=0.0,
    )
    flags = [name for name, values in vars(portfolio.subs).items() if values.dtype == bool]
    subs[flags] = False
    return subs.reindex(columns=[field.name for field in fields(SubCampaigns)])


def _padded(table: C, rows: int) -> C:
    """With this many more rows, of empty cells."""
    more, columns = ((0, rows), (0, 0)), vars(table).items()
    return type(table)(*(np.pad(v, more, constant_values=UNOBSERVED.get(k, 0)) for k, v in columns))


def _emptied(table: C, rows: Flags) -> C:
    columns = vars(table).items()
    return type(table)(*(np.where(rows[:, None], UNOBSERVED.get(k, 0), v) for k, v in columns))
