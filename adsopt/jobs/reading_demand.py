"""Read demand one hotel country at a time, in batches, which bounds the memory needed."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from itertools import groupby

import numpy as np
import pandas as pd

from adsopt.jobs.request import Progress
from adsopt.store.demand import impressions_by_day, read_sources
from adsopt.store.snapshot import Snapshot
from adsopt.trends.demand import MEMORY_DAYS, DailyByPair, Sources, daily_demand
from adsopt.trends.series import Series
from adsopt.trends.theses import series_per_hotel

BATCH_HOTELS = 128


@dataclass(frozen=True)
class DemandReader:
    snapshot: Snapshot
    countries: "pd.Series[str]"  # by hotel_id
    last_day: date
    progress: Progress

    def series_per_hotel(self) -> Series:
        parts = (
            impressions_by_day(self.snapshot, hotels, self.last_day).assign(hotel_country=country)
            for country, hotels in self._batches()
        )
        return series_per_hotel(pd.concat(parts), self.last_day)

    def demand(self, days: int) -> DailyByPair:
        """For that many days up to the last."""
        return {
            (country, user_country): figures[:, -days:]
            for country, batches in groupby(self._batches(), key=lambda batch: batch[0])
            for user_country, figures in daily_demand(self._sources(batches, days + MEMORY_DAYS))
        }

    def _sources(self, batches: Iterator[tuple[str, list[str]]], days: int) -> Sources:
        parts = (read_sources(self.snapshot, hotels, self.last_day, days) for _, hotels in batches)
        columns = zip(*(vars(part).values() for part in parts), strict=True)
        return Sources(*map(np.concatenate, columns))

    def _batches(self) -> Iterator[tuple[str, list[str]]]:
        done = 0
        for country, hotels in self.countries.groupby(self.countries):
            for start in range(0, len(hotels), BATCH_HOTELS):
                self.progress("Reading hotels' demand", done + start, len(self.countries))
                yield str(country), list(hotels.index[start : start + BATCH_HOTELS])
            done += len(hotels)
