"""The stored market prior, which lets a run for one hotel give the full run's bids."""

from datetime import date
from typing import Any

import sqlalchemy as sa

from adsopt.store.db.snapshot import Snapshot
from adsopt.store.tables.bids import market_priors


def read_prior(snapshot: Snapshot, as_of: date, basis: dict[str, Any]) -> Any:
    """The date's prior as JSON data, or None unless it was fitted to the same inputs (`basis`)."""
    query = sa.select(market_priors).where(market_priors.c.as_of == as_of)
    stored = snapshot.connection.execute(query).first()
    return stored.prior if stored and stored.basis == basis else None


def write_prior(snapshot: Snapshot, as_of: date, basis: dict[str, Any], prior: Any) -> None:
    snapshot.connection.execute(market_priors.delete().where(market_priors.c.as_of == as_of))
    insertion = market_priors.insert().values(as_of=as_of, basis=basis, prior=prior)
    snapshot.connection.execute(insertion)
