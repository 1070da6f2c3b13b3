"""The stored market prior, which lets a run for one hotel give the full run's bids."""

from collections.abc import Collection
from datetime import date
from typing import Any

import sqlalchemy as sa

from adsopt.domain.calendar import Calendar
from adsopt.store.cleaning import during, is_clean
from adsopt.store.observations import sums
from adsopt.store.snapshot import Snapshot
from adsopt.store.tables.bids import market_priors

NEWEST_DAYS = 14


def newest_totals(snapshot: Snapshot, hotels: Collection[str], calendar: Calendar) -> list[str]:
    """A quick fingerprint, which changes when a late load arrives or recent days are restated."""
    rows = snapshot.rows("observations", hotels)
    newest = during(rows.c.date, calendar.day(NEWEST_DAYS - 1), calendar.last_day)
    query = sa.select(sa.func.count(), *sums(rows, ["clicks", "cost", "conversions"]))
    totals = snapshot.connection.execute(query.where(newest, is_clean(rows, rows.c.bid_device)))
    return [f"{total or 0:.9g}" for total in totals.one()]


def read_prior(snapshot: Snapshot, as_of: date, basis: dict[str, Any]) -> Any:
    """The date's prior as plain data, or None unless it was learned on this very basis."""
    query = sa.select(market_priors).where(market_priors.c.as_of == as_of)
    stored = snapshot.connection.execute(query).first()
    return stored.prior if stored and stored.basis == basis else None


def write_prior(snapshot: Snapshot, as_of: date, basis: dict[str, Any], prior: Any) -> None:
    snapshot.connection.execute(market_priors.delete().where(market_priors.c.as_of == as_of))
    snapshot.connection.execute(
        market_priors.insert().values(as_of=as_of, basis=basis, prior=prior)
    )
