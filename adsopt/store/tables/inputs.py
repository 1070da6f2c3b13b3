"""The input tables. The platform owns them, so no migration ever touches one."""

from typing import Any

import sqlalchemy as sa

from adsopt.domain.names import CAMPAIGN, COUNTRY, SUBCAMPAIGN, InputTable
from adsopt.settings import TableSettings
from adsopt.store.tables.columns import MARIADB, WIDTHS, keys, numbers

MEASURES = ["impressions", "clicks", "cost", "conversions"]
REQUIRED: dict[InputTable, list[str]] = {
    "hotels": ["hotel_id", "country"],
    "constraints": [*CAMPAIGN, "min_roi", "daily_budget", "min_bid", "max_bid"],
    "bid_limits": [*SUBCAMPAIGN, "min_bid", "max_bid"],
    "metasearches_countries": ["date", *COUNTRY, "is_open"],
    "bids": ["date", *SUBCAMPAIGN, "bid"],
    "observations": ["date", *SUBCAMPAIGN, *MEASURES],
}


def input_tables(names: TableSettings) -> dict[InputTable, sa.Table]:
    """Each input as init-db creates it, under the name that the settings give it."""
    columns: dict[InputTable, list[Any]] = {
        "hotels": _hotel_columns(),
        "constraints": _constraint_columns(),
        "bid_limits": [
            *keys(*SUBCAMPAIGN),
            *numbers("min_bid", "max_bid", "min_budget", "max_budget"),
        ],
        "metasearches_countries": [*keys(*COUNTRY), _date_key(), sa.Column("is_open", sa.Boolean)],
        "bids": _bid_columns(names.bids),
        "observations": _observation_columns(names.observations),
    }
    # Without a rowid, SQLite keeps the bids in the order of their key, as MariaDB does.
    return {
        table: sa.Table(
            getattr(names, table),
            sa.MetaData(),
            *parts,
            **MARIADB,
            sqlite_with_rowid=table != "bids",
        )
        for table, parts in columns.items()
    }


def _hotel_columns() -> list[Any]:
    return [
        *keys("hotel_id"),
        sa.Column("country", sa.String(WIDTHS["hotel_country"])),
        sa.Column("name", sa.String(255)),
        sa.Column("currency", sa.String(8)),
        *numbers("average_booking_value"),
    ]


def _constraint_columns() -> list[Any]:
    return [
        *keys(*CAMPAIGN),
        *numbers("min_roi", "daily_budget", "min_bid", "max_bid", "monthly_budget", "total_budget"),
        sa.Column("start_date", sa.Date),
        sa.Column("end_date", sa.Date),
        sa.Column("bid_unit", sa.String(16)),
        *numbers("bid_step"),
        sa.Column("goal", sa.String(16), server_default="revenue"),
        sa.Column("active", sa.Boolean, server_default=sa.true()),
    ]


def _bid_columns(table: str) -> list[Any]:
    return [
        *keys("hotel_id"),
        *(_key_in_any_case(name) for name in SUBCAMPAIGN[1:]),
        _date_key(),
        *numbers("bid"),
        sa.Index(f"{table}_switched_off", "hotel_id", "bid"),
    ]


def _date_key() -> sa.Column[Any]:
    return sa.Column("date", sa.Date, primary_key=True)


def _key_in_any_case(name: str) -> sa.Column[Any]:
    """Observations look their bid up by these columns, however either table spells them."""
    width = WIDTHS[name]
    text = sa.String(width, collation="NOCASE").with_variant(
        sa.String(width, collation="utf8mb4_general_ci"), "mysql"
    )
    return sa.Column(name, text, primary_key=True)


def _observation_columns(table: str) -> list[Any]:
    summed = [*MEASURES, "conversion_value", "eligible_impressions", "bid_device"]
    return [
        sa.Column("date", sa.Date, nullable=False),
        *keys(*SUBCAMPAIGN, primary=False),
        sa.Column("impressions", sa.BigInteger),
        sa.Column("clicks", sa.BigInteger),
        *numbers("cost", "conversions", "conversion_value"),
        sa.Column("eligible_impressions", sa.BigInteger),
        *numbers("bid", "bid_device"),
        sa.Column("check_in_day", sa.String(16)),
        sa.Column("los", sa.Integer),
        sa.Column("booking_window", sa.Integer),
        # It holds all that a night sums, so a hotel's window is one run of index pages.
        sa.Index(f"{table}_by_hotel", "hotel_id", "date", *SUBCAMPAIGN[1:], *summed),
    ]
