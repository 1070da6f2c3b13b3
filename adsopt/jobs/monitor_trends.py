"""Find where demand has shifted, for each hotel country and user country."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import groupby

import numpy as np
import pandas as pd

from adsopt.domain.names import Detector
from adsopt.jobs.request import Progress, Request, covered_hotels, no_progress
from adsopt.jobs.running import run_job
from adsopt.settings import Settings, TrendSettings
from adsopt.store.campaigns import read_hotels
from adsopt.store.database import Database
from adsopt.store.demand import impressions_by_day, is_country, read_sources
from adsopt.store.results import latest_date, replace_rows
from adsopt.store.snapshot import Snapshot
from adsopt.store.trends import keep_demand, kept_demand, replace_detections
from adsopt.trends import calibrated, demand
from adsopt.trends.adwin import adwin
from adsopt.trends.cusum import cusum
from adsopt.trends.demand import DailyByPair, Sources, as_demand, daily_demand, joined
from adsopt.trends.series import SPAN_DAYS, Series, Shift, detections, latest_directions
from adsopt.trends.theses import series_per_hotel

BATCH_HOTELS = 32  # each brings a row for every campaign, country and day
SERIES_DAYS = SPAN_DAYS + calibrated.MEMORY_DAYS
UNSETTLED_DAYS = 7  # publishers still restate these, so they are never kept
KEPT_FOR_DAYS = 7  # then all is read again, which brings in any older correction


@dataclass(frozen=True)
class Trends:
    as_of: date
    last_day: date
    detector: Detector
    series: Series  # the six months that end on the last day
    detections: pd.DataFrame  # the columns of country_trends, with dates as ISO text
    to_keep: DailyByPair | None  # settled days for later nights; None leaves those already kept
    faults: list[str]
    why_unpublished: str

    @property
    def dates(self) -> pd.DatetimeIndex:
        """Of the series' days."""
        return pd.date_range(end=self.last_day, periods=SPAN_DAYS)

    def directions(self) -> "pd.Series[int]":
        """What store.trends.stored_directions will give once this is written."""
        return latest_directions(self.detections)

    def write(self, snapshot: Snapshot) -> None:
        replace_detections(snapshot, self.last_day, self.detections)
        replace_rows(
            snapshot, "trend_runs", self.as_of, pd.DataFrame({"detector": [self.detector]})
        )
        if self.to_keep is not None:
            keep_demand(snapshot, self.last_day - timedelta(UNSETTLED_DAYS), self.to_keep)

    def counts(self) -> dict[str, int]:
        direction = self.detections.direction
        rises, falls = int((direction > 0).sum()), int((direction < 0).sum())
        return {"series": len(self.series), "rises": rises, "falls": falls}


def monitor_trends(
    database: Database,
    request: Request,
    detector: Detector | None = None,
    progress: Progress = no_progress,
) -> Trends:
    settings = database.settings

    def check() -> str:
        with database.reading() as snapshot:
            covered_hotels(snapshot, request, settings)
            return why_unpublished(snapshot, request, settings, detector)

    def decide(snapshot: Snapshot) -> Trends:
        return find_trends(snapshot, request, settings, progress, detector=detector, afresh=True)

    publish = not database.retried(check)
    return run_job(database, "monitor-trends", request.as_of, decide, publish=publish)


def why_unpublished(
    snapshot: Snapshot, request: Request, settings: Settings, detector: Detector | None
) -> str:
    if request.hotels:
        return "trends are published for the whole portfolio, and --hotel shows only a part"
    configured, latest = settings.trends.detector, latest_date(snapshot, "trend_runs")
    return request.why_unpublished(detector or configured, configured, latest)


