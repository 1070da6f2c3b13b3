"""Find cost that was loaded in the wrong unit, such as cents or micros, from a click's price."""

import numpy as np

from adsopt.domain.columns import Flags, Floats, ratio
from adsopt.domain.portfolio import Campaigns, DailyTotals
from adsopt.quality.day_statistics import forward_filled, medians, medians_where
from adsopt.quality.thresholds import THRESHOLDS

CENTS, MICROS = 100, 1e6

# By currency: the highest plausible price, and how many signs of a wrong unit a higher one is.
Ceilings = dict[str, tuple[float, int]]


def click_prices(days: DailyTotals) -> Floats:
    return np.where(days.cost > 0, ratio(days.cost, days.clicks, np.nan), np.nan)


def price_ceilings(campaigns: Campaigns, days: DailyTotals) -> Ceilings:
    price = medians(click_prices(days))
    is_wrong = _wrong_unit_signs(campaigns, days, price, {})[:, 0] >= THRESHOLDS.conclusive_signs
    ceilings = {}
    for currency in np.unique(campaigns.currency):
        peers = (campaigns.currency == currency) & (price > 0)
        wrong = price[peers & is_wrong]
        if len(wrong) >= max(THRESHOLDS.min_peers, THRESHOLDS.mispriced_peer_share * peers.sum()):
            ceiling = float(medians(wrong)) / THRESHOLDS.mispriced_over_ceiling
            ceilings[currency] = (ceiling, THRESHOLDS.conclusive_signs)
        elif peers.sum() >= THRESHOLDS.min_peers:
            ceilings[currency] = (THRESHOLDS.wrong_unit_factor * float(medians(price[peers])), 1)
    return ceilings


def mispriced_days(days: DailyTotals) -> Flags:
    """By age, for one metasearch: most campaigns' prices jump, or drop, together."""
    most = THRESHOLDS.mispriced_load_share * (click_prices(days) > 0).sum(axis=0)
    outliers = np.sum(_price_outliers(days), axis=1).max(axis=0)
    return np.asarray(outliers >= np.maximum(THRESHOLDS.min_peers, most))


def has_price_gap(days: DailyTotals) -> Flags:
    """By campaign: some day's price is far from the median. A change of bids may explain it."""
    is_high, is_low = _price_outliers(days)
    return np.asarray((is_high | (is_low & (days.clicks >= THRESHOLDS.few_clicks))).any(axis=1))


def _price_outliers(days: DailyTotals) -> tuple[Flags, Flags]:
    """The days far above the campaign's median price, and those far below it."""
    price = click_prices(days)
    change = price / medians(price)[:, None]
    return change > THRESHOLDS.wrong_unit_factor, change < 1 / THRESHOLDS.wrong_unit_factor


def cost_factors(
    campaigns: Campaigns,
    days: DailyTotals,
    price_per_bid: Floats,
    ceilings: Ceilings,
    is_bad_load: Flags,
) -> Floats:
    """How many times too high each day's cost is; 1 for a correct day."""
    price = click_prices(days)
    median = medians(price)
    signs = _wrong_unit_signs(campaigns, days, median, ceilings)
    # When most days are wrong, their median is too. The cheaper days then hold the true price.
    is_cheap = price < median[:, None] / THRESHOLDS.wrong_unit_factor
    cheap_clicks = (days.clicks * is_cheap).sum(axis=1, keepdims=True)
    trusts_cheap = (signs > 0) & (cheap_clicks >= THRESHOLDS.few_clicks)
    factor, factor_per_bid = (
        each / medians_where(is_cheap | ~trusts_cheap, each)[:, None]
        for each in (price, price_per_bid)
    )
    # Bids can move far in a few weeks, so a gap counts only if it remains after dividing by them.
    log_gap = np.fmin(np.abs(np.log(factor)), np.abs(np.log(factor_per_bid)))
    limit = np.where(factor > 1, THRESHOLDS.noisy_high_factor, THRESHOLDS.noisy_low_factor)
    limit = np.where(days.clicks >= THRESHOLDS.few_clicks, THRESHOLDS.wrong_unit_factor, limit)
    limit = np.where(is_bad_load, THRESHOLDS.bad_load_factor, limit)
    has_usual_price = (price > 0).sum(axis=1, keepdims=True) >= THRESHOLDS.min_priced_days
    factor = np.where((log_gap > np.log(limit)) & (has_usual_price | is_bad_load), factor, 1)

    signs_as_cents = _wrong_unit_signs(campaigns, days, median / CENTS, ceilings)
    unit = np.where(signs_as_cents >= THRESHOLDS.conclusive_signs, MICROS, CENTS)
    is_always_wrong = (signs >= THRESHOLDS.conclusive_signs) & ~trusts_cheap
    factor = np.where(is_always_wrong & ~is_cheap, unit, factor)
    return np.where(days.rows > 0, _with_clickless_days(factor, price > 0, is_bad_load), 1)


def _wrong_unit_signs(
    campaigns: Campaigns, days: DailyTotals, price: Floats, ceilings: Ceilings
) -> Floats:
    """[campaign, 1]: how many separate facts make each campaign's price implausible."""
    daily_clicks = ratio(days.clicks.sum(axis=1), (days.rows > 0).sum(axis=1))
    observed = medians(ratio(days.conversion_value, days.conversions, np.nan))
    stated = campaigns.average_booking_value
    booking_value = np.where(stated > 0, stated, np.where(observed > 0, observed, np.nan))
    budget = np.where(campaigns.daily_budget > 0, campaigns.daily_budget, np.nan)
    max_bid = np.where(campaigns.bid_unit == "money", campaigns.max_bid, np.nan)
    ceiling, weight = np.array([ceilings.get(name, (np.inf, 0)) for name in campaigns.currency]).T
    signs = [
        price * daily_clicks > THRESHOLDS.daily_cost_in_budgets * budget,
        price > THRESHOLDS.click_cost_in_budgets * budget,
        price > booking_value / THRESHOLDS.clicks_per_booking_value,
        price > THRESHOLDS.click_cost_in_bookings * booking_value,
        price > THRESHOLDS.click_cost_in_max_bids * max_bid,
        (price > ceiling) * weight,
    ]
    return np.asarray(np.sum(signs, axis=0)[:, None])


def _with_clickless_days(factor: Floats, has_price: Flags, is_bad_load: Flags) -> Floats:
    """Drop a day without clicks with the bad days around it. Keeping it would bias clicks down."""
    before = forward_filled(factor, has_price)
    after = forward_filled(factor[:, ::-1], has_price[:, ::-1])[:, ::-1]
    is_between = (before != 1) & (after != 1) & (before + after > 0)
    inherited = np.where(is_between, np.maximum(before, after), np.where(is_bad_load, CENTS, 1))
    return np.where(has_price, factor, inherited)
