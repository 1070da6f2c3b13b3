"""Divide hotels among tasks, so that nothing that was read for the market is read again."""

from dataclasses import dataclass

from adsopt.domain.calendar import Calendar
from adsopt.domain.portfolio import Campaigns, DailyTotals, Portfolio
from adsopt.pipeline.crew import Crew
from adsopt.pipeline.reading import FirstLook
from adsopt.quality.judge import LoadChecks
from adsopt.store.db.snapshot import Snapshot

READ_HOTELS = 200  # queries like large batches
BATCH_HOTELS = 50  # and arrays like to fit the processor's cache


@dataclass(frozen=True)
class Share:
    """One task's hotels, with as much as is in hand of them."""

    hotels: list[str]
    in_hand: Portfolio | tuple[Campaigns, DailyTotals] | None = None

    def read(self, snapshot: Snapshot, calendar: Calendar, loads: LoadChecks) -> Portfolio:
        if isinstance(self.in_hand, Portfolio):
            return self.in_hand
        if self.in_hand:
            return FirstLook(snapshot, calendar, *self.in_hand).portfolio(loads)
        return FirstLook.at(snapshot, self.hotels, calendar).portfolio(loads)


def divide(hotels: list[str], in_hand: Portfolio | FirstLook | None, crew: Crew) -> list[Share]:
    """The longest tasks come first."""
    seen = set(in_hand.campaigns.hotel_id if in_hand else [])
    known = [hotel for hotel in hotels if hotel in seen]
    unread = [hotel for hotel in hotels if hotel not in seen]
    shares = [Share(part) for part in crew.shares(unread, READ_HOTELS)]
    if isinstance(in_hand, Portfolio):
        shares += [Share(part, in_hand.of_hotels(part)) for part in batches(known)]
    elif in_hand:
        shares += [Share(part, in_hand.totals_of(part)) for part in crew.shares(known, READ_HOTELS)]
    return shares


def batches(hotels: list[str]) -> list[list[str]]:
    return [hotels[start : start + BATCH_HOTELS] for start in range(0, len(hotels), BATCH_HOTELS)]
