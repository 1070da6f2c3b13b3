"""A night has two phases: learn the market from a fixed sample, then take hotels in batches.

A batch needs only the market and its own rows. That bounds memory, keeps a hotel's fault to
itself, and gives --hotel the bids of a full run.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Generic, TypeVar

from pydantic import BaseModel

from adsopt import __version__
from adsopt.domain.calendar import Calendar
from adsopt.domain.joining import joined
from adsopt.domain.portfolio import Portfolio
from adsopt.growth.evidence import CountryEvidence, country_evidence
from adsopt.models.funnel.market import FIRST_GUESS, MarketPrior, fixed_sample, learn_market
from adsopt.pipeline.reading import FirstLook
from adsopt.pipeline.request import Progress, Request, covered_hotels
from adsopt.pipeline.shares import Share, batches, divide
from adsopt.pipeline.workers import Task
from adsopt.quality.judge import LoadChecks
from adsopt.settings import Settings
from adsopt.store.db.snapshot import Snapshot
from adsopt.store.inputs.campaigns import active_hotels
from adsopt.store.inputs.fingerprint import newest_totals
from adsopt.store.outputs.priors import read_prior, write_prior

SAMPLE_HOTELS = 400  # teach the market, so that its cost stops growing with the portfolio

T = TypeVar("T")


class MarketModel(BaseModel, frozen=True):
    loads: LoadChecks
    prior: MarketPrior = FIRST_GUESS  # where no step needs it, or no campaign can teach it
    evidence: CountryEvidence = {}  # on countries to open


@dataclass(frozen=True)
class Batch:
    snapshot: Snapshot
    settings: Settings
    market: MarketModel
    portfolio: Portfolio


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
        self._in_hand: FirstLook | Portfolio | None = None  # of the sample

    @property
    def only_hotels(self) -> list[str]:
        """Whose stored rows the results replace. Empty means all, even those no longer active."""
        return self.hotels if self.request.hotels else []

    @cached_property
    def market(self) -> MarketModel:
        """A full run refits it. One for some hotels reuses the date's, while that still holds."""
        as_of = self.request.as_of
        if self.request.hotels and (stored := read_prior(self.snapshot, as_of, self._basis)):
            return MarketModel.model_validate(stored)
        hotels, crew = self._sample_hotels, self.request.crew
        crew.hire(len(hotels))
        self.progress("Judging the loads", 0, len(hotels))
        self._in_hand = FirstLook.at(self.snapshot, hotels, self.calendar)
        loads = self._in_hand.loads()
        if not self.pools:
            return MarketModel(loads=loads)
        read = partial(_read, self.calendar, loads)
        self._in_hand = sample = joined(self._map(read, hotels, "Reading the market"))
        self.progress("Learning the market", 0, len(hotels))
        prior = learn_market(sample, crew.compute)
        return MarketModel(loads=loads, prior=prior, evidence=country_evidence(sample))

    def map(self, step: Callable[[Batch], T], doing: str) -> list[T]:
        """Apply a step to every batch of the covered hotels."""
        self.request.crew.hire(len(self.hotels))
        work = _Work(step, self.settings, self.calendar, self.market)
        return [result for share in self._map(work, self.hotels, doing) for result in share]

    def keeper(self) -> Callable[[Snapshot], None]:
        """What stores a full run's prior, in the transaction that publishes its results."""
        if self.request.hotels or self.request.dry_run or not self.pools:
            return lambda snapshot: None
        basis, market = self._basis, self.market.model_dump(mode="json")
        return lambda snapshot: write_prior(snapshot, self.request.as_of, basis, market)

    def _map(self, task: Task[Share, T], hotels: list[str], doing: str) -> list[T]:
        crew = self.request.crew
        shares = divide(hotels, self._in_hand, crew)
        return crew.map(task, self.snapshot, shares, partial(self.progress, doing))

    @cached_property
    def _basis(self) -> dict[str, Any]:
        """What a stored prior rests on. If any of it has changed, the prior is learned anew."""
        return {
            "version": __version__,
            "settings": self.settings.model_dump(mode="json", include={"data", "tables"}),
            "newest_totals": newest_totals(self.snapshot, self._sample_hotels, self.calendar),
        }


def _read(calendar: Calendar, loads: LoadChecks, snapshot: Snapshot, share: Share) -> Portfolio:
    return share.read(snapshot, calendar, loads)


@dataclass(frozen=True)
class _Work(Generic[T]):
    step: Callable[[Batch], T]
    settings: Settings
    calendar: Calendar
    market: MarketModel

    def __call__(self, snapshot: Snapshot, share: Share) -> list[T]:
        portfolio = share.read(snapshot, self.calendar, self.market.loads)
        parts = map(portfolio.of_hotels, batches(share.hotels))
        return [self.step(Batch(snapshot, self.settings, self.market, part)) for part in parts]
