"""The tables of docs/tables.md."""

from adsopt.store.tables import bids, growth, runs, trends
from adsopt.store.tables.columns import OWN_TABLES

__all__ = ["OWN_TABLES", "bids", "growth", "runs", "trends"]

FORMAT_TABLE = "adsopt_format"  # Alembic's version table, named apart from the platform's own
FORMAT = "0001"
