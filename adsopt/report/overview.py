"""The head of a report: what changes tonight, to what effect, and what needs attention."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from adsopt.domain.money import counted
from adsopt.domain.names import CAMPAIGN
from adsopt.report.explanation import Row
from adsopt.report.words import money, number, over, percent

FORECASTS = ["current_cost", "expected_cost", "current_revenue", "expected_revenue"]
STOPS = {"pause": "Budget used up", "skipped": "No advice", "bad data": "Bad data"}
SILENT_DAYS = 3  # without a row, after which a running campaign's data counts as stale
CLEAR_MISS = 0.9  # of the floor; a campaign that is nearer will be back on it without help
TELLING_BOOKINGS = 30  # when so many are expected, chance hardly ever halves the revenue


def moves(bids: pd.DataFrame) -> pd.DataFrame:
    """For each bid, flags that say which way it goes."""
    suggested, current = bids.suggested_bid, bids.current_bid
    return bids[CAMPAIGN].assign(
        raised=suggested > current,
        lowered=suggested < current,
        held=suggested == current,
        new=suggested.notna() & current.isna(),
        unadvised=suggested.isna(),
    )


def totals(campaigns: pd.DataFrame) -> pd.DataFrame:
    """A row a currency, the one with the most campaigns first."""
    known = campaigns.dropna(subset=FORECASTS)
    by_currency = known.groupby("currency")
    sums = by_currency[FORECASTS].sum().assign(campaigns=by_currency.size())
    return sums.reset_index().sort_values("campaigns", ascending=False, kind="stable")


def count_unforecast(campaigns: pd.DataFrame) -> int:
    """The campaigns that may go on spending, but that the totals leave out."""
    return int((campaigns[FORECASTS].isna().any(axis=1) & (campaigns.status != "idle")).sum())


def largest_changes(bids: pd.DataFrame, count: int) -> pd.DataFrame:
    """By the clicks that they touch, which no currency can distort."""
    moved = bids[bids.change.abs() > 0]
    weight = moved.change.abs() * (moved.expected_clicks.fillna(0) + 1e-6)
    return moved.iloc[np.argsort(-weight.to_numpy(), kind="stable")[:count]]


def attention(campaigns: pd.DataFrame) -> pd.DataFrame:
    """The gravest matters first, and among equals the busiest campaigns."""
    rows = [
        (campaign["place"], gravity, -campaign["total_clicks"], label, why)
        for campaign in campaigns.to_dict("records")
        for gravity, label, why in _concerns(campaign)
    ]
    found = pd.DataFrame(rows, columns=["place", "gravity", "rank", "label", "why"])
    return found.sort_values(["gravity", "rank"], kind="stable")


def _concerns(campaign: Row) -> Iterator[tuple[int, str, str]]:
    status, cost, budget = campaign["status"], campaign["expected_cost"], campaign["budget"]
    roi, floor = over(campaign["expected_revenue"], cost), campaign["min_roi"]
    if status == "idle":
        return
    if status in STOPS:
        yield 0, STOPS[status], campaign["reason"]
        return
    if campaign["status_now"] == "bad data":
        yield 0, "Bad data", f"Found since publishing. A run now says: {campaign['reason_now']}"
    if status == "hold" and not campaign["is_studied"]:
        yield 1, "Bids held", campaign["reason"]
    if campaign["silent_days"] >= SILENT_DAYS:
        days = counted(campaign["silent_days"], "day")
        yield 1, "No recent data", f"Nothing is reported for the last {days} that are due."
    if cost > budget:
        spend = f"{money(cost)} {campaign['currency']}".strip()
        yield 2, "Over budget", f"It expects to spend {spend}; the budget is {money(budget)}."
    if campaign["unadvised"]:
        bids = counted(campaign["unadvised"], "bid")
        yield 3, "Advice missing", f"There is no advice for {bids}."
    if roi < CLEAR_MISS * floor:
        yield 4, "Under its floor", f"It expects an ROI of {number(roi)}, not {floor:g}."
    if _is_behind(campaign):
        share = percent(campaign["past_actual_revenue"] / campaign["past_expected_revenue"])
        yield 5, "Behind its forecast", f"Recent revenue was {share} of what was expected."


def _is_behind(campaign: Row) -> bool:
    """By more than bad luck or late bookings could explain."""
    if not campaign["is_studied"]:
        return False
    forecast = campaign["past_expected_revenue"]
    bookings = forecast * over(campaign["memory_bookings"], campaign["memory_revenue"])
    return bool(bookings >= TELLING_BOOKINGS and campaign["past_actual_revenue"] < forecast / 2)
