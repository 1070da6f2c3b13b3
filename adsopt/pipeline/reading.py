"""Read some hotels in two passes: their daily totals, and then all else from the usable days."""

from dataclasses import dataclass, replace

import numpy as np

from adsopt.domain.calendar import Calendar
from adsopt.domain.columns import Flags
from adsopt.domain.portfolio import Campaigns, DailyTotals, Portfolio
from adsopt.models.funnel.market import fixed_sample
from adsopt.pipeline.billing import with_billed_cost
from adsopt.pipeline.reopening import with_last_season
from adsopt.quality.bids import without_absurd_bids
from adsopt.quality.day_statistics import has_begun
from adsopt.quality.flaws import Flaw
from adsopt.quality.holds import with_silence_explained
from adsopt.quality.judge import LoadChecks, judge_days, judge_loads
from adsopt.quality.old_outages import has_low_booking_period, outage_ages, without_old_outages
from adsopt.store.db.snapshot import Snapshot
from adsopt.store.inputs import row_checks
from adsopt.store.inputs.campaigns import read_campaigns
from adsopt.store.inputs.portfolio import read_days, read_portfolio
from adsopt.store.inputs.row_checks import read_row_checks

OUTAGE_SAMPLE_HOTELS = 50  # enough to show old tracking outages; a year is read for each


@dataclass(frozen=True)
class UncheckedDays:
    """What the first pass reads."""

    campaigns: Campaigns
    days: DailyTotals
    stops: Flags  # [campaign, age]: a country closed, a bid switched off or a pause advised


def read_unchecked_days(calendar: Calendar, snapshot: Snapshot, hotels: list[str]) -> UncheckedDays:
    campaigns = read_campaigns(snapshot, hotels, calendar.as_of)
    days = read_days(snapshot, campaigns, calendar)
    return UncheckedDays(campaigns, days, row_checks.read_stops(snapshot, campaigns, calendar))


def check_loads(calendar: Calendar, snapshot: Snapshot, sample: UncheckedDays) -> LoadChecks:
    """Finds the days on which a whole metasearch's data is bad."""
    campaigns = sample.campaigns
    loads = judge_loads(campaigns, sample.days, sample.stops, calendar.reported_shares)
    asked = np.isin(campaigns.hotel_id, fixed_sample(campaigns.hotel_id, OUTAGE_SAMPLE_HOTELS))
    history = row_checks.read_booking_history(snapshot, campaigns, calendar, asked).take(asked)
    outages = outage_ages(history, campaigns.metasearch[asked], calendar.window_days)
    return loads.model_copy(update={"old_outages": outages})


def read_checked_portfolio(
    calendar: Calendar,
    loads: LoadChecks,
    snapshot: Snapshot,
    hotels: list[str],
    first_pass: UncheckedDays | None = None,
) -> Portfolio:
    """Checks each campaign's days, and reads the second pass without the bad ones."""
    tonight = _read_checked(calendar, loads, snapshot, hotels, first_pass)
    undated = LoadChecks(price_ceilings=loads.price_ceilings)  # the rest is about tonight's window
    return with_last_season(
        snapshot, tonight, lambda past, some: _read_checked(past, undated, snapshot, some, None)
    )


def _read_checked(
    calendar: Calendar,
    loads: LoadChecks,
    snapshot: Snapshot,
    hotels: list[str],
    first_pass: UncheckedDays | None,
) -> Portfolio:
    read = first_pass or read_unchecked_days(calendar, snapshot, hotels)
    checks = read_row_checks(snapshot, read.campaigns, calendar, read.days, read.stops)
    flaws = judge_days(read.campaigns, read.days, loads, checks, calendar.reported_shares)
    days = replace(read.days, is_usable=has_begun(read.days.rows) & (flaws == Flaw.NONE))
    campaigns = with_billed_cost(snapshot, read.campaigns, calendar, loads)
    portfolio = replace(read_portfolio(snapshot, campaigns, days, calendar), flaws=flaws)
    portfolio = _without_old_outages(snapshot, portfolio, loads)
    return without_absurd_bids(with_silence_explained(portfolio))


def _without_old_outages(snapshot: Snapshot, portfolio: Portfolio, loads: LoadChecks) -> Portfolio:
    campaigns, calendar = portfolio.campaigns, portfolio.calendar
    is_outage = loads.had_outage(campaigns, calendar.memory_edges[-1])
    asked = has_low_booking_period(portfolio) | is_outage.any(axis=1)
    if not asked.any():
        return portfolio
    history = row_checks.read_booking_history(snapshot, campaigns, calendar, asked)
    return without_old_outages(portfolio, history, is_outage)
