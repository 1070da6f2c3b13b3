"""Write a decision down as advice."""

import numpy as np

from adsopt.bidding.bounds import BidBounds
from adsopt.bidding.pooled.decision import Decision
from adsopt.bidding.pooled.reasons import bid_reasons, campaign_reasons
from adsopt.domain.advice import INTERVAL_SDS, Advice, Bids, Plans
from adsopt.domain.pacing import Budgets


def advise(decision: Decision, bounds: BidBounds, budgets: Budgets) -> Advice:
    candidates, before, after = decision.candidates, decision.before, decision.after
    bid, figures = candidates.picked(decision.columns)
    known = np.where(candidates.is_priced, 1, np.nan)  # blanks the money where no price is known
    known_bids = known[candidates.model.portfolio.subs.campaign]
    bids = Bids(
        suggested_bid=bid,
        suggested_budget=np.full(len(bid), np.nan),
        expected_clicks=figures.clicks,
        expected_cost=figures.cost * known_bids,
        expected_revenue=figures.revenue * known_bids,
        reason=bid_reasons(decision, bounds),
    )
    plans = Plans(
        status=decision.status,
        current_cost=before.cost * known,
        current_revenue=before.revenue * known,
        expected_cost=after.cost * known,
        expected_revenue=after.revenue * known,
        roi_low=after.roi_bound(-INTERVAL_SDS),
        roi_high=after.roi_bound(INTERVAL_SDS),
        reason=campaign_reasons(decision, budgets),
    )
    return Advice(bids, plans)
