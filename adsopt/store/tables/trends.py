"""What monitor-trends writes."""

import sqlalchemy as sa

from adsopt.store.tables.columns import MARIADB, OWN_TABLES, dated_table, keys, numbers

country_trends = sa.Table(
    "country_trends",
    OWN_TABLES,
    *keys("hotel_country", "user_country"),
    sa.Column("detected_on", sa.Date, primary_key=True),
    sa.Column("direction", sa.Integer, nullable=False),
    sa.Column("detector", sa.String(16), nullable=False),
    sa.Column("started_on", sa.Date),
    *numbers("factor"),
    **MARIADB,
)

# A run may find no shift, so country_trends cannot say which date was last published.
trend_runs = dated_table("trend_runs", sa.Column("detector", sa.String(16), nullable=False))
