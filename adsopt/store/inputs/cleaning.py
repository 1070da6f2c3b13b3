"""Which observations to believe (Alessandrelli §5.2.1), and the bid behind each, in SQL."""

from datetime import date, timedelta
from typing import Any

import sqlalchemy as sa

from adsopt.domain.names import COUNTRY_ALIASES, SUBCAMPAIGN
from adsopt.store.db.snapshot import Snapshot

Expression = sa.ColumnElement[Any]
LARGEST = 1e15  # SQLite sorts text and infinity above it, so one range check refuses both


def during(day: Expression, first: date, last: date) -> Expression:
    return sa.and_(day >= first.isoformat(), up_to(day, last))


def up_to(day: Expression, last: date) -> Expression:
    """Compared with the next day, so that a date stored with a time of day still counts."""
    return day < (last + timedelta(1)).isoformat()


def is_clean(rows: sa.FromClause, bid: Expression) -> Expression:
    return sa.and_(*_rules(rows, bid))


def broken_rule(rows: sa.FromClause, bid: Expression) -> Expression:
    """The first of CLEANING_RULES that a row breaks, by position; NULL for a clean row."""
    rules = enumerate(_rules(rows, bid))
    return sa.case(*((rule.is_not(sa.literal_column("TRUE")), place) for place, rule in rules))


def _rules(rows: sa.FromClause, bid: Expression) -> list[Expression]:
    c = rows.c
    required = (c.impressions, c.clicks, c.cost, c.conversions)
    optional = (c.conversion_value, c.eligible_impressions, c.bid_device)
    return [
        sa.and_(
            *(column.between(0, LARGEST) for column in required),
            *(column.between(0, LARGEST) | column.is_(None) for column in optional),
        ),
        c.clicks <= c.impressions,
        (c.clicks > 0) | (c.cost == 0),
        (c.cost > 0) | (c.clicks == 0),
        (c.impressions == 0) | (sa.func.coalesce(bid, 1) > 0),
    ]


def observed_bid(snapshot: Snapshot, rows: sa.FromClause) -> Expression:
    """An observation's own bid_device, else the bids row in force on its day."""
    stored = {name: rows.c[name] for name in SUBCAMPAIGN}
    tidied: dict[str, Expression] = {name: sa.func.trim(rows.c[name]) for name in SUBCAMPAIGN}
    country = sa.func.upper(tidied["user_country"])
    respelled = COUNTRY_ALIASES | {code: alias for alias, code in COUNTRY_ALIASES.items()}
    tidied["user_country"] = sa.case(respelled, value=country, else_=country)

    def in_force(key: dict[str, Any]) -> Expression:
        bids = snapshot.rows("bids")
        # Python's == may swap the sides, and SQLite would then take the other column's collation,
        # which bars the bids' index.
        same_key = (bids.c[name].bool_op("=")(value) for name, value in key.items())
        latest = sa.select(bids.c.bid).where(*same_key, bids.c.date <= rows.c.date)
        return latest.order_by(bids.c.date.desc()).limit(1).correlate(rows).scalar_subquery()

    return sa.func.coalesce(rows.c.bid_device, in_force(stored), in_force(tidied))
