"""Which sub-campaigns have the data for a curve, alone or together (Alessandrelli ch. 6)."""

import numpy as np
import pandas as pd

from adsopt.domain.columns import Flags, Floats, Ints, group_codes, ratio
from adsopt.domain.portfolio import Portfolio
from adsopt.theses.daily import DailySamples

BIDS_NEEDED, DAYS_NEEDED = 2, 7


def may_pass(portfolio: Portfolio) -> Flags:
    """False where the sums show that not even the whole country can pass the data test."""
    subs, traffic = portfolio.subs, portfolio.traffic
    days_with_clicks = np.minimum(traffic.days, np.ceil(traffic.clicks)).sum(axis=1)
    country = group_codes(subs.campaign, subs.user_country)
    return np.asarray(np.bincount(country, days_with_clicks)[country] >= BIDS_NEEDED * DAYS_NEEDED)


def passes_data_test(daily: DailySamples, group: Ints) -> Flags:
    """Whether each row's group has two bids, each with seven samples of clicks and cost."""
    sub, age = np.nonzero((daily.clicks > 0) & (daily.cost > 0))
    samples = pd.DataFrame({"group": group[sub], "bid": daily.bid[sub, age]}).value_counts()
    enough = samples.index.get_level_values("group")[samples >= DAYS_NEEDED].to_numpy(int)
    return np.asarray(np.bincount(enough, minlength=len(group))[group] >= BIDS_NEEDED)


def aggregate(
    daily: DailySamples, country: Ints, is_exempt: Flags, *, is_dynamic: bool
) -> tuple[Ints, Ints]:
    """The rows that pass the data test, and the group of each: alg. 3 if dynamic, else alg. 4.

    Rows that are exempt from the test have a curve of their own, and join no others.
    """
    rows = np.arange(len(daily))
    alone = passes_data_test(daily, rows)
    others = rows[is_dynamic & ~alone & ~is_exempt & daily.impressions.any(axis=1)]
    together = others[passes_data_test(daily.take(others), group_codes(country[others]))]
    return np.r_[rows[alone], together], group_codes(np.r_[-1 - rows[alone], country[together]])


def member_sizes(members: DailySamples, group: Ints) -> Floats:
    """Mean eligible impressions, or mean impressions if any member of the group lacks those.

    A group's only member has a size of 1.
    """

    def mean(values: Floats) -> Floats:
        counts = ~np.isnan(members.bid) & ~np.isnan(values)
        return ratio(np.nansum(values, axis=1), counts.sum(axis=1))

    eligible = mean(members.eligible_impressions)
    sizes = np.where(np.isin(group, group[eligible == 0]), mean(members.impressions), eligible)
    return np.where(np.bincount(group)[group] > 1, sizes, 1)
