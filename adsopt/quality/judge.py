"""Combine the rules into a Flaw for each day: first by metasearch, and then by campaign."""

from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel

from adsopt.domain.columns import Flags, Floats, Ints
from adsopt.domain.portfolio import Campaigns, DailyTotals
from adsopt.quality import copies, prices, tracking, volume
from adsopt.quality.day_statistics import has_begun
from adsopt.quality.flaws import Flaw, RowChecks


class LoadChecks(BaseModel, frozen=True):
    """What the totals of all hotels show about the loads. It is stored with the market prior."""

    bad_ages: dict[str, dict[Flaw, list[int]]] = {}  # by metasearch
    old_outages: dict[str, list[int]] = {}  # by metasearch: untracked ages older than the window
    booking_levels: dict[str, list[float]] = {}  # by metasearch and age: a share of the usual
    price_ceilings: prices.Ceilings = {}

    def has(self, flaw: Flaw, campaigns: Campaigns, days: int) -> Flags:
        ages = {metasearch: bad.get(flaw, []) for metasearch, bad in self.bad_ages.items()}
        return _flags(ages, campaigns, days)

    def had_outage(self, campaigns: Campaigns, days: int) -> Flags:
        return _flags(self.old_outages, campaigns, days)

    def levels(self, campaigns: Campaigns, days: int) -> Floats:
        levels = np.ones((len(campaigns), days))
        for metasearch, by_age in self.booking_levels.items():
            levels[campaigns.metasearch == metasearch] = by_age
        return levels


def _flags(ages_by_metasearch: dict[str, list[int]], campaigns: Campaigns, days: int) -> Flags:
    flags = np.zeros((len(campaigns), days), bool)
    for metasearch, ages in ages_by_metasearch.items():
        flags[campaigns.metasearch == metasearch] = np.isin(range(days), ages)
    return flags


@dataclass(frozen=True)
class Overstatement:
    """How many times too high each day's figures are; 1 on a correct day."""

    copies: Floats  # from repeated loads
    cost: Floats  # from a wrong unit


def judge_loads(
    campaigns: Campaigns, days: DailyTotals, stops: Flags, reported: Floats
) -> LoadChecks:
    """`reported` is the share of each age's bookings that should have been reported."""
    bad_ages, levels = {}, {}
    is_untracked_overall = tracking.untracked_days(days, reported)
    for metasearch in np.unique(campaigns.metasearch):
        own = campaigns.metasearch == metasearch
        own_days = days.take(own)
        flaws = _metasearch_flaws(own_days, stops[own], reported)
        # Metasearches often share a tracker, and a small one has too few bookings to test alone.
        flaws[Flaw.UNTRACKED] |= is_untracked_overall & ~own_days.conversions.any(axis=0)
        bad_ages[metasearch] = {flaw: np.flatnonzero(flaws[flaw]).tolist() for flaw in flaws}
        levels[metasearch] = tracking.booking_levels(own_days, reported).tolist()
    ceilings = prices.price_ceilings(campaigns, days)
    return LoadChecks(bad_ages=bad_ages, booking_levels=levels, price_ceilings=ceilings)


def _metasearch_flaws(days: DailyTotals, stops: Flags, reported: Floats) -> dict[Flaw, Flags]:
    is_doubled = copies.doubled_days(days)
    counts = volume.Volume(days, np.where(is_doubled, 2.0, 1.0), stops)
    is_short, has_collapsed = volume.short_days(counts)
    return {
        Flaw.MISSED: volume.missed_days(counts),
        Flaw.PARTIAL: volume.partial_days(counts) | has_collapsed,
        Flaw.SHORT: is_short,
        Flaw.DOUBLED: is_doubled,
        Flaw.MISPRICED: prices.mispriced_days(days),
        Flaw.CLICKLESS: tracking.clickless_days(days),
        Flaw.UNTRACKED: tracking.untracked_days(days, reported),
    }


def overstatement(
    campaigns: Campaigns, days: DailyTotals, loads: LoadChecks, row_checks: RowChecks
) -> Overstatement:
    is_doubled = loads.has(Flaw.DOUBLED, campaigns, days.rows.shape[1])
    is_mispriced = loads.has(Flaw.MISPRICED, campaigns, days.rows.shape[1])
    price_per_bid, ceilings = row_checks.price_per_bid, loads.price_ceilings
    return Overstatement(
        copies=copies.count_copies(days, row_checks, is_doubled),
        cost=prices.cost_factors(campaigns, days, price_per_bid, ceilings, is_mispriced),
    )


def judge_days(
    campaigns: Campaigns,
    days: DailyTotals,
    loads: LoadChecks,
    row_checks: RowChecks,
    reported: Floats,
) -> Ints:
    """Each day's Flaw. Where several apply, the first in the list below is given."""

    def load_is(flaw: Flaw) -> Flags:
        return loads.has(flaw, campaigns, len(reported))

    excess = overstatement(campaigns, days, loads, row_checks)
    counts = volume.Volume(days, excess.copies, row_checks.stops)
    has_rows = days.rows > 0
    is_partial = load_is(Flaw.PARTIAL) & ~counts.is_clearly_complete()
    is_absent = ~has_rows & ~counts.is_stopped
    bookings, clicks = tracking.bookings_and_clicks(days, reported)
    bookings, clicks = bookings / excess.copies, clicks / excess.copies
    levels = loads.levels(campaigns, len(reported))
    is_untracked = tracking.is_untracked(bookings, clicks, load_is(Flaw.UNTRACKED), levels)
    is_clickless = tracking.is_clickless(days, row_checks.lost_rows, load_is(Flaw.CLICKLESS))
    found = {
        Flaw.MISSED: is_absent & (load_is(Flaw.MISSED) | is_partial),
        Flaw.SILENT: counts.is_silent(),
        Flaw.DOUBLED: excess.copies > 1,
        Flaw.MISPRICED: excess.cost != 1,
        Flaw.CLICKLESS: has_rows & is_clickless,
        Flaw.PARTIAL: has_rows & (is_partial | counts.is_partial()),
        Flaw.UNTRACKED: is_untracked & (has_rows | load_is(Flaw.UNTRACKED)),
        Flaw.SHORT: load_is(Flaw.SHORT) | counts.may_be_partial(),
    }
    return np.where(has_begun(days.rows), np.select(list(found.values()), list(found)), Flaw.NONE)
