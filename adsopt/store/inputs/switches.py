"""Read when parts of a campaign started or stopped: that moves impressions, and is not demand."""

from collections.abc import Collection

import pandas as pd
import sqlalchemy as sa

from adsopt.domain.names import COUNTRY, InputTable
from adsopt.store.db.snapshot import Snapshot
from adsopt.store.inputs.dated import DATED


def read_switches(snapshot: Snapshot, hotels: Collection[str]) -> pd.DataFrame:
    """The dates on which a country was opened or closed, or a device switched on or off."""
    countries = snapshot.rows("metasearches_countries", hotels)
    key = [countries.c[name] for name in COUNTRY]
    first_rows = sa.select(*key, sa.func.min(countries.c.date).label("date")).group_by(*key)
    flips = [_flips(snapshot, table, hotels) for table in DATED]
    return pd.concat([snapshot.frame(first_rows, dates=["date"]), *flips])


def _flips(snapshot: Snapshot, table: InputTable, hotels: Collection[str]) -> pd.DataFrame:
    """The rows whose value went to or from 0. Few keys ever have a 0, so only those are read."""
    key, value = DATED[table]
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
