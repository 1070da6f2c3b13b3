"""Find the campaigns whose bids are held tonight because their newest data cannot be trusted."""

from dataclasses import dataclass, replace

import numpy as np

from adsopt.domain.calendar import Calendar
from adsopt.domain.columns import Columns, Flags, Floats, Ints, Texts, ratio
from adsopt.domain.pacing import RECENT_DAYS, newest_usable_days, pace
from adsopt.domain.portfolio import CLEANING_RULES, Portfolio
from adsopt.quality.day_statistics import current_run
from adsopt.quality.flaws import Flaw
from adsopt.quality.thresholds import THRESHOLDS
from adsopt.quality.tracking import bookings_and_clicks, outage_surprisal

HELD = "Bids are held. "
STEPPING_DOWN = "Bids step down as far as allowed, since the days with good data are over budget. "
SUSPECTED_OUTAGE = (
    "It has had almost no bookings {when}, which is unlikely for its clicks but could be chance. "
    "Check its booking tracking. The next booking releases the bids."
)
ALL_CLICKS_DROPPED = (
    "Every row with clicks breaks a cleaning rule; adsopt check says which. Load the "
    "observations again, with their cost."
)


@dataclass(frozen=True)
class Holds(Columns):
    """A row for each campaign."""

    reason: Texts  # empty if the campaign is not held
    is_fault: Flags  # False for an outage that is only suspected


def find_holds(portfolio: Portfolio) -> Holds:
    """Causes are tried from the least certain to the most, and the last that applies is given."""
    flaws, calendar = portfolio.flaws, portfolio.calendar
    newest = flaws[:, 0]
    run_days = current_run(flaws == newest[:, None]).sum(axis=1)
    is_empty = np.isin(newest, [Flaw.MISSED, Flaw.SILENT])
    is_bad = ~np.isin(newest, [Flaw.NONE, Flaw.SHORT]) & (~is_empty | _should_be_running(portfolio))
    is_untracked, lost_clicks = _is_long_untracked(portfolio), _lost_all_clicks(portfolio)
    outage_days = _suspected_outage_days(portfolio)
    cause = np.full(len(newest), "", object)
    for row in np.flatnonzero(outage_days):
        cause[row] = SUSPECTED_OUTAGE.format(when=days_text(calendar, 0, outage_days[row] - 1))
    cause[is_untracked] = f"{Flaw.UNTRACKED.symptom} for weeks. {Flaw.UNTRACKED.fix}"
    cause[lost_clicks] = ALL_CLICKS_DROPPED
    for row in np.flatnonzero(is_bad):
        flaw, when = Flaw(newest[row]), days_text(calendar, 0, run_days[row] - 1)
        cause[row] = f"{flaw.symptom} {when}. {flaw.fix}"
    action = np.where(is_clearly_over_budget(portfolio), STEPPING_DOWN, HELD).astype(object)
    return Holds(np.where(cause == "", "", action + cause), is_bad | is_untracked | lost_clicks)


def is_clearly_over_budget(portfolio: Portfolio) -> Flags:
    """By campaign: its seven newest usable days were all over budget, despite any later cuts."""
    days, budgets = portfolio.days, pace(portfolio)
    is_counted = newest_usable_days(portfolio)
    cheapest = np.where(is_counted, days.cost, np.inf).min(axis=1)
    cheapest[is_counted.sum(axis=1) < RECENT_DAYS] = 0
    oldest_age = (is_counted * np.arange(is_counted.shape[1])).max(axis=1)
    is_over = cheapest * _cost_kept(portfolio, oldest_age) > budgets.tonight
    # If the cost has two units, the days that were kept may be those in the wrong one.
    return np.asarray((is_over | budgets.is_exhausted) & (portfolio.flaws[:, 0] != Flaw.MISPRICED))


def _cost_kept(portfolio: Portfolio, oldest_age: Ints) -> Floats:
    """A lower bound on the share of the cost since that age that the current bids would incur."""
    subs, traffic = portfolio.subs, portfolio.traffic
    cost = traffic.cost * _cells_since(portfolio, oldest_age)
    bid_ratio = np.nan_to_num(np.minimum(subs.current_bid[:, None] / traffic.bid, 1))
    kept = bid_ratio**THRESHOLDS.max_cost_elasticity
    kept = np.where(np.isnan(subs.current_bid)[:, None], 1, kept) * subs.is_spending[:, None]
    return ratio(portfolio.total((cost * kept).sum(axis=1)), portfolio.total(cost.sum(axis=1)))


