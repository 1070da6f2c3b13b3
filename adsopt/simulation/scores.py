"""Judge bids on the true curves. docs/simulation.md defines each figure."""

import numpy as np
import pandas as pd

from adsopt.domain.columns import Floats, ratio
from adsopt.domain.money import counted
from adsopt.simulation.clairvoyant import best_bids
from adsopt.simulation.market import Market
from adsopt.simulation.platform import Platform
from adsopt.simulation.policies import PolicyBids

BREACH = 0.98  # a limit missed by less than 2% counts as kept


def tally(
    platform: Platform, decision: PolicyBids, first_bids: Floats, allowed: tuple[Floats, Floats]
) -> dict[str, float]:
    """One night's counts and sums, before its bids are set. Revenue is in euros."""
    market, day, bids = platform.market, platform.day, decision.applied_to(platform.bids)
    revenue, cost = market.outcome(day, bids)
    best, _ = market.outcome(day, best_bids(market, day, platform.is_open))
    kept = _kept(market, revenue, cost)
    was_kept = _kept(market, *market.outcome(day, first_bids))
    leeway = 1.001 * market.campaigns.bid_step[market.subs.campaign]
    is_overstep = (bids < allowed[0] - leeway) | (bids > allowed[1] + leeway)
    euros = 1 / market.campaigns.per_euro
    sums = {
        "best_revenue": best @ euros,
        "revenue": revenue @ euros,
        "credited_revenue": revenue * kept**3 @ euros,
        "campaigns": len(kept),
        "breaches": np.sum(kept < BREACH),
        "caused": np.sum((kept < BREACH) & (was_kept >= BREACH)),
        "oversteps": np.sum(is_overstep & (platform.bids > 0)),
        "open": platform.is_open.sum(),
        "advised": np.sum(platform.is_open & ~np.isnan(decision.bids)),
        "faults": decision.faults,
        **_coverage(decision, ratio(revenue, cost, np.nan)),
    }
    return {name: float(value) for name, value in sums.items()}


def figures(tallies: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """Add tallies up by some of their columns. All figures are percentages, but for oversteps."""
    sums = tallies.groupby(by, sort=False).sum(numeric_only=True)
    shares = {
        "regret": 1 - sums.credited_revenue / sums.best_revenue,
        "revenue": sums.revenue / sums.best_revenue,
        "breaches": sums.breaches / sums.campaigns,
        "breaches_caused": sums.caused / sums.campaigns,
        "advised": sums.advised / sums.open,
        "roi_coverage": sums.covered / sums.intervals,
    }
    percents = (100 * pd.DataFrame(shares)).round(2) + 0.0  # adding 0 turns -0 into 0
    return percents.assign(oversteps=sums.oversteps.astype(int)).reset_index()


def faults(tallies: pd.DataFrame) -> list[str]:
    return [
        f"{policy} met {counted(count, 'fault')}, each named above. Those bids stayed as they were."
        for policy, count in tallies.groupby("policy").faults.sum().items()
        if count
    ]


def _kept(market: Market, revenue: Floats, cost: Floats) -> Floats:
    """1 within both limits; else the ROI over its floor, or the budget over the cost, if less."""
    affordable = np.minimum(revenue / market.campaigns.min_roi, market.campaigns.daily_budget)
    return np.minimum(1, ratio(affordable, cost, 1))


def _coverage(decision: PolicyBids, roi: Floats) -> dict[str, float]:
    if decision.roi_interval is None:
        return {"intervals": 0, "covered": 0}
    low, high = decision.roi_interval.T
    # A plan stores an unbounded upper end as no number.
    is_given = ~np.isnan(low) & ~np.isnan(roi)
    return {"intervals": is_given.sum(), "covered": np.sum((low <= roi) & ~(roi > high))}
