"""The agency's platform: it keeps a database's inputs as a market's days go by."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from adsopt.domain.columns import Flags, Floats
from adsopt.domain.names import InputTable
from adsopt.simulation import tables
from adsopt.simulation.market import Market, Report
from adsopt.store.database import Database
from adsopt.store.results import insert_rows
from adsopt.store.setup import set_up

ROWS_A_WRITE = 100_000


class Platform:
    """`day` is the night at hand. The database holds what would be known by then, and no more."""

    def __init__(self, market: Market, database: Database, past: Iterable[Report]) -> None:
        """Fill an empty database with the past, holding only a few days in memory."""
        self.market, self.database, self.day = market, database, 0
        self.is_open = np.zeros(len(market.subs), bool)
        self.bids: Floats = np.zeros(len(market.subs))
        self._unfinished: list[Report] = []  # days of which something is still to be reported
        self._queued: dict[InputTable, list[pd.DataFrame]] = {}
        set_up(database)
        self._queue("hotels", tables.hotel_rows(market))
        self._queue("constraints", tables.constraint_rows(market))
        for report in past:
            self._open(report.day, report.bids > 0)
            self._record(report)
            self._load(report, is_new=True)
            if sum(map(len, self._queued.get("observations", []))) > ROWS_A_WRITE:
                self._write()
        self._write()

    def open(self, subs: Flags) -> None:
        """Open these sub-campaigns' countries from tonight. They have no bid until one is set."""
        self._open(self.day, subs)
        self._write()

    def run_day(self, bids: Floats) -> Report:
        """Set the bids, let the day pass, and load what the publishers report overnight."""
        report = self.market.report(self.day, bids)
        self._record(report)
        self.day += 1
        waiting, self._unfinished = [*self._unfinished, report], []
        for earlier in waiting:
            self._load(earlier, is_new=self._age(earlier) == 0)
        self._write()
        return report

    def _open(self, day: int, subs: Flags) -> None:
        if (new := subs & ~self.is_open).any():
            self._queue("metasearches_countries", tables.opening_rows(self.market, day, new))
            self.is_open = self.is_open | new

    def _record(self, report: Report) -> None:
        if (changed := report.bids != self.bids).any():
            self._queue("bids", tables.bid_rows(self.market, report.day, report.bids, changed))
        self.bids = report.bids

    def _load(self, report: Report, *, is_new: bool) -> None:
        age = self._age(report)
        if age >= 0:
            rows = tables.observation_rows if is_new else tables.late_booking_rows
            self._queue("observations", rows(self.market, report, age))
        if age < report.bookings.days_late.max(initial=0):
            self._unfinished.append(report)

    def _age(self, report: Report) -> int:
        """The days since it was first reported; negative while the publishers still hold it."""
        return self.day - self.database.settings.data.delay_days - report.day

    def _queue(self, table: InputTable, rows: pd.DataFrame) -> None:
        self._queued.setdefault(table, []).append(rows)

    def _write(self) -> None:
        with self.database.writing() as snapshot:
            for table, frames in self._queued.items():
                insert_rows(snapshot, snapshot.tables[table], pd.concat(frames))
        self._queued = {}
