"""Write and read the shifts in demand."""

from datetime import date, timedelta

import pandas as pd
import sqlalchemy as sa

from adsopt.store.db.snapshot import Snapshot
from adsopt.store.outputs.results import insert_rows
from adsopt.store.tables.bids import country_trends
from adsopt.trends.series import PAIR, SPAN_DAYS, latest_directions


def stored_directions(snapshot: Snapshot, last_day: date) -> "pd.Series[int]":
    """Each country pair's latest stored direction, in the six months up to last_day."""
    columns = country_trends.c[*PAIR, "detected_on", "direction"]
    found = snapshot.frame(sa.select(*columns).where(_in_span(last_day)), texts=["detected_on"])
    return latest_directions(found.astype({"direction": int}))


def replace_detections(snapshot: Snapshot, last_day: date, detections: pd.DataFrame) -> None:
    snapshot.connection.execute(country_trends.delete().where(_in_span(last_day)))
    insert_rows(snapshot, country_trends, detections)


def _in_span(last_day: date) -> sa.ColumnElement[bool]:
    return country_trends.c.detected_on.between(last_day - timedelta(SPAN_DAYS - 1), last_day)
