"""Cost in another unit, such as cents or micros, told by the price of a click."""

import numpy as np

from adsopt.domain.columns import Flags, Floats, ratio
from adsopt.domain.portfolio import Campaigns, DailyTotals
from adsopt.quality.day_statistics import carried_on, medians

FAR = 20  # cents are 100 times off, and no auction moves a day's price this much
FAR_FOR_FEW, FEW_CLICKS = 50, 5
CENTS, MICROS = 100, 1e6
FEWEST_PEERS = 5

# By currency: the price above which a click is suspect, and for how many witnesses that counts.
Ceilings = dict[str, tuple[float, int]]


def click_prices(days: DailyTotals) -> Floats:
    return np.where(days.cost > 0, ratio(days.cost, days.clicks, np.nan), np.nan)


def price_ceilings(campaigns: Campaigns, days: DailyTotals) -> Ceilings:
    own = medians(click_prices(days))
    is_absurd = _witnesses(campaigns, days, own[:, None], {})[:, 0] >= 2
    ceilings = {}
    for currency in np.unique(campaigns.currency):
        peers = (campaigns.currency == currency) & (own > 0)
        absurd = own[peers & is_absurd]
        if len(absurd) >= max(FEWEST_PEERS, peers.sum() / 3):  # one export spoilt them all
            ceilings[currency] = (float(medians(absurd)) / 10, 2)
        elif peers.sum() >= FEWEST_PEERS:
            ceilings[currency] = (FAR * float(medians(own[peers])), 1)
    return ceilings


def mispriced_days(days: DailyTotals) -> Flags:
    """By age, for one metasearch: most campaigns' prices leap, or drop, together."""
    price = click_prices(days)
    change = price / medians(price)[:, None]
    leaps, drops = (change > FAR).sum(axis=0), (change < 1 / FAR).sum(axis=0)
    return np.asarray(np.maximum(leaps, drops) >= np.maximum(5, (price > 0).sum(axis=0) / 2))


def has_price_gap(days: DailyTotals) -> Flags:
    """By campaign. Only its bids can tell whether they explain the gap."""
    price = click_prices(days)
    change = price / medians(price)[:, None]
    return np.asarray(((change > FAR) | ((change < 1 / FAR) & (days.clicks >= FEW_CLICKS))).any(1))


def cost_factors(
    campaigns: Campaigns,
    days: DailyTotals,
    price_per_bid: Floats,
    ceilings: Ceilings,
    is_bad_load: Flags,
) -> Floats:
    """How many times too high each day's cost is; 1 for a sound one."""
    price = click_prices(days)
    middle = medians(price)[:, None]
    witnesses = _witnesses(campaigns, days, middle, ceilings)
    # When most days are wrong, their median is too. The cheaper days then hold the true price.
    is_cheap = price < middle / FAR
    cheap_clicks = (days.clicks * is_cheap).sum(axis=1, keepdims=True)
    trusts_cheap = (witnesses >= 1) & (cheap_clicks >= FEW_CLICKS)
    is_reference = np.where(trusts_cheap, is_cheap, True)
    factor, factor_per_bid = (
        each / medians(np.where(is_reference, each, np.nan))[:, None]
        for each in (price, price_per_bid)
    )
    # Bids can move far in a few weeks, so a gap counts only if it remains for each unit of bid.
    nearer = np.fmin(np.abs(np.log(factor)), np.abs(np.log(factor_per_bid)))
    is_plain = (days.clicks >= FEW_CLICKS) | is_bad_load
    limit = np.select([is_bad_load, is_plain, factor > 1], [10, FAR, FAR_FOR_FEW], MICROS / 100)
    has_basis = (price > 0).sum(axis=1, keepdims=True) >= 5
    factor = np.where((nearer > np.log(limit)) & (has_basis | is_bad_load), factor, 1)

    is_micros = _witnesses(campaigns, days, middle / CENTS, ceilings) >= 2
    is_all_wrong = (witnesses >= 2) & ~trusts_cheap & ~is_cheap
    factor = np.where(is_all_wrong, np.where(is_micros, MICROS, CENTS), factor)
    return np.where(days.rows > 0, _with_clickless_days(factor, price > 0, is_bad_load), 1)


def _witnesses(
    campaigns: Campaigns, days: DailyTotals, price: Floats, ceilings: Ceilings
) -> Floats:
    """[campaign, 1]: how many separate facts make this price absurd. One alone may be innocent."""
    price = price[:, 0]
    daily_clicks = ratio(days.clicks.sum(axis=1), (days.rows > 0).sum(axis=1))
    seen_worth = medians(ratio(days.conversion_value, days.conversions, np.nan))
    stated = campaigns.average_booking_value
    worth = np.where(stated > 0, stated, np.where(seen_worth > 0, seen_worth, np.nan))
    budget = np.where(campaigns.daily_budget > 0, campaigns.daily_budget, np.nan)
    ceiling, weight = np.array([ceilings.get(name, (np.inf, 0)) for name in campaigns.currency]).T
    facts = [
        price * daily_clicks > 5 * budget,
        price > 1000 * budget,
        price > worth / 15,
        price > 100 * worth,
        (price > ceiling) * weight,
        (price > 10 * campaigns.max_bid) & (campaigns.bid_unit == "money"),
    ]
    return np.asarray(np.sum(facts, axis=0)[:, None])


def _with_clickless_days(factor: Floats, has_price: Flags, is_bad_load: Flags) -> Floats:
    """A day without clicks goes with the bad days around it, or only the worst would be kept."""
    before = carried_on(factor, has_price)
    after = carried_on(factor[:, ::-1], has_price[:, ::-1])[:, ::-1]
    is_amid = (before != 1) & (after != 1) & (before + after > 0)
    inherited = np.where(is_amid, np.maximum(before, after), np.where(is_bad_load, CENTS, 1))
    return np.where(has_price, factor, inherited)
