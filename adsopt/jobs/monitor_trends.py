"""Find where demand has shifted, for each hotel country and user country."""

from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from itertools import chain
from typing import TypeVar

import pandas as pd

from adsopt.domain.joining import stacked
from adsopt.domain.names import Detector
from adsopt.errors import AdsoptError
from adsopt.pipeline.crew import Crew
from adsopt.pipeline.request import Progress, Request, covered_hotels, no_progress
from adsopt.pipeline.run import run_job, vet
from adsopt.pipeline.workers import Task
from adsopt.settings import Settings, TrendSettings
from adsopt.store.db.database import Database
from adsopt.store.db.snapshot import Snapshot
from adsopt.store.inputs.campaigns import read_hotels
from adsopt.store.inputs.demand import impressions_by_day, is_country, read_sources
from adsopt.store.outputs.results import latest_date, replace_rows
from adsopt.store.outputs.trends import replace_detections
from adsopt.theses.adwin import adwin
from adsopt.theses.cusum import cusum
from adsopt.theses.trend_series import series_per_hotel
from adsopt.trends import calibrated, demand
from adsopt.trends.series import SPAN_DAYS, Series, Shift, detections, latest_directions

SERIES_DAYS = SPAN_DAYS + calibrated.MEMORY_DAYS
WATCHING = "Watching hotels' demand"

T = TypeVar("T")
Watched = tuple[Series, list[list[Shift]]]  # with each series' shifts


@dataclass(frozen=True)
class Destination:
    """A hotel country. Its trends need its own hotels' rows, and no others."""

    country: str
    hotels: tuple[str, ...]


@dataclass(frozen=True)
class Trends:
    as_of: date
    last_day: date
    detector: Detector
    series: Series  # the six months that end on the last day
    detections: pd.DataFrame  # the columns of country_trends, with dates as ISO text
    faults: list[str]
    why_unpublished: str = ""

    @property
    def dates(self) -> pd.DatetimeIndex:
        """Of the series' days."""
        return pd.date_range(end=self.last_day, periods=SPAN_DAYS)

    def directions(self) -> "pd.Series[int]":
        """What store.trends.stored_directions will give once this is written."""
        return latest_directions(self.detections)

    def write(self, snapshot: Snapshot) -> None:
        replace_detections(snapshot, self.last_day, self.detections)
        run = pd.DataFrame({"detector": [self.detector]})
        replace_rows(snapshot, "trend_runs", self.as_of, run)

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
    why = vet(database, request, partial(why_unpublished, detector=detector))

    def decide(snapshot: Snapshot) -> Trends:
        trends = find_trends(snapshot, request, settings, progress, detector)
        return replace(trends, why_unpublished=why)

    return run_job(database, "monitor-trends", request, decide, publish=not why)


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
    detector: Detector | None = None,
) -> Trends:
    detector = detector or settings.trends.detector
    last_day = settings.data.calendar(request.as_of).last_day
    destinations, faults = _destinations(snapshot, request, settings)
    each = partial(_for_each, destinations, snapshot, request.crew, progress)
    if detector == "calibrated":
        series, shifts = _joined(each(partial(_watch, last_day, settings.trends)))
    else:
        sums = pd.concat(each(partial(_read_history, last_day)))
        series, shifts = _replay(series_per_hotel(sums, last_day), detector, settings.trends)
    recent = series.newest(SPAN_DAYS)
    return Trends(
        as_of=request.as_of,
        last_day=last_day,
        detector=detector,
        series=recent.take(recent.impressions.sum(axis=1) > 0),
        detections=detections(series, shifts, last_day).assign(detector=detector),
        faults=faults,
    )


def _destinations(
    snapshot: Snapshot, request: Request, settings: Settings
) -> tuple[list[Destination], list[str]]:
    """Also names the hotels that have no country.

    Hotels that have left are in, or their leaving would rewrite the past.
    """
    covered = covered_hotels(snapshot, request, settings)
    countries = read_hotels(snapshot, covered if request.hotels else None).hotel_country
    countries = countries[is_country(countries)]
    if countries.empty:
        raise AdsoptError(
            "Trends need each hotel's two-letter country, and the hotels table has none for "
            f"{', '.join(covered[:3])}. Add them: adsopt import --template hotels shows how."
        )
    faults = [
        f"Hotel {hotel} counts toward no trend: give it a two-letter country in the hotels table."
        for hotel in covered
        if hotel not in countries.index
    ]
    groups = countries.groupby(countries)
    return [Destination(str(code), tuple(hotels.index)) for code, hotels in groups], faults


def _for_each(
    destinations: list[Destination],
    snapshot: Snapshot,
    crew: Crew,
    progress: Progress,
    task: Task[Destination, T],
) -> list[T]:
    """The largest are begun first, and the results are in the order of the countries."""
    crew.hire(sum(len(destination.hotels) for destination in destinations))
    queue = sorted(destinations, key=lambda destination: -len(destination.hotels))
    found = crew.map(task, snapshot, queue, partial(progress, WATCHING))
    results = dict(zip(queue, found, strict=True))
    return [results[destination] for destination in destinations]


def _watch(
    last_day: date, settings: TrendSettings, snapshot: Snapshot, destination: Destination
) -> Watched:
    """By the calibrated detector."""
    sources = read_sources(snapshot, destination.hotels, last_day, SERIES_DAYS + demand.MEMORY_DAYS)
    series = demand.demand_series(sources, destination.country, SERIES_DAYS)
    first_day = SERIES_DAYS - SPAN_DAYS
    return series, calibrated.calibrated(series, settings.false_alarms_a_year, first_day)


def _joined(parts: list[Watched]) -> Watched:
    series, shifts = zip(*parts, strict=True)
    return stacked(series), list(chain.from_iterable(shifts))


def _read_history(last_day: date, snapshot: Snapshot, destination: Destination) -> pd.DataFrame:
    sums = impressions_by_day(snapshot, destination.hotels, last_day)
    return sums.assign(hotel_country=destination.country)


def _replay(series: Series, detector: Detector, settings: TrendSettings) -> Watched:
    """These remember without limit, so only a replay of all history gives what each night gave."""
    detect = cusum if detector == "cusum" else adwin
    return series, [list(detect(values, settings)) for values in series.per_hotel]