def find_trends(
    snapshot: Snapshot,
    request: Request,
    settings: Settings,
    progress: Progress = no_progress,
    *,
    detector: Detector | None = None,
    afresh: bool = False,
) -> Trends:
    """Unless `afresh`, only the days since those that a recent run kept are read."""
    detector = detector or settings.trends.detector
    last_day = settings.data.calendar(request.as_of).last_day
    countries, faults = _hotel_countries(snapshot, request, settings)
    reader = _Reader(snapshot, countries, last_day, progress)
    to_keep = None
    if detector != "calibrated":
        series = reader.series_per_hotel()
    elif not (afresh or request.hotels) and (continued := reader.continued_demand()):
        series = as_demand(continued, SERIES_DAYS).series()
    else:
        whole = reader.demand(SERIES_DAYS)
        series = as_demand(whole, SERIES_DAYS).series()
        to_keep = {pair: figures[:, :-UNSETTLED_DAYS] for pair, figures in whole.items()}
    found = detections(series, _shifts(series, detector, settings.trends), last_day)
    recent = series.newest(SPAN_DAYS)
    return Trends(
        as_of=request.as_of,
        last_day=last_day,
        detector=detector,
        series=recent.take(recent.impressions.sum(axis=1) > 0),
        detections=found.assign(detector=detector),
        to_keep=to_keep,
        faults=faults,
        why_unpublished=why_unpublished(snapshot, request, settings, detector),
    )


def _hotel_countries(
    snapshot: Snapshot, request: Request, settings: Settings
) -> tuple["pd.Series[str]", list[str]]:
    """By hotel_id. Hotels that have left are in, or their leaving would rewrite the past."""
    covered = covered_hotels(snapshot, request, settings)
    countries = read_hotels(snapshot, covered if request.hotels else None).hotel_country
    countries = countries[is_country(countries)]
    faults = [
        f"Hotel {hotel} counts toward no trend: give it a two-letter country in the hotels table."
        for hotel in covered
        if hotel not in countries.index
    ]
    return countries, faults


def _shifts(series: Series, detector: Detector, settings: TrendSettings) -> list[list[Shift]]:
    if detector == "calibrated":
        return calibrated.calibrated(series, settings.false_alarms_a_year, SERIES_DAYS - SPAN_DAYS)
    detect = cusum if detector == "cusum" else adwin
    return [list(detect(values, settings)) for values in series.per_hotel]


@dataclass(frozen=True)
class _Reader:
    """Reads one hotel country at a time, in batches, which bounds the memory needed."""

    snapshot: Snapshot
    countries: "pd.Series[str]"
    last_day: date
    progress: Progress

    def series_per_hotel(self) -> Series:
        batches = list(self._batches()) or [("", [])]
        parts = (
            impressions_by_day(self.snapshot, hotels, self.last_day).assign(hotel_country=country)
            for country, hotels in batches
        )
        return series_per_hotel(pd.concat(parts), self.last_day)

    def demand(self, days: int) -> DailyByPair:
        read_days = days + demand.MEMORY_DAYS
        by_pair = {}
        for country, batches in groupby(self._batches(), key=lambda batch: batch[0]):
            parts = [
                vars(read_sources(self.snapshot, hotels, self.last_day, read_days)).values()
                for _, hotels in batches
            ]
            sources = Sources(*map(np.concatenate, zip(*parts, strict=True)))
            del parts
            for user_country, figures in daily_demand(sources):
                by_pair[country, user_country] = figures[:, -days:]
        return by_pair

    def continued_demand(self) -> DailyByPair:
        """Empty unless a recent run kept its figures."""
        kept_until, kept = kept_demand(self.snapshot)
        new_days = (self.last_day - kept_until).days if kept_until else 0
        if not UNSETTLED_DAYS <= new_days < UNSETTLED_DAYS + KEPT_FOR_DAYS:
            return {}
        return joined(kept, self.demand(new_days), (SERIES_DAYS - new_days, new_days))

    def _batches(self) -> Iterator[tuple[str, list[str]]]:
        done = 0
        for country, hotels in self.countries.groupby(self.countries):
            for start in range(0, len(hotels), BATCH_HOTELS):
                self.progress("Reading hotels' demand", done + start, len(self.countries))
                yield str(country), list(hotels.index[start : start + BATCH_HOTELS])
            done += len(hotels)
