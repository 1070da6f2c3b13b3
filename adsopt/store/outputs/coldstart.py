"""Read the curves that coldstart-init stored."""

from collections.abc import Collection
from datetime import date, timedelta

import numpy as np
import pandas as pd
import sqlalchemy as sa

from adsopt.domain.advice import INTERVAL_SDS
from adsopt.domain.columns import Floats
from adsopt.domain.names import SUBCAMPAIGN
from adsopt.domain.portfolio import Portfolio
from adsopt.store.db.snapshot import Snapshot
from adsopt.store.tables.outputs import coldstart_priors
from adsopt.theses.daily import ColdStartCurve


def priors_in_force(
    snapshot: Snapshot, portfolio: Portfolio, tonight: pd.DataFrame | None = None
) -> pd.DataFrame:
    """Each sub-campaign's newest curve. `tonight` has unsaved rows that replace this date's."""
    hotels, as_of = set(portfolio.campaigns.hotel_id), portfolio.calendar.as_of
    if tonight is None:
        return _latest(snapshot, hotels, as_of)
    earlier = _latest(snapshot, hotels, as_of - timedelta(1))
    if tonight.empty:
        return earlier
    renewed = earlier.set_index(SUBCAMPAIGN).index.isin(tonight.set_index(SUBCAMPAIGN).index)
    return pd.concat([earlier[~renewed], tonight.reindex(columns=earlier.columns)])


def starting_bids_of(priors: pd.DataFrame, portfolio: Portfolio) -> Floats:
    """The starting bid of each of the portfolio's sub-campaigns, or NaN where it has none."""
    starts = priors[priors.is_starting_bid > 0].groupby(SUBCAMPAIGN).bid.min()
    return starts.reindex(pd.MultiIndex.from_frame(portfolio.keys())).to_numpy(float)


def cold_curves(priors: pd.DataFrame, portfolio: Portfolio) -> dict[int, ColdStartCurve]:
    """The usable curves, keyed by their row in portfolio.subs."""
    rows = priors.merge(portfolio.keys().reset_index(names="sub"), on=SUBCAMPAIGN)
    rows["sd"] = (rows.clicks_high - rows.clicks_low) / (2 * INTERVAL_SDS)
    rows = rows[(rows.bid > 0) & (rows.clicks >= 0) & (rows.cost >= 0) & (rows.sd >= 0)]
    table = rows[["bid", "clicks", "sd", "cost", "length_scale", "variance"]].to_numpy(float)
    subs = rows["sub"].to_numpy()
    curves = {int(subs[at[0]]): _curve(table[at]) for at in rows.groupby("sub").indices.values()}
    return {sub: curve for sub, curve in curves.items() if curve.variance > 0 and curve.cost.any()}


def _latest(snapshot: Snapshot, hotels: Collection[str], day: date) -> pd.DataFrame:
    """The rows of each sub-campaign's newest curve that is dated up to the day, by rising bid."""
    c = coldstart_priors.c
    key = [c[name] for name in SUBCAMPAIGN]
    newest = (
        sa.select(*key, sa.func.max(c.as_of).label("as_of"))
        .where(c.as_of <= day, c.hotel_id.in_(sorted(hotels)))
        .group_by(*key)
        .subquery()
    )
    same = sa.and_(*(c[name] == newest.c[name] for name in ["as_of", *SUBCAMPAIGN]))
    columns = (column for column in c if column.name not in ("as_of", "method"))
    query = sa.select(*columns).join_from(coldstart_priors, newest, same)
    return snapshot.frame(query).sort_values("bid")


def _curve(table: Floats) -> ColdStartCurve:
    """Where no kernel parameters were stored, they are estimated from the bids and intervals."""
    bids, clicks, sd, cost, length_scale, variance = table.T
    return ColdStartCurve(
        bids,
        clicks,
        sd,
        cost,
        length_scale=length_scale[0] if length_scale[0] > 0 else bids.mean(),
        variance=variance[0] if variance[0] > 0 else np.mean(sd**2),
    )
