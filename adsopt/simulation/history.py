"""The days before the first night, when people set the bids."""

from collections.abc import Iterator

import numpy as np

from adsopt.domain.columns import Floats
from adsopt.simulation.market import Market, Report

RARELY = 1 / 90
NIGHTLY = 1.0


def past_reports(market: Market, days: int, change_rate: float = RARELY) -> Iterator[Report]:
    """The days from -`days` to -1, one at a time.

    On each, people retry a country's bids with the chance `change_rate`, near their usual ones.
    """
    rng = np.random.default_rng([market.recipe.seed, days, 0])
    subs = market.subs
    country = subs.campaign * (subs.country.max() + 1) + subs.country
    countries = country.max() + 1
    offset: Floats = np.zeros(countries)
    for day in range(-days, 0):
        retried = 0.6 * offset + rng.normal(0, 0.16, countries)
        offset = np.where(rng.random(countries) < change_rate, retried, offset)
        bids = market.settable(subs.usual_bid * np.exp(offset[country]))
        yield market.report(day, bids * subs.is_open)
