"""Write and read the shifts in demand, and the daily figures kept for the next night."""

from datetime import date, timedelta

import numpy as np
import pandas as pd
import sqlalchemy as sa

from adsopt.store.results import insert_rows
from adsopt.store.snapshot import Snapshot
from adsopt.store.tables.trends import country_demand, country_trends
from adsopt.trends.demand import DailyByPair
from adsopt.trends.series import DETECTION, PAIR, SPAN_DAYS, latest_directions


def stored_directions(snapshot: Snapshot, last_day: date) -> "pd.Series[int]":
    """latest_directions of the six months that end on a run's last observed day."""
    return latest_directions(stored_detections(snapshot, last_day))


def stored_detections(snapshot: Snapshot, last_day: date) -> pd.DataFrame:
    """Those of the six months that end on the last day, with dates as ISO text."""
    query = sa.select(*(country_trends.c[name] for name in DETECTION)).where(_in_span(last_day))
    found = snapshot.frame(query, texts=["detected_on", "started_on"])
    return found.astype(DETECTION)


def replace_detections(snapshot: Snapshot, last_day: date, detections: pd.DataFrame) -> None:
    snapshot.connection.execute(country_trends.delete().where(_in_span(last_day)))
    insert_rows(snapshot, country_trends, detections)


def _in_span(last_day: date) -> sa.ColumnElement[bool]:
    return country_trends.c.detected_on.between(last_day - timedelta(SPAN_DAYS - 1), last_day)


def kept_demand(snapshot: Snapshot) -> tuple[date, DailyByPair]:
    """The figures, after the last day that they hold."""
    rows = snapshot.connection.execute(sa.select(country_demand)).all()
    by_pair = {(row.hotel_country, row.user_country): np.array(row.figures) for row in rows}
    return (rows[0].last_day if rows else date.min), by_pair


def keep_demand(snapshot: Snapshot, last_day: date, by_pair: DailyByPair) -> None:
    snapshot.connection.execute(country_demand.delete())
    rows = [
        {**dict(zip(PAIR, pair, strict=True)), "last_day": last_day, "figures": figures.tolist()}
        for pair, figures in by_pair.items()
    ]
    if rows:
        snapshot.connection.execute(country_demand.insert(), rows)