def _cells_since(portfolio: Portfolio, age: Ints) -> Flags:
    """[sub-campaign, cell]: from the newest period back to the one holding its campaign's `age`."""
    last_period = np.searchsorted(portfolio.calendar.window_edges, age, side="right") - 1
    return np.asarray(portfolio.traffic.period <= last_period[portfolio.subs.campaign, None])


def days_text(calendar: Calendar, newest_age: int, oldest_age: int) -> str:
    first, last = calendar.day(oldest_age), calendar.day(newest_age)
    return f"on {last}" if first == last else f"from {first} to {last}"


def with_silence_explained(portfolio: Portfolio) -> Portfolio:
    """Treat a campaign's newest empty days as real zeros, if its own bids can explain them."""
    is_silent = current_run(portfolio.flaws == Flaw.SILENT)
    is_real_zero = is_silent & ~_must_have_rows(portfolio, is_silent.sum(axis=1))[:, None]
    days = replace(portfolio.days, is_usable=portfolio.days.is_usable | is_real_zero)
    return replace(portfolio, days=days, flaws=np.where(is_real_zero, Flaw.NONE, portfolio.flaws))


def _must_have_rows(portfolio: Portfolio, silent_days: Ints) -> Flags:
    """By campaign: its bids cannot explain its newest days without rows.

    Without eligible impressions, a sub-campaign that loses every auction has no row. That can
    happen to one at an unchanged bid, and to several after a small cut, but not to a dozen at
    once. So each sub-campaign adds a weight of evidence, and a total of 1 is proof.
    """
    subs, traffic = portfolio.subs, portfolio.traffic
    days = traffic.days * _cells_since(portfolio, silent_days)
    bid_ratio = ratio(subs.current_bid[:, None], traffic.bid, 1)
    reports_eligible = ~np.isnan(traffic.eligible_impressions)
    weight = np.select(
        [reports_eligible, bid_ratio < THRESHOLDS.deep_cut, bid_ratio < THRESHOLDS.slight_cut],
        [1, 0, 1 / THRESHOLDS.silent_after_cut],
        1 / THRESHOLDS.silent_at_same_bid,
    )
    evidence = (days * weight).sum(1) / np.maximum(days.sum(1), THRESHOLDS.full_weight_days)
    return portfolio.total(evidence * _was_live(portfolio)).round(6) >= 1


def _was_live(portfolio: Portfolio) -> Flags:
    return portfolio.subs.is_spending & (portfolio.subs.live_days > 0)


def _should_be_running(portfolio: Portfolio) -> Flags:
    has_started = ~(portfolio.calendar.ages(portfolio.campaigns.start_date) < 0)
    was_live = portfolio.total(_was_live(portfolio)) > 0
    return np.asarray(was_live & has_started & ~pace(portfolio).is_exhausted)


def _lost_all_clicks(portfolio: Portfolio) -> Flags:
    """Cleaning dropped every click, so what remains looks like a campaign without demand."""
    costless = [CLEANING_RULES.index("clicks without cost"), 0]  # 0: a missing number
    is_many = portfolio.dropped_rows[:, costless].sum(axis=1) >= THRESHOLDS.many_dropped_rows
    return np.asarray(is_many & (portfolio.days.clicks.sum(axis=1) == 0))


def _suspected_outage_days(portfolio: Portfolio) -> Ints:
    """The length of the current run without bookings, if it is suspiciously long; otherwise 0."""
    days = portfolio.days
    bookings, clicks = bookings_and_clicks(days, portfolio.calendar.reported_shares)
    found = outage_surprisal(bookings * days.is_usable, clicks * days.is_usable)
    return np.asarray(current_run(found > THRESHOLDS.suspected_outage_surprisal).sum(axis=1))


def _is_long_untracked(portfolio: Portfolio) -> Flags:
    """An outage that fills most of the window shows only against the older bookings."""
    bookings = portfolio.bookings
    clicks = portfolio.total(bookings.clicks)
    count = np.minimum(portfolio.total(bookings.conversions), clicks)
    found = outage_surprisal(count, clicks, THRESHOLDS.seasonal_cv, THRESHOLDS.low_season_level)
    return np.asarray(found[:, 0] > THRESHOLDS.campaign_outage_surprisal)
