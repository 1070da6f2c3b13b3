"""The batched solver against HiGHS, on the problems that a night really poses."""

import time
from datetime import date

import numpy as np

from adsopt.jobs.request import Request, no_progress
from adsopt.jobs.suggest_bids import plan_batch
from adsopt.jobs.survey import Survey
from adsopt.knapsack.hull import Frontier
from adsopt.settings import Settings
from adsopt.store.database import Database
from benchmarks.references import highs_revenue


def compare_solvers(url: str, as_of: date) -> str:
    """On the night's first batch of hotels."""
    decision = _first_decision(url, as_of)
    menu, limits = decision.menu, decision.limits
    revenue, cost = (table[:, : menu.options] for table in (menu.curves.revenue, menu.curves.cost))
    campaign = menu.beliefs.portfolio.subs.campaign

    start = time.perf_counter()
    choice, _ = Frontier(revenue, cost, campaign).most_revenue(limits.roi, limits.cost)
    between = time.perf_counter()
    best = [
        highs_revenue(revenue[campaign == row], cost[campaign == row], min_roi, budget)
        for row, (min_roi, budget) in enumerate(zip(limits.roi, limits.cost, strict=True))
    ]
    speed = (time.perf_counter() - between) / (between - start)
    gap = 1 - np.bincount(campaign, revenue[np.arange(len(choice)), choice]) / best
    return (
        f"On {len(best)} campaigns the solver is {speed:.0f} times as fast as HiGHS, and short of "
        f"its optimum by {np.nanmean(gap):.3%} on average and {np.nanmax(gap):.3%} at worst."
    )


def _first_decision(url: str, as_of: date):
    decisions = []

    def keep(decision, *_):
        decisions.append(decision)

    settings = Settings()
    with Database(settings, url).reading() as snapshot:
        survey = Survey(snapshot, settings, Request(as_of), no_progress, pools=True)
        survey.map(lambda batch: decisions or plan_batch("pooled", batch, witness=keep), "")
    return decisions[0]
