"""Work through the hotels in batches, each of which needs only the market and its own rows.

That bounds memory, keeps one hotel's fault from the others, and gives --hotel a full run's results.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from adsopt.domain.calendar import Calendar
from adsopt.domain.portfolio import Portfolio
from adsopt.pipeline.market import MarketFit, MarketModel
from adsopt.pipeline.reading import read_checked_portfolio
from adsopt.pipeline.run import Run
from adsopt.settings import Settings
from adsopt.store.db.snapshot import Snapshot

T = TypeVar("T")
BATCH_HOTELS = 50  # small enough for the model's arrays to fit the processor's cache


@dataclass(frozen=True)
class Batch:
    snapshot: Snapshot
    settings: Settings
    market: MarketModel
    portfolio: Portfolio


def map_batches(run: Run, market: MarketFit, work: Callable[[Batch], T], doing: str) -> list[T]:
    """Applies `work` to every batch of the run's hotels, in no set order."""
    sample = market.sample
    sampled = set(sample.campaigns.hotel_id if sample else [])
    others = run.chunks([hotel for hotel in run.hotels if hotel not in sampled])
    in_sample = _batches([hotel for hotel in run.hotels if hotel in sampled])
    portfolios = [None] * len(others) + [
        sample and sample.of_hotels(hotels) for hotels in in_sample
    ]
    task = partial(_work_on_chunk, work, run.settings, run.calendar, market.model)
    return [
        each for chunk in run.map(doing, task, others + in_sample, portfolios) for each in chunk
    ]


def _work_on_chunk(
    work: Callable[[Batch], T],
    settings: Settings,
    calendar: Calendar,
    market: MarketModel,
    snapshot: Snapshot,
    hotels: list[str],
    already_read: Portfolio | None,
) -> list[T]:
    read = partial(read_checked_portfolio, calendar, settings.quality, market.loads)
    portfolio = already_read or read(snapshot, hotels)
    parts = map(portfolio.of_hotels, _batches(hotels))
    return [work(Batch(snapshot, settings, market, part)) for part in parts]


def _batches(hotels: list[str]) -> list[list[str]]:
    return [hotels[start : start + BATCH_HOTELS] for start in range(0, len(hotels), BATCH_HOTELS)]
