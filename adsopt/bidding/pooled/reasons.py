"""Say why, in words that an analyst can pass on to a hotel."""

import numpy as np

from adsopt.bidding.bounds import BidBounds
from adsopt.bidding.pooled.decision import Decision
from adsopt.bidding.pooled.safety import NEAR
from adsopt.domain.advice import INTERVAL_SDS
from adsopt.domain.columns import Texts, ratio
from adsopt.domain.money import amount, counted
from adsopt.domain.pacing import Budgets

UNPRICED = "nothing shows yet what a click costs at these bids"
VERDICTS = {
    "grow": "The ROI floor of {floor:g} is safely kept",
    "rebalance": "The evidence cannot yet show whether the ROI floor of {floor:g} is kept",
    "recover": "At an ROI of about {now:.1f}, the floor of {floor:g} is probably being missed",
}
COST_LIMITS = {
    "budget": "the {source} budget ({budget} tonight, less a margin for doubt)",
    "week": "the cap on how fast spend may grow in a week",
    "anchor": "the cap on growth before the floor is shown",
}
ROI_LIMITS = {
    "proof": "Higher bids would put the floor in doubt.",
    "anchor": "Spend moves to better clicks, while the ROI stays above that of the bids "
    "that people last chose ({anchor_roi:.1f}).",
    "floor": "Bids stay low enough for the expected ROI to clear the floor.",
    "data": "Lower bids would starve it of data. Lower min_roi, or pause the campaign.",
    "goal": "Its goal is the highest ROI that keeps most of its revenue.",
}


def bid_reasons(decision: Decision, bounds: BidBounds) -> Texts:
    candidates = decision.candidates
    subs = candidates.model.portfolio.subs
    bid, new = candidates.picked(decision.columns)
    _, old = candidates.picked(np.full(len(subs), candidates.default))
    ends = [
        (bid == subs.max_bid) | (bid == subs.min_bid),
        (bid == bounds.high) | (bid == bounds.low),
    ]
    columns = (
        ratio(bid, bounds.default_bid, 1) - 1,
        np.select(ends, [", to its limit", ", tonight's full step"], ""),
        candidates.model.value_per_click,
        ratio(new.cost, new.clicks),
        ratio(np.abs(new.revenue - old.revenue), np.abs(new.cost - old.cost)),
    )
    reasons = np.array(list(map(_bid_reason, *(column.tolist() for column in columns))), object)
    return np.where(candidates.is_priced[subs.campaign], reasons, f"Held: {UNPRICED}.")


def _bid_reason(change: float, how_far: str, value: float, price: float, returns: float) -> str:
    worth = f"a click is worth about {amount(value)} and costs {amount(price)}"
    if change == 0:
        return f"Held: {worth}; no other bid does clearly better within the campaign's limits."
    effect = "the added spend should return" if change > 0 else "the spend saved was returning"
    move = f"{'Raised' if change > 0 else 'Lowered'} {abs(change):.0%}{how_far}"
    return f"{move}: {worth}; {effect} {returns:.1f} times itself."


def campaign_reasons(decision: Decision, budgets: Budgets) -> Texts:
    portfolio = decision.candidates.model.portfolio
    bookings = portfolio.total(portfolio.bookings.conversions.sum(axis=1))
    low, high = (decision.after.roi_bound(sds) for sds in (-INTERVAL_SDS, INTERVAL_SDS))
    now, after, floor = decision.before.roi, decision.after.roi, portfolio.campaigns.min_roi
    limits = binding_limits(decision, budgets)

    def reason(row: int) -> str:
        if decision.status[row] == "hold":
            return f"Bids are held: {UNPRICED}. Advice begins with the first clicks."
        if np.isnan(after[row]):
            return "Every bid is switched off, so nothing is spent."
        verdict = VERDICTS[decision.status[row]].format(floor=floor[row], now=now[row])
        return (
            f"{verdict}: these bids should give {after[row]:.1f} ({low[row]:.1f} to "
            f"{high[row]:.1f}), judging by {counted(bookings[row], 'booking')} and by similar "
            f"campaigns. {limits[row]}"
        )

    return np.array(list(map(reason, range(len(floor)))), object)


def binding_limits(decision: Decision, budgets: Budgets) -> list[str]:
    """For each campaign, a sentence on what stops it from earning more tonight."""
    candidates, limits, after = decision.candidates, decision.limits, decision.after
    has_choice = candidates.bids[:, candidates.lowest] < candidates.bids[:, candidates.highest]
    can_move = candidates.model.portfolio.total(has_choice) > 0
    overspends = after.cost > limits.cost
    cost_binds = after.cost >= limits.cost * (1 - NEAR)
    roi_binds = after.revenue <= limits.roi * after.cost * (1 + NEAR)

    def sentence(row: int) -> str:
        budget = amount(budgets.tonight[row])
        cap = COST_LIMITS[limits.cost_source[row]].format(source=budgets.source[row], budget=budget)
        if not can_move[row]:
            return "No bid is free to move: each one's reason says why."
        if overspends[row]:
            return f"Spend is above {cap}, so bids step down as fast as allowed."
        if not decision.is_within_limits[row]:
            return "Bids move toward a higher ROI as fast as the steps allow."
        if cost_binds[row]:
            return f"Spend is limited by {cap}."
        if not roi_binds[row]:
            return "Only tonight's steps and the bid limits hold it back."
        return ROI_LIMITS[limits.roi_source[row]].format(anchor_roi=decision.rule.anchor_roi[row])

    return list(map(sentence, range(len(after))))
