"""Find days that were loaded more than once.

Extra rows may just be new countries, so a day counts as duplicated only if its rows repeat, or if
all its counts are even, as they are when a second load is added onto the stored rows.
"""

import numpy as np

from adsopt.domain.columns import Flags, Floats, Ints, ratio
from adsopt.domain.portfolio import DailyTotals
from adsopt.quality.day_statistics import days_before, medians, medians_where, surprisal
from adsopt.quality.flaws import RowChecks
from adsopt.quality.thresholds import THRESHOLDS

COUNTS_PER_ROW = 3  # impressions, clicks and eligible impressions


def days_to_check_for_repeats(days: DailyTotals) -> Flags:
    """The days to check for repeated rows, and the reference day to compare them with."""
    reference_age = _reference_ages(days)
    reference_rows = np.take_along_axis(days.rows, reference_age, axis=1)
    usual = medians_where(days.rows > 0, days.rows)[:, None]
    most_rows = THRESHOLDS.excess_volume * usual + THRESHOLDS.excess_rows_sds * np.sqrt(usual)
    exceeds_reference = days.rows > THRESHOLDS.excess_over_reference * reference_rows
    is_suspect = (days.rows > most_rows) | (exceeds_reference & (_common_divisors(days) > 1))
    is_suspect &= days.impressions >= 2 * THRESHOLDS.min_duplicate_impressions
    is_reference = np.arange(days.rows.shape[1]) == reference_age
    return np.asarray(is_suspect | (is_reference & is_suspect.any(axis=1, keepdims=True)))


def days_to_check_for_even_counts(days: DailyTotals) -> Flags:
    """The days to check for even counts in every row: unusually large, with even totals."""
    usual = medians_where(days.rows > 0, days.impressions)[:, None]
    is_odd = _common_divisors(days) % 2 == 1
    is_testable = COUNTS_PER_ROW * days.rows >= THRESHOLDS.min_even_counts
    is_testable &= is_odd.sum(axis=1, keepdims=True) >= THRESHOLDS.min_odd_days
    return np.asarray((days.impressions > THRESHOLDS.excess_volume * usual) & ~is_odd & is_testable)


def count_copies(days: DailyTotals, row_checks: RowChecks, is_doubled_load: Flags) -> Floats:
    """How many times each day was loaded; 1 for a normal day."""
    distinct = row_checks.distinct_impressions
    repeats = ratio(days.impressions, distinct, 1)
    # A platform that splits its rows evenly has identical rows on every day.
    copies = repeats / np.maximum(np.take_along_axis(repeats, _reference_ages(days), axis=1), 1)
    is_copied = copies > THRESHOLDS.duplicate_ratio
    is_copied &= days.impressions - distinct >= THRESHOLDS.min_duplicate_impressions
    is_even = is_doubled_load & (days.rows > 0) & (_common_divisors(days) % 2 == 0)
    is_even |= row_checks.even_counts >= THRESHOLDS.min_even_counts
    return np.select([is_copied, is_even], [copies, 2], 1)


def doubled_days(days: DailyTotals) -> Flags:
    """By age, for one metasearch: traffic jumps, and almost no campaign has an odd total."""
    has_rows = days.impressions > 0
    campaigns = has_rows.sum(axis=0)
    odd = (has_rows & (_common_divisors(days) % 2 == 1)).sum(axis=0)
    usually_odd = campaigns * ratio(odd.sum(), campaigns.sum())
    total = days.impressions.sum(axis=0, keepdims=True)
    has_jumped = total > THRESHOLDS.excess_volume * medians(days_before(total, total > 0))
    odd_surprisal = surprisal(odd, usually_odd, THRESHOLDS.odd_count_cv)
    is_even = odd <= THRESHOLDS.doubled_odd_share * usually_odd
    return np.asarray(has_jumped[0] & is_even & (odd_surprisal > THRESHOLDS.doubled_load_surprisal))


def _common_divisors(days: DailyTotals) -> Ints:
    counts = np.array([days.impressions, days.clicks, days.eligible_impressions])
    return np.asarray(np.gcd.reduce(np.minimum(counts, 2.0**53).astype(int)))


def _reference_ages(days: DailyTotals) -> Ints:
    """[campaign, 1]: a day with so few rows that it was surely loaded only once."""
    order = np.argsort(np.where(days.rows > 0, days.rows, np.inf), axis=1, kind="stable")
    rank = (days.rows > 0).sum(axis=1, keepdims=True) * THRESHOLDS.reference_percentile // 100
    return np.take_along_axis(order, rank, axis=1)
