"""What suggest-bids writes."""

import sqlalchemy as sa

from adsopt.domain.names import CAMPAIGN, SUBCAMPAIGN
from adsopt.store.tables.columns import MARIADB, OWN_TABLES, dated_table, keys, numbers

bid_suggestions = dated_table(
    "bid_suggestions",
    *keys(*SUBCAMPAIGN),
    *numbers("current_bid", "suggested_bid", "base_bid", "device_multiplier", "suggested_budget"),
    *numbers("expected_clicks", "expected_cost", "expected_revenue"),
    sa.Column("reason", sa.Text, nullable=False),
    *numbers("bid_in_force"),
)

campaign_plans = dated_table(
    "campaign_plans",
    *keys(*CAMPAIGN),
    sa.Column("strategy", sa.String(16), nullable=False),
    sa.Column("status", sa.String(16), nullable=False),
    *numbers("expected_cost", "expected_revenue", "roi_low", "roi_high"),
    sa.Column("reason", sa.Text, nullable=False),
    sa.Column("currency", sa.String(8)),
    *numbers("current_cost", "current_revenue", "min_roi", "budget"),
    sa.Index("campaign_plans_by_hotel", "hotel_id", "as_of"),
)

bid_anchors = sa.Table(
    "bid_anchors",
    OWN_TABLES,
    *keys(*SUBCAMPAIGN),
    sa.Column("as_of", sa.Date, primary_key=True),
    sa.Column("bid", sa.Double, nullable=False),
    **MARIADB,
)

market_priors = dated_table(
    "market_priors",
    sa.Column("basis", sa.JSON, nullable=False),
    sa.Column("prior", sa.JSON, nullable=False),
)
