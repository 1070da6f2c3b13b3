"""Global Rankings (Alessandrelli alg. 5): which countries show the most interest in a country."""

import pandas as pd

from adsopt.domain.countries import continents
from adsopt.domain.money import counted
from adsopt.settings import ContinentWeights
from adsopt.trends.series import PAIR


def global_rankings(traffic: pd.DataFrame, weights: ContinentWeights) -> pd.DataFrame:
    """A row for each hotel country and user country that scores above 0.

    `traffic` has a row for each hotel and user country with impressions in the window.
    """
    pairs = traffic.groupby(PAIR, as_index=False).agg(
        impressions=("impressions", "sum"),
        evidence_hotels=("hotel_id", "size"),
        evidence_clicks=("clicks", "sum"),
    )
    home, origin = (pairs[name].map(continents()) for name in PAIR)
    weight = origin.map(dict(weights)).mask(origin == home, 1.0).astype(float)
    each = pairs.impressions / pairs.evidence_hotels
    reasons = list(map(_reason, each, pairs.evidence_hotels, pairs.hotel_country, weight))
    ranked = pairs.assign(score=each * weight, reason=reasons).drop(columns="impressions")
    return ranked[(ranked.score > 0) & home.notna()]


def _reason(impressions: float, hotels: int, home: str, weight: float) -> str:
    return (
        f"It brought {counted(impressions, 'impression')} a hotel to {counted(hotels, 'hotel')} "
        f"in {home}, and its continent weighs {weight:g}."
    )
