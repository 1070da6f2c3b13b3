"""Days that were loaded more than once. Twice the rows may be new countries, so rows must match."""

import numpy as np

from adsopt.domain.columns import Flags, Floats, Ints, ratio
from adsopt.domain.portfolio import DailyTotals
from adsopt.quality.day_statistics import days_before, medians, surprise
from adsopt.quality.flaws import RowChecks

MORE_ROWS = 1.4
FEWEST_REPEATED = 10  # impressions; a few small rows can match by chance
LOAD_SURPRISE = 14
EVEN_COUNTS = 20  # are all even by chance once in a million


def days_to_recount(days: DailyTotals) -> Flags:
    """The days with suspiciously many rows, and a quiet one to compare them with."""
    quiet_age = _quiet_ages(days)
    quiet_rows = np.take_along_axis(days.rows, quiet_age, axis=1)
    usual_rows = medians(np.where(days.rows > 0, days.rows, np.nan))[:, None]
    is_swollen = days.rows > MORE_ROWS * usual_rows + 1.5 * np.sqrt(usual_rows)
    is_multiple = (_common_factors(days) > 1) & (days.rows > 1.6 * quiet_rows)
    suspect = (is_swollen | is_multiple) & (days.impressions >= 2 * FEWEST_REPEATED)
    is_quiet = np.arange(days.rows.shape[1]) == quiet_age
    return np.asarray(suspect | (is_quiet & suspect.any(axis=1, keepdims=True)))


def days_to_halve(days: DailyTotals) -> Flags:
    """The days that a second load may have been added to, row by row: twice as big, and even."""
    usual = medians(np.where(days.rows > 0, days.impressions, np.nan))[:, None]
    is_odd = _common_factors(days) % 2 == 1
    can_show = (3 * days.rows >= EVEN_COUNTS) & (is_odd.sum(axis=1, keepdims=True) >= 7)
    return np.asarray((days.impressions > MORE_ROWS * usual) & ~is_odd & can_show)


def count_copies(days: DailyTotals, row_checks: RowChecks, is_doubled_load: Flags) -> Floats:
    """How many times over each day was loaded; 1 for a sound one."""
    distinct_impressions = row_checks.distinct_impressions
    repeats = ratio(days.impressions, distinct_impressions, 1)
    # A platform that splits its rows evenly has identical rows on every day.
    copies = repeats / np.maximum(np.take_along_axis(repeats, _quiet_ages(days), axis=1), 1)
    is_copied = (copies > 1.3) & (days.impressions - distinct_impressions >= FEWEST_REPEATED)
    is_even = is_doubled_load & (days.rows > 0) & (_common_factors(days) % 2 == 0)
    is_even |= row_checks.even_counts >= EVEN_COUNTS
    return np.select([is_copied, is_even], [copies, 2], 1)


def doubled_days(days: DailyTotals) -> Flags:
    """By age, for one metasearch: traffic leaps, and hardly a campaign has an odd count."""
    has_rows = days.impressions > 0
    campaigns = has_rows.sum(axis=0)
    odd = (has_rows & (_common_factors(days) % 2 == 1)).sum(axis=0)
    usually_odd = campaigns * ratio(odd.sum(), campaigns.sum())
    total = days.impressions.sum(axis=0, keepdims=True)
    has_leapt = total > MORE_ROWS * medians(days_before(total, total > 0, 21))
    is_even = (odd <= usually_odd / 4) & (surprise(odd, usually_odd, 0.01) > LOAD_SURPRISE)
    return np.asarray(has_leapt[0] & is_even)


def _common_factors(days: DailyTotals) -> Ints:
    counts = np.array([days.impressions, days.clicks, days.eligible_impressions])
    return np.asarray(np.gcd.reduce(np.minimum(counts, 2.0**53).astype(int)))


def _quiet_ages(days: DailyTotals) -> Ints:
    """[campaign, 1]: the day at the lowest tenth by rows, among those that have any."""
    order = np.argsort(np.where(days.rows > 0, days.rows, np.inf), axis=1, kind="stable")
    return np.take_along_axis(order, (days.rows > 0).sum(axis=1, keepdims=True) // 10, axis=1)
