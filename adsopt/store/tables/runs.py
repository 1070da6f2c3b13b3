"""The log of every command that wrote results."""

import sqlalchemy as sa

from adsopt.store.tables.columns import MARIADB, OWN_TABLES

runs = sa.Table(
    "runs",
    OWN_TABLES,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("command", sa.String(32), nullable=False),
    sa.Column("as_of", sa.Date),
    sa.Column("start", sa.DateTime, nullable=False),
    sa.Column("end", sa.DateTime),
    sa.Column("outcome", sa.String(16), nullable=False),
    sa.Column("counts", sa.JSON),
    sa.Column("version", sa.String(32), nullable=False),
    sa.Column("settings", sa.JSON, nullable=False),
    sa.Column("message", sa.Text),
    sa.Column("hotels", sa.JSON(none_as_null=True)),
    sa.Column("host", sa.String(255)),
    sa.Column("pid", sa.Integer),
    **MARIADB,
)
