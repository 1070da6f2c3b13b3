"""Every threshold of the data-quality rules.

A *surprisal* is -ln of a p-value: 7 is one chance in a thousand, and 14 is one in a million.
A *cv* is a coefficient of variation: how far a true rate may drift, as a fraction of itself.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Thresholds:
    # What a day is compared with.
    baseline_days: int = 21  # "usual" is their median, so a new level becomes usual after 11 days
    min_baseline_days: int = 7  # a day with fewer before it is also compared with later days
    many_campaigns: int = 10  # from this many, a metasearch's totals get the stricter tests

    # Days without rows (volume.py).
    busy_metasearch_rows: int = 10  # with this many rows a day, an empty day is a missed load
    regular_presence: float = 0.5  # a regular campaign has rows on more than this share of days
    regular_traffic: int = 10  # and at least this many impressions on a usual day
    missed_load_share: float = 0.9  # a missed load has rows for under this share of the regulars
    presence_variance: float = 0.02  # extra variance of that count, per campaign expected
    silence_surprisal: float = 16  # above this, one campaign's run of empty days is not chance
    silence_baseline_days: int = 14  # the days that set the traffic expected in such a run
    silence_shape: float = 4  # that traffic's negative binomial shape is this plus the run's days

    # Days with too few rows, or too little traffic (volume.py).
    shortfall_sds: float = 6  # standard deviations below the expected count that prove a shortfall
    suspect_shortfall_sds: float = 3  # enough to leave a day out, without reporting a fault
    partial_share: float = 0.63  # of the expected count; one device in three may stop by itself
    partial_share_of_many: float = 0.8  # the same, for a metasearch with many campaigns
    collapsed_traffic_share: float = 0.25  # no market falls to this share of its traffic overnight
    row_elasticity: float = 1.2  # of rows to traffic, as a multiple of sqrt(rows / traffic)
    min_count_variance: float = 0.1  # so that a count that never varies can still be tested
    complete_rows_share: float = 0.95  # a campaign escaped a partial load with this share of rows,
    complete_traffic_share: float = 0.5  # and more than this share of its usual traffic,
    complete_min_rows: int = 8  # provided that it usually has this many rows

    # Days loaded more than once (copies.py).
    excess_volume: float = 1.4  # this multiple of the usual rows or impressions is suspect
    excess_rows_sds: float = 1.5  # for rows, Poisson standard deviations are allowed on top
    reference_percentile: int = 10  # by rows: the day at this percentile is taken as loaded once
    excess_over_reference: float = 1.6  # times its rows is suspect, if the totals share a divisor
    duplicate_ratio: float = 1.3  # all impressions over distinct ones, relative to that day
    min_duplicate_impressions: int = 10  # a few small rows can match by chance
    min_even_counts: int = 20  # this many counts are all even by chance once in a million
    min_odd_days: int = 7  # with fewer days of odd totals, even counts may be the campaign's norm
    doubled_odd_share: float = 0.25  # of the usual number of campaigns with an odd total, at most
    doubled_load_surprisal: float = 14  # and that drop must be this unlikely
    odd_count_cv: float = 0.01  # of the usual number of campaigns with an odd total

    # Cost or bids in the wrong unit (prices.py, bids.py).
    wrong_unit_factor: float = 20  # cents are 100 times off; no auction moves a price this much
    few_clicks: int = 5  # the price of a day with fewer clicks is noisy, so it must be
    noisy_high_factor: float = 50  # this many times too high,
    noisy_low_factor: float = 10_000  # or this many times too low
    bad_load_factor: float = 10  # enough on a day when the whole metasearch's prices are off
    min_priced_days: int = 5  # that a campaign needs to have a usual price
    min_peers: int = 5  # campaigns needed to judge a currency's or a metasearch's prices
    mispriced_load_share: float = 0.5  # of a metasearch's campaigns, whose prices jump together
    mispriced_peer_share: float = 1 / 3  # of a currency's campaigns; so many share one bad export
    mispriced_over_ceiling: float = 10  # their median price, over the ceiling set for the rest
    conclusive_signs: int = 2  # of a wrong unit, since one alone may be innocent. The signs are:
    daily_cost_in_budgets: float = 5  # a usual day costs more than this many daily budgets
    click_cost_in_budgets: float = 1000  # one click costs more than this many daily budgets
    clicks_per_booking_value: float = 15  # fewer clicks than this cost what a booking is worth
    click_cost_in_bookings: float = 100  # one click costs more than this many bookings are worth
    click_cost_in_max_bids: float = 10  # one click costs more than this multiple of max_bid

    # Tracking outages, and lost clicks (tracking.py, old_outages.py).
    outage_share: float = 0.1  # of a day's expected events; a few get through most outages
    unaffected_share: float = 0.2  # a campaign with more than this escaped its metasearch's outage
    campaign_outage_surprisal: float = 18  # high, since every campaign is tested every night
    metasearch_outage_surprisal: float = 11  # tested once a night, and against half its rate
    suspected_outage_surprisal: float = 10  # holds a campaign's bids, without reporting a fault
    lost_clicks_surprisal: float = 8  # only triggers a query of the campaign's rows
    old_period_surprisal: float = 3.5  # only triggers a query of its older days
    booking_rate_cv: float = 0.15  # within the window
    seasonal_cv: float = 0.3  # of the booking rate, within the long memory
    click_rate_cv: float = 0.25  # within the window
    lowest_market_level: float = 0.5  # the market alone can bring a rate down to this share
    low_season_level: float = 0.7  # the share of the older booking rate expected in the window
    market_level_days: int = 3  # a metasearch's booking level is a moving average over these
    market_level_prior: float = 5  # bookings added to both seen and expected, to steady that level
    burst_factor: float = 3  # a day's clicks or impressions count up to this multiple of the median
    burst_margin: float = 5  # plus this many
    low_traffic_share: float = 0.5  # below this share of the mean traffic, a lower rate is expected
    low_traffic_level: float = 0.4  # but at least this share of the rate
    min_lost_rows: int = 4  # a loss of clicks needs this many rows dropped by cleaning,
    rows_per_lost_row: int = 10  # and one dropped for every this many kept

    # Holding a campaign's bids (holds.py).
    many_dropped_rows: int = 30  # with so many dropped and no click left, the data is at fault
    deep_cut: float = 0.8  # a bid cut to below this share of itself may lose every auction
    slight_cut: float = 0.99  # above this share, a bid counts as unchanged
    silent_at_same_bid: int = 3  # so many sub-campaigns do not lose all their rows at once
    silent_after_cut: int = 12  # the same, after a cut that was not deep
    full_weight_days: int = 2  # days with rows, for a sub-campaign to count fully among those
    max_cost_elasticity: float = 3  # of cost to bid; assuming so much keeps cuts from repeating

    # Findings of `adsopt check` (campaign_checks.py, table_checks.py).
    routine_dropped_share: float = 0.05  # of a campaign's rows; a rule that drops more is a warning
    enormous_booking_factor: float = 20  # times the value of the campaign's usual booking
    multiplier_change: float = 1.02  # a smaller ratio between two multipliers is rounding
    max_multiplier_changes: int = 3  # more changes in a window come from a varying mix of stays,
    mixed_days_share: float = 0.2  # as do several multipliers on more than this share of days


THRESHOLDS = Thresholds()
