"""Read the traffic by which the thesis ranks countries to open."""

import pandas as pd
import sqlalchemy as sa

from adsopt.domain.calendar import Calendar
from adsopt.store.db.snapshot import Snapshot
from adsopt.store.inputs.campaigns import read_hotels
from adsopt.store.inputs.cleaning import is_clean
from adsopt.store.inputs.observations import in_window, sums


def traffic_by_country(snapshot: Snapshot, calendar: Calendar) -> pd.DataFrame:
    """The window's clean impressions and clicks, by hotel and user country."""
    rows = snapshot.rows("observations")
    key = ["hotel_id", "user_country"]
    query = (
        sa.select(*rows.c[*key], *sums(rows, ["impressions", "clicks"]))
        .where(in_window(rows, calendar), rows.c.impressions > 0, is_clean(rows))
        .group_by(*rows.c[*key])
    )
    found = snapshot.frame(query).groupby(key, as_index=False).sum()  # two spellings become one
    found = found.join(read_hotels(snapshot).hotel_country, on="hotel_id")
    return found.fillna({"hotel_country": ""})
