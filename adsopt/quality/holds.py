"""Which campaigns keep their bids tonight because their newest days cannot be believed."""

from dataclasses import dataclass, replace

import numpy as np

from adsopt.domain.calendar import Calendar
from adsopt.domain.columns import Columns, Flags, Floats, Ints, Texts, ratio
from adsopt.domain.pacing import RECENT_DAYS, newest_usable_days, pace
from adsopt.domain.portfolio import CLEANING_RULES, Portfolio
from adsopt.quality.day_statistics import is_newest
from adsopt.quality.flaws import Flaw
from adsopt.quality.tracking import (
    BOOKING_DRIFT,
    DOUBT_SURPRISE,
    FAULT_SURPRISE,
    SEASON_DRIFT,
    bookings_and_clicks,
    dry_surprise,
)

MANY_DROPPED_ROWS = 30
LOW_SEASON = 0.7  # of the older booking rate, which is all that the window is held to
DEEP_CUT, SLIGHT_CUT = 0.8, 0.99  # of a bid, what is left after such a cut
FULL_SIGN_DAYS = 2  # with rows, for a sub-campaign to count in full
STEEPEST_COST = 3  # cost is taken to fall with the cube of the bid, so that cuts do not run on
HELD = "Bids are held. "
STEPPING_DOWN = "Bids step down as far as they may, since its sound days are over budget. "
DOUBTED = (
    "It has had next to no bookings {when}, which is odd for its clicks, though not beyond "
    "chance. Check its booking tracking; the next booking ends the doubt."
)
SPOILT = (
    "Every row with clicks breaks a cleaning rule; adsopt check says which. Load the "
    "observations again, with their cost."
)


@dataclass(frozen=True)
class Holds(Columns):
    """A row for each campaign."""

    reason: Texts  # empty if it may be planned
    is_fault: Flags


def find_holds(portfolio: Portfolio) -> Holds:
    """Causes are tried from the faintest to the plainest, and the last that applies is named."""
    flaws, calendar = portfolio.flaws, portfolio.calendar
    newest = flaws[:, 0]
    run_days = is_newest(flaws == newest[:, None]).sum(axis=1)
    is_empty = np.isin(newest, [Flaw.MISSED, Flaw.SILENT])
    is_bad = ~np.isin(newest, [Flaw.NONE, Flaw.SHORT]) & (~is_empty | _is_due(portfolio))
    is_lost, dry_days = _is_long_untracked(portfolio), _doubted_days(portfolio)
    is_spoilt = _is_spoilt(portfolio)
    cause = np.full(len(newest), "", object)
    for row in np.flatnonzero(dry_days):
        cause[row] = DOUBTED.format(when=days_text(calendar, 0, dry_days[row] - 1))
    cause[is_lost] = f"{Flaw.UNTRACKED.symptom} for weeks. {Flaw.UNTRACKED.fix}"
    cause[is_spoilt] = SPOILT
    for row in np.flatnonzero(is_bad):
        flaw, when = Flaw(newest[row]), days_text(calendar, 0, run_days[row] - 1)
        cause[row] = f"{flaw.symptom} {when}. {flaw.fix}"
    verdict = np.where(plainly_overspends(portfolio), STEPPING_DOWN, HELD).astype(object)
    return Holds(np.where(cause == "", "", verdict + cause), is_bad | is_lost | is_spoilt)


def plainly_overspends(portfolio: Portfolio) -> Flags:
    """Each of its seven newest sound days was over budget, and no cut since can have cured that."""
    days, budgets = portfolio.days, pace(portfolio)
    is_counted = newest_usable_days(portfolio)
    cheapest = np.where(is_counted, days.cost, np.inf).min(axis=1)
    cheapest[is_counted.sum(axis=1) < RECENT_DAYS] = 0
    oldest_age = (is_counted * np.arange(is_counted.shape[1])).max(axis=1)
    is_over = cheapest * _cost_kept(portfolio, oldest_age) > budgets.tonight
    # Where the unit of cost is in doubt, the days taken for sound may be the wrong ones.
    return np.asarray((is_over | budgets.is_exhausted) & (portfolio.flaws[:, 0] != Flaw.MISPRICED))


