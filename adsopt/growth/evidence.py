"""What the hotels that teach the market have seen of each country."""

from adsopt.domain.portfolio import Portfolio
from adsopt.trends.series import PAIR

Evidence = dict[str, list[str] | list[float]]  # a table by column, which is stored with the prior


def country_evidence(sample: Portfolio) -> Evidence:
    """A row for each hotel country and user country with impressions in the window."""
    subs = sample.keys().assign(
        hotel_country=sample.campaigns.hotel_country[sample.subs.campaign],
        clicks=sample.traffic.clicks.sum(axis=1),
    )
    seen = subs[sample.traffic.impressions.any(axis=1)]
    pairs = seen.groupby(PAIR, as_index=False).agg(
        hotels=("hotel_id", "nunique"), clicks=("clicks", "sum")
    )
    return {name: pairs[name].tolist() for name in pairs.columns}
