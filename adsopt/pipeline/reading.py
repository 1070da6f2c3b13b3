"""Read some hotels: first their days, and then all else from the days that are sound."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from adsopt.domain.calendar import Calendar
from adsopt.domain.columns import Flags, Floats
from adsopt.domain.portfolio import Campaigns, DailyTotals, Portfolio
from adsopt.models.funnel.market import fixed_sample
from adsopt.quality.bids import without_absurd_bids
from adsopt.quality.copies import days_to_halve, days_to_recount
from adsopt.quality.day_statistics import has_begun
from adsopt.quality.flaws import Flaw, RowChecks
from adsopt.quality.holds import with_silence_explained
from adsopt.quality.judge import LoadChecks, judge_days, judge_loads, overstatement
from adsopt.quality.old_outages import has_lean_period, outage_ages, without_old_outages
from adsopt.quality.prices import has_price_gap
from adsopt.quality.tracking import lacks_clicks
from adsopt.store.db.snapshot import Snapshot
from adsopt.store.inputs import row_checks
from adsopt.store.inputs.campaigns import read_campaigns
from adsopt.store.inputs.portfolio import read_days, read_portfolio

BILLED_DAYS = 3660  # a total budget without a start_date counts ten years
WITNESS_HOTELS = 50  # enough to show a metasearch's old outages, and few enough to read a year of


@dataclass(frozen=True)
class FirstLook:
    """Some hotels' campaigns and daily totals, before any day has been judged."""

    snapshot: Snapshot
    calendar: Calendar
    campaigns: Campaigns
    days: DailyTotals

    @classmethod
    def at(cls, snapshot: Snapshot, hotels: list[str], calendar: Calendar) -> Self:
        campaigns = read_campaigns(snapshot, hotels, calendar.as_of)
        return cls(snapshot, calendar, campaigns, read_days(snapshot, campaigns, calendar))

    def totals_of(self, hotels: list[str]) -> tuple[Campaigns, DailyTotals]:
        wanted = pd.Index(self.campaigns.hotel_id).isin(hotels)
        return self.campaigns.take(wanted), self.days.take(wanted)

    def loads(self) -> LoadChecks:
        """What these hotels show of each metasearch's loads."""
        campaigns, calendar = self.campaigns, self.calendar
        loads = judge_loads(campaigns, self.days, self._stops, calendar.reported_shares)
        witnesses = fixed_sample(campaigns.hotel_id, WITNESS_HOTELS)
        asked = np.isin(campaigns.hotel_id, witnesses)
        memory = row_checks.read_memory(self.snapshot, campaigns, calendar, asked).take(asked)
        outages = outage_ages(memory, campaigns.metasearch[asked], calendar.window_days)
        return loads.model_copy(update={"old_outages": outages})

    def portfolio(self, loads: LoadChecks) -> Portfolio:
        """Judge each campaign's days, and read all else from the sound ones."""
        reported = self.calendar.reported_shares
        flaws = judge_days(self.campaigns, self.days, loads, self._recount(self._stops), reported)
        days = replace(self.days, is_usable=has_begun(self.days.rows) & (flaws == Flaw.NONE))
        portfolio = read_portfolio(self.snapshot, self._with_bills(loads), days, self.calendar)
        portfolio = self._without_old_outages(replace(portfolio, flaws=flaws), loads)
        return without_absurd_bids(with_silence_explained(portfolio))

    def _without_old_outages(self, portfolio: Portfolio, loads: LoadChecks) -> Portfolio:
        is_dry_load = loads.had_outage(self.campaigns, self.calendar.memory_edges[-1])
        asked = has_lean_period(portfolio) | is_dry_load.any(axis=1)
        if not asked.any():
            return portfolio
        memory = row_checks.read_memory(self.snapshot, self.campaigns, self.calendar, asked)
        return without_old_outages(portfolio, memory, is_dry_load)

    @cached_property
    def _stops(self) -> Flags:
        return row_checks.read_stops(self.snapshot, self.campaigns, self.calendar)

    def _recount(self, stops: Flags) -> RowChecks:
        """A second look at the rows, only where the totals raise a suspicion."""
        where = (self.snapshot, self.campaigns, self.calendar)
        return RowChecks(
            stops,
            row_checks.read_distinct_impressions(*where, days_to_recount(self.days)),
            row_checks.read_even_counts(*where, days_to_halve(self.days)),
            row_checks.read_prices_per_bid(*where, has_price_gap(self.days)),
            row_checks.read_lost_rows(*where, lacks_clicks(self.days).sum(axis=1) > 0),
        )

    def _with_bills(self, loads: LoadChecks) -> Campaigns:
        """The campaigns, with what has been spent of their monthly and total budgets."""
        campaigns, calendar = self.campaigns, self.calendar
        has_total = ~np.isnan(campaigns.total_budget)
        is_paced = has_total | ~np.isnan(campaigns.monthly_budget)
        if not is_paced.any():
            return campaigns
        this_month = (calendar.last_day - calendar.as_of.replace(day=1)).days + 1
        since_start = np.fmin(calendar.ages(campaigns.start_date) + 1, BILLED_DAYS)
        span = int(since_start[has_total].max(initial=max(this_month, calendar.window_days)))
        bills = np.zeros((len(campaigns), span))
        true_bills = self._true_bills(campaigns.take(is_paced), span, loads)
        bills[is_paced, : true_bills.shape[1]] = true_bills
        bills *= np.arange(span) < since_start[:, None]
        return replace(
            campaigns,
            billed_this_month=bills[:, : max(this_month, 0)].sum(axis=1).round(6),
            billed_in_total=(bills.sum(axis=1) * has_total).round(6),
        )

    def _true_bills(self, paced: Campaigns, span: int, loads: LoadChecks) -> Floats:
        """[campaign, age]: what was spent, with doubled loads and other units undone."""
        found = row_checks.read_bills(
            self.snapshot, paced, replace(self.calendar, window_days=span)
        )
        ages = self.calendar.ages(found.date.dropna().to_numpy("datetime64[s]"))
        days = int(ages.max(initial=self.calendar.window_days - 1)) + 1
        calendar = replace(self.calendar, window_days=days)
        look = FirstLook(self.snapshot, calendar, paced, read_days(self.snapshot, paced, calendar))
        second_look = look._recount(np.zeros(look.days.rows.shape, bool))
        excess = overstatement(paced, look.days, loads, second_look)
        billed = row_checks.by_day(found, "cost", paced, calendar)
        return np.where(excess.cost == 1, billed, look.days.cost / excess.cost) / excess.copies
