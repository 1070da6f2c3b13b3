"""The contract's rules, on generated databases, by an oracle that shares no code with adsopt."""

import math

import numpy as np
import pandas as pd
import pytest

from tests.agency import KEY, day, portfolio

WIDEST_STEP = 0.30


def generated(seed):
    """Input tables with switches, locks, limits, odd budgets and broken rows, drawn at random."""
    rng = np.random.default_rng(seed)
    tables = portfolio(3, ("IT", "NA"), searches=rng.choice([3, 200]), days=30, seed=seed)
    tables["constraints"] = tables["constraints"].assign(
        min_roi=rng.choice([0, 2, 9, 60], 3),
        daily_budget=rng.choice([0, 5, 50, 1e6], 3),
        min_bid=rng.choice([0, 0.05, 0.9], 3),
        max_bid=rng.choice([1, 5], 3),
        bid_step=rng.choice([0.01, 0.05], 3),
        goal=rng.choice(["revenue", "roi"], 3),
    )
    subs = tables["bids"][KEY].drop_duplicates()
    chosen = subs.sample(8, random_state=seed)
    newest = chosen.assign(date=day(1), bid=rng.choice([0, 0, 0.1, 0.333, 7], 8))
    tables["bids"] = pd.concat([tables["bids"], newest, chosen.assign(date=day(-1), bid=2.0)])
    least = rng.choice([0.2, 0.7, 1.5], 6)
    tables["bid_limits"] = subs.sample(6, random_state=seed + 1).assign(
        min_bid=least, max_bid=least + rng.choice([0, 0.02, 1], 6)
    )
    rows = tables["observations"].astype(
        dict.fromkeys(["impressions", "clicks", "conversions"], float)
    )
    for column in ("impressions", "clicks", "cost", "conversions", "bid_device"):
        rows.loc[rows.sample(4, random_state=rng).index, column] = [np.nan, -1, -5, 1e16]
    return tables | {"observations": rows}


def allowed(tables, key):
    """The current bid, and the least and most that may be suggested."""
    bids = tables["bids"].set_index(KEY).sort_index().loc[[key]]
    bid = bids[bids.date <= day(0)].sort_values("date").bid.iloc[-1]
    campaign = tables["constraints"].set_index(KEY[:2]).loc[key[:2]]
    own = tables["bid_limits"].set_index(KEY)
    least, most = (own.loc[key] if key in own.index else campaign)[["min_bid", "max_bid"]]
    if bid == 0:
        return bid, 0, 0
    if not least <= bid <= most:
        nearest = least if bid < least else most
        return bid, nearest, nearest
    reach = max(WIDEST_STEP * bid + campaign.bid_step / 2, campaign.bid_step)
    return bid, max(least, bid - reach, 1e-6), min(most, bid + reach)


@pytest.mark.parametrize(
    ("strategy", "seed"),
    [("pooled", seed) for seed in range(5)] + [("gcb-safe", 5), ("gcb", 6), ("adcomb", 7)],
)
def test_every_bid_keeps_the_contract(sqlite_agency, strategy, seed):
    tables = generated(seed)
    words = ["--strategy", strategy, "--publish"]
    if sqlite_agency.load(tables).invoke("check", "--as-of", day(0)).exit_code:
        # Accepting one finding, such as a doubted bid, can lay bare another.
        for hotel in 2 * tables["hotels"].hotel_id.tolist():
            sqlite_agency.run("accept", hotel, "--as-of", day(0))
    bids = sqlite_agency.suggest(*words)
    assert len(bids) == 18
    assert (bids.reason != "").all()
    for key, row in bids.iterrows():
        current, least, most = allowed(tables, key)
        assert row.current_bid == current
        if math.isnan(row.suggested_bid):
            assert strategy != "pooled"
            assert least < most
        else:
            assert least - 1e-9 <= row.suggested_bid <= most + 1e-9, key
            assert row.suggested_bid == pytest.approx(row.base_bid * row.device_multiplier)
