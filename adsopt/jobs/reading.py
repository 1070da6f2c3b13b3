"""Read a night's hotels in batches, which bounds the memory that a night needs."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from adsopt.domain.calendar import Calendar
from adsopt.domain.portfolio import Portfolio
from adsopt.store.campaigns import read_campaigns
from adsopt.store.portfolio import read_days, read_portfolio
from adsopt.store.snapshot import Snapshot

BATCH_HOTELS = 128


def read_hotels(snapshot: Snapshot, hotels: list[str], calendar: Calendar) -> Portfolio:
    campaigns = read_campaigns(snapshot, hotels, calendar)
    days = read_days(snapshot, campaigns, calendar)
    has_begun = np.cumsum(days.rows[:, ::-1], axis=1)[:, ::-1] > 0
    return read_portfolio(snapshot, campaigns, replace(days, is_sound=has_begun), calendar)


def batches(hotels: list[str]) -> Iterator[list[str]]:
    for start in range(0, len(hotels), BATCH_HOTELS):
        yield hotels[start : start + BATCH_HOTELS]
