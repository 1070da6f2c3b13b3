"""Put a decision into figures, and into reasons that an analyst can pass on to a hotel."""

import numpy as np

from adsopt.bidding.bounds import BidBounds
from adsopt.bidding.pooled.budget import ROUNDING
from adsopt.bidding.pooled.decision import Decision
from adsopt.bidding.pooled.safety import COST_SOURCES, ROI_SOURCES, CostSource, RoiSource
from adsopt.bidding.tuning import TUNING
from adsopt.domain.advice import INTERVAL_SDS, Advice, Bids, Plans
from adsopt.domain.columns import Floats, Texts, ratio
from adsopt.domain.money import amount, counted
from adsopt.domain.names import Status
from adsopt.domain.pacing import Budgets, recent_spend

UNPRICED = "there is no data yet on what a click costs at these bids"
VERDICTS = {
    Status.GROW: "The ROI floor of {floor:g} is safely kept",
    Status.REBALANCE: "The evidence cannot yet show whether the ROI floor of {floor:g} is kept",
    Status.RECOVER: "At an ROI of about {now:.1f}, the floor of {floor:g} is probably being missed",
}


def advise(decision: Decision, bounds: BidBounds, budgets: Budgets) -> Advice:
    candidates, before, after = decision.candidates, decision.before, decision.after
    bid, figures = candidates.picked(decision.columns)
    campaign = candidates.portfolio.subs.campaign
    priced = np.where(candidates.is_priced, 1, np.nan)  # blanks the money where no price is known
    tonight = candidates.forecast(decision.columns, with_swing=True)
    low, high = tonight.roi_bound(-INTERVAL_SDS), tonight.roi_bound(INTERVAL_SDS)
    bids = Bids(
        suggested_bid=bid,
        suggested_budget=np.full(len(bid), np.nan),
        expected_clicks=figures.clicks,
        expected_cost=figures.cost * priced[campaign],
        expected_revenue=figures.revenue * priced[campaign],
        reason=_bid_reasons(decision, bounds),
    )
    plans = Plans(
        status=decision.status,
        current_cost=before.cost * priced,
        current_revenue=before.revenue * priced,
        expected_cost=after.cost * priced,
        expected_revenue=after.revenue * priced,
        roi_low=low,
        roi_high=high,
        reason=_campaign_reasons(decision, budgets, low, high),
    )
    return Advice(bids, plans)


def _bid_reasons(decision: Decision, bounds: BidBounds) -> Texts:
    candidates, subs = decision.candidates, decision.candidates.portfolio.subs
    bid, new = candidates.picked(decision.columns)
    _, old = candidates.picked(np.full(len(subs), candidates.default))
    is_at_limit = (bid == subs.max_bid) | (bid == subs.min_bid)
    is_full_step = (bid == bounds.high) | (bid == bounds.low)
    columns = (
        ratio(bid, bounds.default_bid, 1) - 1,
        np.select([is_at_limit, is_full_step], [", to its limit", ", tonight's full step"], ""),
        candidates.model.value_per_click,
        ratio(new.cost, new.clicks),
        ratio(np.abs(new.revenue - old.revenue), np.abs(new.cost - old.cost)),
    )
    reasons = np.array(list(map(_bid_reason, *(column.tolist() for column in columns))), object)
    notes = [objective.why_no_higher for objective in candidates.objectives]
    is_stopped = candidates.is_at_marginal_limit(decision.columns)
    reasons += np.where(is_stopped, np.array(notes, object)[subs.campaign], "")
    return np.where(candidates.is_priced[subs.campaign], reasons, f"Held: {UNPRICED}.")


def _bid_reason(
    change: float, how_far: str, value: float, price: float, marginal_roi: float
) -> str:
    worth = f"a click is worth about {amount(value)} and costs {amount(price)}"
    if change == 0:
        return f"Held: {worth}; no other bid does clearly better within the campaign's limits."
    effect = "the added spend should have" if change > 0 else "the spend that is cut had"
    move = f"{'Raised' if change > 0 else 'Lowered'} {abs(change):.0%}{how_far}"
    return f"{move}: {worth}; {effect} an ROI of {marginal_roi:.{1 if marginal_roi > 2 else 2}f}."


def _campaign_reasons(decision: Decision, budgets: Budgets, low: Floats, high: Floats) -> Texts:
    portfolio = decision.candidates.portfolio
    bookings = portfolio.total(portfolio.bookings.conversions.sum(axis=1))
    now, after, floor = decision.before.roi, decision.after.roi, portfolio.campaigns.min_roi
    limits = binding_limits(decision, budgets)

    def reason(row: int) -> str:
        if decision.status[row] == Status.HOLD:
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
    can_move, billed = (
        candidates.portfolio.total(has_choice) > 0,
        recent_spend(candidates.portfolio),
    )
    misses_roi = after.revenue * (1 + ROUNDING) < limits.roi_to_hold * after.cost
    at_margin = candidates.portfolio.total(candidates.is_at_marginal_limit(decision.columns))
    cost_binds = after.cost >= limits.cost * (1 - TUNING.limit_tolerance)
    roi_binds = after.revenue <= limits.roi * after.cost * (1 + TUNING.limit_tolerance)

    def sentence(row: int) -> str:
        cap = COST_SOURCES[limits.cost_source[row]]
        if limits.cost_source[row] in (CostSource.BUDGET, CostSource.DOUBT):
            cap += (
                f" (the {budgets.source[row]} budget allows {amount(budgets.tonight[row])} tonight)"
            )
        if not can_move[row]:
            return "No bid is free to move: each one's reason says why."
        if after.cost[row] > limits.cost[row]:
            return (
                f"The forecast of spend is above {cap}, so bids step down as fast as allowed. "
                f"Recent bills average {amount(billed[row])} a day."
            )
        if misses_roi[row]:
            return "Bids move toward a higher ROI as fast as the steps allow."
        if cost_binds[row]:
            return f"Spend is limited by {cap}."
        if at_margin[row] and not roi_binds[row]:
            return (
                f"For {counted(at_margin[row], 'bid')}, more spend would have an ROI under "
                f"{candidates.objectives[row].cost_weight:g}. Only tonight's steps and the bid "
                "limits hold back any others."
            )
        if not roi_binds[row]:
            return "Only tonight's steps and the bid limits hold it back."
        source = limits.roi_source[row]
        remedy = " Lower min_roi, or pause the campaign." if source == RoiSource.DATA else ""
        return f"Bids aim for an ROI of {limits.roi[row]:.1f}: {ROI_SOURCES[source]}.{remedy}"

    return list(map(sentence, range(len(after))))