def _cost_kept(portfolio: Portfolio, oldest_age: Ints) -> Floats:
    """The least share of the cost since that age which the current bids would still run up."""
    subs, traffic = portfolio.subs, portfolio.traffic
    cost = traffic.cost * _reaches(portfolio, oldest_age)
    kept = np.nan_to_num(np.minimum(subs.current_bid[:, None] / traffic.bid, 1)) ** STEEPEST_COST
    kept = np.where(np.isnan(subs.current_bid)[:, None], 1, kept) * subs.is_spending[:, None]
    return ratio(portfolio.total((cost * kept).sum(axis=1)), portfolio.total(cost.sum(axis=1)))


def _reaches(portfolio: Portfolio, age: Ints) -> Flags:
    """The cells of traffic from the newest period back to the one with each campaign's age."""
    last_period = np.searchsorted(portfolio.calendar.window_edges, age, side="right") - 1
    return np.asarray(portfolio.traffic.period <= last_period[portfolio.subs.campaign, None])


def days_text(calendar: Calendar, newest_age: int, oldest_age: int) -> str:
    first, last = calendar.day(oldest_age), calendar.day(newest_age)
    return f"on {last}" if first == last else f"from {first} to {last}"


def with_silence_explained(portfolio: Portfolio) -> Portfolio:
    """Take a campaign's newest empty days for true zeros, if its own bids can explain them."""
    is_silent = is_newest(portfolio.flaws == Flaw.SILENT)
    is_true = is_silent & (_signs_of_life(portfolio, is_silent.sum(axis=1)) < 1)[:, None]
    days = replace(portfolio.days, is_usable=portfolio.days.is_usable | is_true)
    return replace(portfolio, days=days, flaws=np.where(is_true, Flaw.NONE, portfolio.flaws))


def _signs_of_life(portfolio: Portfolio, silent_days: Ints) -> Floats:
    """1 or more where some rows must have come.

    Without eligible impressions, a sub-campaign that loses every auction has no row. One can
    fall silent at the same bid, and several after a small cut, but not a dozen at once.
    """
    subs, traffic = portfolio.subs, portfolio.traffic
    days = traffic.days * _reaches(portfolio, silent_days)
    kept = ratio(subs.current_bid[:, None], traffic.bid, 1)
    has_eligible_impressions = ~np.isnan(traffic.eligible_impressions)
    sign = np.select(
        [has_eligible_impressions, kept < DEEP_CUT, kept < SLIGHT_CUT], [1, 0, 1 / 12], 1 / 3
    )
    signs = (days * sign).sum(axis=1) / np.maximum(days.sum(axis=1), FULL_SIGN_DAYS)
    return portfolio.total(signs * _was_live(portfolio)).round(6)


def _was_live(portfolio: Portfolio) -> Flags:
    return portfolio.subs.is_spending & (portfolio.subs.live_days > 0)


def _is_due(portfolio: Portfolio) -> Flags:
    """Whether it was meant to be running on the newest day."""
    has_started = ~(portfolio.calendar.ages(portfolio.campaigns.start_date) < 0)
    was_live = portfolio.total(_was_live(portfolio)) > 0
    return np.asarray(was_live & has_started & ~pace(portfolio).is_exhausted)


def _is_spoilt(portfolio: Portfolio) -> Flags:
    """Cleaning left no click, so what remains would pass for a campaign that nobody wants."""
    costless = [CLEANING_RULES.index("clicks without cost"), 0]  # 0: a missing number
    is_many = portfolio.dropped_rows[:, costless].sum(axis=1) >= MANY_DROPPED_ROWS
    return np.asarray(is_many & (portfolio.days.clicks.sum(axis=1) == 0))


def _doubted_days(portfolio: Portfolio) -> Ints:
    """The length of a run without bookings that may be an outage's start; 0 without one."""
    days = portfolio.days
    bookings, clicks = bookings_and_clicks(days, portfolio.calendar.reported_shares)
    odds = dry_surprise(bookings * days.is_usable, clicks * days.is_usable, BOOKING_DRIFT)
    return np.asarray(is_newest(odds > DOUBT_SURPRISE).sum(axis=1))


def _is_long_untracked(portfolio: Portfolio) -> Flags:
    """An outage that fills most of the window shows only beside the older bookings."""
    bookings = portfolio.bookings
    clicks = portfolio.total(bookings.clicks)
    count = np.minimum(portfolio.total(bookings.conversions), clicks)
    return np.asarray(dry_surprise(count, clicks, SEASON_DRIFT, LOW_SEASON)[:, 0] > FAULT_SURPRISE)
