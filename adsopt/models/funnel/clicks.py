"""What a won auction brings: how often the ad is clicked, and what a click costs.

Both follow the win share, which stands for the ad's place on the page, and also the bid itself.
"""

import numpy as np

from adsopt.domain.columns import Floats, ratio
from adsopt.domain.portfolio import Portfolio
from adsopt.models.funnel.parts import (
    ONE,
    amount_evidence,
    count_evidence,
    drift_features,
    drift_term,
    level_terms,
)
from adsopt.models.funnel.scales import Scales
from adsopt.models.hierarchy.stage import OWN, Stage, Term, stack, widths

USUAL_CLICK_RATE = 0.04
DEAREST = 5  # times the usual price: a cell that cost more counts as that much

CLICK_RATE_TERMS = (
    *level_terms(hotel=0.35, country=0.15, device=0.2, own=0.12),
    Term("place", "hotel", 0.1, {"market": 0.5, "metasearch": 0.1}),
    Term("slope", "campaign", 0.08, {"market": 0.15}),
)
PRICE_TERMS = (
    # Scales has removed the campaign's level only roughly, and its unit forbids pooling the rest.
    Term("level", "campaign", 0.4, is_learned=False),
    Term("level", "hotel and device", 0.04, {"device": 0.1}),
    Term("level", "hotel and country", 0.06, {"country": 0.1}),
    Term("level", OWN, 0.06),
    Term("place", "campaign", 0.08, {"market": 0.3, "metasearch": 0.1}),
    Term("slope", "campaign", 0.06, {"market": 0.2, "metasearch": 0.1}),
    Term("slope", OWN, 0.06),
    drift_term(0.05),
)


def auction_blocks(scales: Scales, bids: Floats, share: Floats) -> dict[str, Floats]:
    place = 2 * share - 1
    return {
        "level": ONE,
        "place": np.stack([place, place**2, place**2 * place], axis=-1) / 2,
        "slope": np.log(bids / scales.anchor[:, None])[..., None],
    }


def click_rate_stage(portfolio: Portfolio, blocks: dict[str, Floats]) -> Stage:
    traffic = portfolio.traffic
    features = stack(blocks, traffic.clicks.shape)
    expected = USUAL_CLICK_RATE * traffic.impressions
    scatter = {"scatter": ratio(ONE, traffic.days)}
    evidence = count_evidence(traffic.clicks, expected, features, scatter)
    return Stage(CLICK_RATE_TERMS, {"scatter": 0.1}, widths(blocks), evidence)


def price_stage(portfolio: Portfolio, scales: Scales, blocks: dict[str, Floats]) -> Stage:
    traffic, calendar = portfolio.traffic, portfolio.calendar
    drift = drift_features(calendar.window_edges, calendar.delay_days)[traffic.period]
    blocks = blocks | {"drift": drift}
    # A sub-campaign that takes no bid, or whose bids are unknown, is priced as if at the anchor.
    never_known = np.isnan(traffic.bid).all(axis=1, keepdims=True)
    bid = np.where(never_known, scales.present_bid[:, None], traffic.bid)
    usual = np.nan_to_num(scales.price_per_bid[:, None] * bid)
    cost = np.minimum(traffic.cost, DEAREST * usual * traffic.clicks)
    features = stack(blocks, usual.shape)
    evidence = amount_evidence(cost, traffic.clicks, usual, features, portfolio.subs.campaign)
    return Stage(PRICE_TERMS, {"scatter": 0.3}, widths(blocks), evidence)
