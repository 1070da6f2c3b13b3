"""A night has two phases: learn the market from a fixed sample, then take hotels in batches.

A batch needs only the market and its own rows. That bounds memory, keeps a hotel's fault to
itself, and gives --hotel the bids of a full run.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, TypeVar

from pydantic import BaseModel
from threadpoolctl import threadpool_limits

from adsopt import __version__
from adsopt.domain.calendar import Calendar
from adsopt.domain.joining import joined
from adsopt.domain.portfolio import Campaigns, Days, Portfolio
from adsopt.growth.evidence import Evidence, country_evidence
from adsopt.jobs.reading import FirstLook
from adsopt.jobs.request import Progress, Request, covered_hotels
from adsopt.jobs.workers import Task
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
    evidence: Evidence = {}  # on countries to open


@dataclass(frozen=True)
class Batch:
    snapshot: Snapshot
    settings: Settings
    market: Market
    portfolio: Portfolio


@dataclass(frozen=True)
class _Share:
    """One task's hotels, with as much as has been read of them."""

    hotels: list[str]
    totals: tuple[Campaigns, Days] | None = None
    portfolio: Portfolio | None = None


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
        self._look: FirstLook | None = None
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
        self.request.crew.hire(len(sample))
        self.progress("Reading the market", 0, len(sample))
        self._look = FirstLook.at(self.snapshot, sample, self.calendar)
        loads = self._look.loads()
        if not self.pools:
            return Market(loads=loads)
        shares = self._shares(sample)
        self._sample = joined(
            self._map(partial(_read, self.calendar, loads), shares, "Reading the market")
        )
        self.progress("Learning the market", 0, len(sample))
        with threadpool_limits(1), ThreadPoolExecutor(self.request.crew.size) as threads:
            prior = learn_market(self._sample, threads.map)
        return Market(loads=loads, prior=prior, evidence=country_evidence(self._sample))

    def map(self, step: Callable[[Batch], T], doing: str) -> list[T]:
        """Apply a step to every batch of the covered hotels."""
        self.request.crew.hire(len(self.hotels))
        task = partial(_work, step, self.settings, self.calendar, self.market)
        shares = self._map(task, self._shares(self.hotels), doing)
        return [result for batches in shares for result in batches]

    def keeper(self) -> Callable[[Snapshot], None]:
        """What stores a full run's prior, in the transaction that publishes its results."""
        if self.request.hotels or self.request.dry_run or not self.pools:
            return lambda snapshot: None
        basis, market = self._basis, self.market.model_dump(mode="json")
        return lambda snapshot: write_prior(snapshot, self.request.as_of, basis, market)

    def _map(self, task: Task[_Share, T], shares: list[_Share], doing: str) -> list[T]:
        total, done = sum(len(share.hotels) for share in shares), 0

        def count(share: _Share) -> None:
            nonlocal done
            done += len(share.hotels)
            self.progress(doing, done, total)

        self.progress(doing, 0, total)
        return self.request.crew.map(task, self.snapshot, shares, count)

    def _shares(self, hotels: list[str]) -> list[_Share]:
        """Nothing that was read for the market is read again. The longest tasks come first."""
        split, look, sample = self.request.crew.shares, self._look, self._sample
        seen = set(self._sample_hotels if look else [])
        known = [hotel for hotel in hotels if hotel in seen]
        unread = [hotel for hotel in hotels if hotel not in seen]
        shares = [_Share(part) for part in split(unread, READ_HOTELS)]
        if sample:
            return shares + [
                _Share(p, portfolio=sample.of_hotels(p)) for p in _chunks(known, BATCH_HOTELS)
            ]
        if look:
            return shares + [_Share(p, totals=look.totals_of(p)) for p in split(known, READ_HOTELS)]
        return shares

    @cached_property
    def _basis(self) -> dict[str, Any]:
        """What a stored prior rests on. If any of it has changed, the prior is learned anew."""
        return {
            "version": __version__,
            "settings": self.settings.model_dump(mode="json", include={"data", "tables"}),
            "newest_totals": newest_totals(self.snapshot, self._sample_hotels, self.calendar),
        }


def _read(calendar: Calendar, loads: Loads, snapshot: Snapshot, share: _Share) -> Portfolio:
    if share.portfolio:
        return share.portfolio
    if share.totals:
        return FirstLook(snapshot, calendar, *share.totals).portfolio(loads)
    return FirstLook.at(snapshot, share.hotels, calendar).portfolio(loads)


def _work(
    step: Callable[[Batch], T],
    settings: Settings,
    calendar: Calendar,
    market: Market,
    snapshot: Snapshot,
    share: _Share,
) -> list[T]:
    portfolio = _read(calendar, market.loads, snapshot, share)
    parts = map(portfolio.of_hotels, _chunks(share.hotels, BATCH_HOTELS))
    return [step(Batch(snapshot, settings, market, part)) for part in parts]


def _chunks(hotels: list[str], size: int) -> list[list[str]]:
    return [hotels[start : start + size] for start in range(0, len(hotels), size)]
