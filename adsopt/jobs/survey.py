"""A night has two phases: learn the market from a fixed sample, then take hotels in batches.

A batch needs only the market and its own rows. That bounds memory, keeps a hotel's fault to
itself, and gives --hotel the bids of a full run.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from pydantic import BaseModel
from threadpoolctl import threadpool_limits

from adsopt import __version__
from adsopt.domain.portfolio import Portfolio
from adsopt.jobs.reading import FirstLook
from adsopt.jobs.request import Progress, Request, covered_hotels
from adsopt.models.funnel.market import FIRST_GUESS, MarketPrior, fixed_sample, learn_market
from adsopt.models.loads import Loads
from adsopt.settings import Settings
from adsopt.store.campaigns import active_hotels
from adsopt.store.priors import newest_totals, read_prior, write_prior
from adsopt.store.snapshot import Snapshot

SAMPLE_HOTELS = 400
READ_HOTELS = 200  # queries like large batches
BATCH_HOTELS = 50  # and arrays like to fit the processor's cache

T = TypeVar("T")


class Market(BaseModel, frozen=True):
    loads: Loads
    prior: MarketPrior = FIRST_GUESS  # where no step needs it, or no campaign can teach it


@dataclass(frozen=True)
class Batch:
    snapshot: Snapshot
    settings: Settings
    market: Market
    portfolio: Portfolio


class Survey:
    """What a night reads and fits once, however many steps use it."""

    def __init__(
        self,
        snapshot: Snapshot,
        settings: Settings,
        request: Request,
        progress: Progress,
        *,
        pools: bool,
    ) -> None:
        self.snapshot, self.settings, self.request = snapshot, settings, request
        self.progress, self.pools = progress, pools
        self.calendar = settings.data.calendar(request.as_of)
        self.hotels = covered_hotels(snapshot, request, settings)
        self._sample_hotels = fixed_sample(active_hotels(snapshot), SAMPLE_HOTELS)
        self._sample: Portfolio | None = None

    @cached_property
    def market(self) -> Market:
        """A full run refits it. One for some hotels reuses the date's, while that still holds."""
        if self.request.hotels and (
            stored := read_prior(self.snapshot, self.request.as_of, self._basis)
        ):
            return Market.model_validate(stored)
        self.progress("Reading the market", 0, len(self._sample_hotels))
        look = FirstLook.at(self.snapshot, self._sample_hotels, self.calendar)
        loads = look.loads()
        if not self.pools:
            return Market(loads=loads)
        self._sample = look.portfolio(loads)
        self.progress("Learning the market", 0, len(self._sample_hotels))
        teachers = self._sample.select(self._sample.campaigns.fault == "")
        teachers = teachers.select(teachers.total(teachers.subs.is_spending | teachers.has_run) > 0)
        with threadpool_limits(1):
            prior = (
                learn_market(teachers, self.settings.data) if len(teachers.subs) else FIRST_GUESS
            )
        return Market(loads=loads, prior=prior)

    def map(self, step: Callable[[Batch], T], doing: str) -> list[T]:
        """Apply a step to every batch of the covered hotels."""
        results, done, market = [], 0, self.market
        with threadpool_limits(1):
            for portfolio in self._portfolios():
                self.progress(doing, done, len(self.hotels))
                results.append(step(Batch(self.snapshot, self.settings, market, portfolio)))
                done += len(set(portfolio.campaigns.hotel_id))
        self.progress(doing, done, len(self.hotels))
        return results

    def keeper(self) -> Callable[[Snapshot], None]:
        """What stores a full run's prior, in the transaction that publishes its results."""
        if self.request.hotels or not self.pools:
            return lambda snapshot: None
        basis, market = self._basis, self.market.model_dump(mode="json")
        return lambda snapshot: write_prior(snapshot, self.request.as_of, basis, market)

    def _portfolios(self) -> Iterator[Portfolio]:
        in_hand = set(self._sample_hotels if self._sample else ())
        if self._sample:
            yield from _in_batches(self._sample, [h for h in self.hotels if h in in_hand])
        for hotels in _chunks([h for h in self.hotels if h not in in_hand], READ_HOTELS):
            look = FirstLook.at(self.snapshot, hotels, self.calendar)
            yield from _in_batches(look.portfolio(self.market.loads), hotels)

    @cached_property
    def _basis(self) -> dict[str, Any]:
        return {
            "version": __version__,
            "settings": self.settings.model_dump(mode="json", include={"data", "tables"}),
            "newest_totals": newest_totals(self.snapshot, self._sample_hotels, self.calendar),
        }


def _in_batches(portfolio: Portfolio, hotels: list[str]) -> Iterator[Portfolio]:
    return map(portfolio.of_hotels, _chunks(hotels, BATCH_HOTELS))


def _chunks(hotels: list[str], size: int) -> list[list[str]]:
    return [hotels[start : start + size] for start in range(0, len(hotels), size)]
