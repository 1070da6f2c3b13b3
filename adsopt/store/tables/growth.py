"""What open-countries and coldstart-init write."""

import sqlalchemy as sa

from adsopt.domain.names import COUNTRY, SUBCAMPAIGN
from adsopt.store.tables.columns import dated_table, keys, numbers

opportunity_suggestions = dated_table(
    "opportunity_suggestions",
    *keys(*COUNTRY),
    sa.Column("priority", sa.Integer, nullable=False),
    *numbers("score"),
    sa.Column("trend", sa.Integer),
    sa.Column("method", sa.String(16)),
    *numbers("score_low", "score_high", "expected_clicks", "expected_cost", "expected_revenue"),
    sa.Column("evidence_hotels", sa.Integer),
    *numbers("evidence_clicks"),
    sa.Column("reason", sa.Text),
)

coldstart_priors = dated_table(
    "coldstart_priors",
    *keys(*SUBCAMPAIGN),
    sa.Column("bid", sa.Double, primary_key=True),
    *numbers("clicks", "clicks_low", "clicks_high", "cost"),
    sa.Column("is_starting_bid", sa.Boolean, nullable=False),
    sa.Column("method", sa.String(16), nullable=False),
    *numbers("length_scale", "variance"),
)
