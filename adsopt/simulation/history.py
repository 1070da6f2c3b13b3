"""The days before adsopt's first night, when bids were set by hand."""

from collections.abc import Iterator

import numpy as np

from adsopt.domain.columns import Floats
from adsopt.simulation.market import Market, Report

# The daily chance that a country's bids are changed.
RARELY = 1 / 90
NIGHTLY = 1.0


def past_reports(market: Market, days: int, change_rate: float = RARELY) -> Iterator[Report]:
    """The days from -`days` to -1, one at a time.

    Each day, with probability `change_rate`, a country gets new bids near its usual ones.
    """
    rng = np.random.default_rng([market.recipe.seed, days, 0])
    subs = market.subs
    country = subs.campaign * (subs.country.max() + 1) + subs.country
    countries = country.max() + 1
    offset: Floats = np.zeros(countries)
    for day in range(-days, 0):
        changed = 0.6 * offset + rng.normal(0, 0.16, countries)
        offset = np.where(rng.random(countries) < change_rate, changed, offset)
        bids = market.settable(subs.usual_bid * np.exp(offset[country]))
        yield market.report(day, bids * subs.is_open)
