"""Read a night's stored bids, with the other columns that a bid file needs."""

from datetime import date

import pandas as pd
import sqlalchemy as sa

from adsopt.domain.names import CAMPAIGN
from adsopt.store.db.snapshot import Snapshot
from adsopt.store.inputs.campaigns import read_hotels
from adsopt.store.inputs.loading import bid_units
from adsopt.store.tables.bids import bid_suggestions, campaign_plans


def stored_bids(snapshot: Snapshot, as_of: date) -> pd.DataFrame:
    """bid_suggestions, with each row's date, hotel_name, bid_unit, currency and status."""
    bids, plans = bid_suggestions.c, campaign_plans.c
    same_plan = sa.and_(*(bids[name] == plans[name] for name in ["as_of", *CAMPAIGN]))
    query = (
        sa.select(*(column for column in bids if column.name != "as_of"))
        .add_columns(plans.status, plans.currency)
        .outerjoin_from(bid_suggestions, campaign_plans, same_plan)
        .where(bids.as_of == as_of)
    )
    rows = snapshot.frame(query, texts=["reason", "status", "currency"])
    units = bid_units(snapshot)
    return rows.assign(
        date=as_of.isoformat(),
        hotel_name=rows.hotel_id.map(read_hotels(snapshot).hotel_name),
        bid_unit=[units.get(key, "") for key in zip(rows.hotel_id, rows.metasearch, strict=True)],
    )
