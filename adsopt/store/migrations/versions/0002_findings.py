"""Stored and accepted findings. An interrupted run can be repeated."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

OPTIONS: dict[str, Any] = {
    "if_not_exists": True,
    "mysql_engine": "InnoDB",
    "mysql_charset": "utf8mb4",
    "mysql_collate": "utf8mb4_bin",
}


def upgrade() -> None:
    op.create_table(
        "data_findings",
        sa.Column("as_of", sa.Date(), nullable=False),
        *_finding(),
        sa.PrimaryKeyConstraint("as_of", "hotel_id", "metasearch", "rule", "first_day"),
        **OPTIONS,
    )
    op.create_table(
        "accepted_findings",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("accepted_at", sa.DateTime(), nullable=False),
        sa.Column("accepted_by", sa.String(255), nullable=False),
        *_finding(),
        **OPTIONS,
    )


def _finding() -> list[sa.Column[Any]]:
    return [
        sa.Column("hotel_id", sa.String(128), nullable=False),
        sa.Column("metasearch", sa.String(32), nullable=False),
        sa.Column("rule", sa.String(32), nullable=False),
        sa.Column("first_day", sa.Date(), nullable=False),
        sa.Column("last_day", sa.Date()),
        sa.Column("seen", sa.Double()),
        sa.Column("usual", sa.Double()),
        sa.Column("message", sa.Text(), nullable=False),
    ]
