"""A night has two phases: learn the market from a fixed sample, then take hotels in batches.

A batch needs only the market and its own rows. That bounds memory, keeps a hotel's fault to
itself, and gives --hotel the bids of a full run.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, TypeVar

from pydantic import BaseModel
from threadpoolctl import threadpool_limits

from adsopt import __version__
from adsopt.domain.calendar import Calendar
from adsopt.domain.joining import joined
from adsopt.domain.portfolio import Portfolio
from adsopt.jobs.reading import FirstLook
from adsopt.jobs.request import Progress, Request, covered_hotels
from adsopt.models.funnel.market import FIRST_GUESS, MarketPrior, fixed_sample, learn_market
from adsopt.models.loads import Loads
from adsopt.settings import Settings
from adsopt.store.campaigns import active_hotels
from adsopt.store.fingerprint import newest_totals
from adsopt.store.priors import read_prior, write_prior
from adsopt.store.snapshot import Snapshot

SAMPLE_HOTELS = 400  # teach the market, so that its cost stops growing with the portfolio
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


@dataclass(frozen=True)
class _Share:
    """One task's hotels."""

    hotels: list[str]
    portfolio: Portfolio | None  # None if the task is to read them


class Survey:
    """What a night reads and fits once, however many steps use it.

    `pools` says whether any of those steps needs the pooled model's prior.
    """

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

    @property
    def only_hotels(self) -> list[str]:
        """Whose stored rows the results replace. Empty means all, even those no longer active."""
        return self.hotels if self.request.hotels else []

    @cached_property
    def market(self) -> Market:
        """A full run refits it. One for some hotels reuses the date's, while that still holds."""
        as_of, sample = self.request.as_of, self._sample_hotels
        if self.request.hotels and (stored := read_prior(self.snapshot, as_of, self._basis)):
            return Market.model_validate(stored)
        self.progress("Reading the market", 0, len(sample))
        look = FirstLook.at(self.snapshot, sample, self.calendar)
        loads = look.loads()
        if not self.pools:
            return Market(loads=loads)
        self._sample = self._read_sample(look, loads)
        self.progress("Learning the market", 0, len(sample))
        with threadpool_limits(1):
            return Market(loads=loads, prior=learn_market(self._sample))

    def map(self, step: Callable[[Batch], T], doing: str) -> list[T]:
        """Apply a step to every batch of the covered hotels, here or on the request's crew."""
        crew = self.request.crew
        task = partial(_work, step, self.settings, self.calendar, self.market)
        shares = self._shares(BATCH_HOTELS if crew else READ_HOTELS)
        done = crew.map(task, shares) if crew else (task(self.snapshot, each) for each in shares)
        results: list[T] = []
        hotels_done = 0
        self.progress(doing, 0, len(self.hotels))
        with threadpool_limits(1):
            for share, found in zip(shares, done, strict=True):
                results += found
                hotels_done += len(share.hotels)
                self.progress(doing, hotels_done, len(self.hotels))
        if crew:
            crew.confirm(self.snapshot)
        return results

    def keeper(self) -> Callable[[Snapshot], None]:
        """What stores a full run's prior, in the transaction that publishes its results."""
        if self.request.hotels or not self.pools:
            return lambda snapshot: None
        basis, market = self._basis, self.market.model_dump(mode="json")
        return lambda snapshot: write_prior(snapshot, self.request.as_of, basis, market)

    def _read_sample(self, look: FirstLook, loads: Loads) -> Portfolio:
        if crew := self.request.crew:
            chunks = _chunks(self._sample_hotels, BATCH_HOTELS)
            return joined(list(crew.map(partial(_read, self.calendar, loads), chunks)))
        return look.portfolio(loads)

    def _shares(self, hotels_a_read: int) -> list[_Share]:
        """Hotels that were read as part of the sample are not read again."""
        in_hand, unread = [], self.hotels
        if sample := self._sample:
            sampled = set(self._sample_hotels)
            read = _chunks([hotel for hotel in self.hotels if hotel in sampled], BATCH_HOTELS)
            in_hand = [_Share(hotels, sample.of_hotels(hotels)) for hotels in read]
            unread = [hotel for hotel in self.hotels if hotel not in sampled]
        return in_hand + [_Share(hotels, None) for hotels in _chunks(unread, hotels_a_read)]

    @cached_property
    def _basis(self) -> dict[str, Any]:
        """What a stored prior rests on. If any of it has changed, the prior is learned anew."""
        return {
            "version": __version__,
            "settings": self.settings.model_dump(mode="json", include={"data", "tables"}),
            "newest_totals": newest_totals(self.snapshot, self._sample_hotels, self.calendar),
        }


def _read(calendar: Calendar, loads: Loads, snapshot: Snapshot, hotels: list[str]) -> Portfolio:
    return FirstLook.at(snapshot, hotels, calendar).portfolio(loads)


def _work(
    step: Callable[[Batch], T],
    settings: Settings,
    calendar: Calendar,
    market: Market,
    snapshot: Snapshot,
    share: _Share,
) -> list[T]:
    portfolio = share.portfolio or _read(calendar, market.loads, snapshot, share.hotels)
    parts = map(portfolio.of_hotels, _chunks(share.hotels, BATCH_HOTELS))
    return [step(Batch(snapshot, settings, market, part)) for part in parts]


def _chunks(hotels: list[str], size: int) -> list[list[str]]:
    return [hotels[start : start + size] for start in range(0, len(hotels), size)]
