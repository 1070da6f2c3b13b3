"""Plan campaigns by one of the theses' strategies, and give their cold-start curves."""

from functools import cache

import numpy as np
import pandas as pd

from adsopt.bidding.pacing import pace
from adsopt.bidding.room import find_room
from adsopt.bidding.sheet import BidSheet, advised_sheet
from adsopt.bidding.theses.advice import advise
from adsopt.bidding.theses.beliefs import learn, needs_days
from adsopt.bidding.theses.curves import Curves, fit_curves
from adsopt.domain.columns import Floats, ratio
from adsopt.domain.daily import ColdCurve
from adsopt.domain.names import CAMPAIGN, SUBCAMPAIGN, Strategy
from adsopt.domain.portfolio import Portfolio
from adsopt.growth.closed import is_among
from adsopt.growth.combine import combine
from adsopt.settings import Settings
from adsopt.store.coldstart import cold_curves
from adsopt.store.daily import read_daily
from adsopt.store.snapshot import Snapshot


def plan_by_theses(
    snapshot: Snapshot,
    settings: Settings,
    strategy: Strategy,
    priors: pd.DataFrame,
    portfolio: Portfolio,
) -> BidSheet:
    room, budgets = find_room(portfolio, settings.bidding), pace(portfolio)
    stored = cold_curves(priors, portfolio)
    daily = read_daily(snapshot, portfolio, needs_days(portfolio, room, stored))
    beliefs = learn(portfolio, room, daily, stored, settings.theses)
    advice = advise(portfolio, beliefs, budgets, strategy, settings)
    return advised_sheet(portfolio, room, budgets, advice, settings.bidding)


def combined_curves(
    snapshot: Snapshot, portfolio: Portfolio, targets: pd.DataFrame, bids: Floats
) -> list[ColdCurve | None]:
    """Each target's curve by Orlando alg. 5.1, or None where it has no donor.

    `targets` has the four columns of a sub-campaign's key, and `bids` is [target, rising bid].
    Donors are the campaign's sub-campaigns on the same device that had impressions at a known
    bid. The target's own country is never one, so an existing one can be predicted as if hidden.
    """
    subs, keys, siblings = portfolio.subs, portfolio.keys(), [*CAMPAIGN, "device"]
    price = ratio(portfolio.days.cost.sum(axis=1), portfolio.days.clicks.sum(axis=1))[subs.campaign]
    daily = read_daily(snapshot, portfolio, is_among(keys, targets, siblings) & (price > 0))
    donors: dict[tuple[str, ...], list[int]] = {}
    for sub, *key in keys[daily.impressions.any(axis=1)][siblings].itertuples():
        donors.setdefault(tuple(key), []).append(sub)

    @cache
    def fitted(sub: int) -> Curves:
        return fit_curves(daily.take(slice(sub, sub + 1)), np.ones(1), price[sub])

    def curve(key: tuple[str, ...], at: Floats) -> ColdCurve | None:
        hotel, metasearch, country, device = key
        alike = donors.get((hotel, metasearch, device), [])
        others = [fitted(sub) for sub in alike if subs.user_country[sub] != country]
        if not others:
            return None
        return combine(at, [d.clicks.at(at) for d in others], [d.cost.at(at) for d in others])

    return list(map(curve, targets[SUBCAMPAIGN].itertuples(index=False), bids))
