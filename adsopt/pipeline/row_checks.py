"""Query single rows, only for the campaigns and days whose totals look suspicious."""

from adsopt.domain.calendar import Calendar
from adsopt.domain.columns import Flags
from adsopt.domain.portfolio import Campaigns, DailyTotals
from adsopt.quality.copies import days_to_check_for_even_counts, days_to_check_for_repeats
from adsopt.quality.flaws import RowChecks
from adsopt.quality.prices import has_price_gap
from adsopt.quality.tracking import lacks_clicks
from adsopt.store.db.snapshot import Snapshot
from adsopt.store.inputs import row_checks


def read_row_checks(
    snapshot: Snapshot, campaigns: Campaigns, calendar: Calendar, days: DailyTotals, stops: Flags
) -> RowChecks:
    where = (snapshot, campaigns, calendar)
    return RowChecks(
        stops,
        row_checks.read_distinct_impressions(*where, days_to_check_for_repeats(days)),
        row_checks.read_even_counts(*where, days_to_check_for_even_counts(days)),
        row_checks.read_prices_per_bid(*where, has_price_gap(days)),
        row_checks.read_lost_rows(*where, lacks_clicks(days).sum(axis=1) > 0),
    )
