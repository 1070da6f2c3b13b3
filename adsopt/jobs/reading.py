"""Read some hotels: first their days, and then all else from the days that are sound."""

from dataclasses import dataclass
from typing import Self

from adsopt.domain.calendar import Calendar
from adsopt.domain.portfolio import Campaigns, Days, Portfolio
from adsopt.models.loads import Loads, judge_days, judge_loads
from adsopt.store.campaigns import read_campaigns
from adsopt.store.portfolio import read_days, read_portfolio
from adsopt.store.snapshot import Snapshot


@dataclass(frozen=True)
class FirstLook:
    snapshot: Snapshot
    calendar: Calendar
    campaigns: Campaigns
    days: Days

    @classmethod
    def at(cls, snapshot: Snapshot, hotels: list[str], calendar: Calendar) -> Self:
        campaigns = read_campaigns(snapshot, hotels, calendar)
        return cls(snapshot, calendar, campaigns, read_days(snapshot, campaigns, calendar))

    def loads(self) -> Loads:
        return judge_loads(self.campaigns, self.days)

    def portfolio(self, loads: Loads) -> Portfolio:
        days = judge_days(self.campaigns, self.days, loads)
        return read_portfolio(self.snapshot, self.campaigns, days, self.calendar)
