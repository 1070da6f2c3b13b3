"""Find where demand has shifted, for each hotel country and user country."""

from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial

import pandas as pd

from adsopt.domain.names import Detector
from adsopt.errors import AdsoptError
from adsopt.jobs.reading_demand import DemandReader
from adsopt.jobs.request import Progress, Request, covered_hotels, no_progress
from adsopt.jobs.running import run_job, vet
from adsopt.settings import Settings, TrendSettings
from adsopt.store.campaigns import read_hotels
from adsopt.store.database import Database
from adsopt.store.demand import is_country
from adsopt.store.results import latest_date, replace_rows
from adsopt.store.snapshot import Snapshot
from adsopt.store.trends import keep_demand, kept_demand, replace_detections, stored_detections
from adsopt.trends.adwin import adwin
from adsopt.trends.calibrated import MEMORY_DAYS, calibrated
from adsopt.trends.cusum import cusum
from adsopt.trends.demand import DailyByPair, as_demand, continued
from adsopt.trends.series import PAIR, SPAN_DAYS, Series, detections, latest_directions

SERIES_DAYS = SPAN_DAYS + MEMORY_DAYS
UNSETTLED_DAYS = 7  # publishers still restate these, so they are never kept
KEPT_FOR_DAYS = 7  # then all is read again, which brings in any older correction

Findings = tuple[Series, pd.DataFrame, DailyByPair | None]  # see the fields of Trends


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

    why = vet(database, request, partial(why_unpublished, detector=detector))

    def decide(snapshot: Snapshot) -> Trends:
        return find_trends(snapshot, request, settings, progress, detector=detector, afresh=True)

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
    *,
    detector: Detector | None = None,
    afresh: bool = False,
) -> Trends:
    """Unless `afresh`, a recent run's settled days are not read or examined again."""
    detector = detector or settings.trends.detector
    countries, faults = _hotel_countries(snapshot, request, settings)
    last_day = settings.data.calendar(request.as_of).last_day
    reader = DemandReader(snapshot, countries, last_day, progress)
    if detector != "calibrated":
        series, found, to_keep = _by_thesis(reader, detector, settings.trends)
    elif afresh or request.hotels:
        series, found, to_keep = _from_the_beginning(reader, settings.trends)
    else:
        series, found, to_keep = _from_kept_days(reader, settings.trends)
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
    return countries, faults


def _by_thesis(reader: DemandReader, detector: Detector, settings: TrendSettings) -> Findings:
    """These remember without limit, so only a replay of all history gives what each night gave."""
    series = reader.series_per_hotel()
    detect = cusum if detector == "cusum" else adwin
    shifts = [list(detect(values, settings)) for values in series.per_hotel]
    return series, detections(series, shifts, reader.last_day), {}


def _from_the_beginning(reader: DemandReader, settings: TrendSettings) -> Findings:
    by_pair = reader.demand(SERIES_DAYS)
    series = as_demand(by_pair, SERIES_DAYS).series()
    shifts = calibrated(series, settings.false_alarms_a_year, SERIES_DAYS - SPAN_DAYS)
    settled = {pair: figures[:, :-UNSETTLED_DAYS] for pair, figures in by_pair.items()}
    return series, detections(series, shifts, reader.last_day), settled


def _from_kept_days(reader: DemandReader, settings: TrendSettings) -> Findings:
    kept_until, kept = kept_demand(reader.snapshot)
    new_days = (reader.last_day - kept_until).days
    if not UNSETTLED_DAYS <= new_days < UNSETTLED_DAYS + KEPT_FOR_DAYS:
        return _from_the_beginning(reader, settings)
    series = as_demand(continued(kept, reader.demand(new_days), new_days), SERIES_DAYS).series()
    shifts = calibrated(series, settings.false_alarms_a_year, SERIES_DAYS - new_days)
    stored = stored_detections(reader.snapshot, reader.last_day)
    settled = stored[stored.detected_on <= kept_until.isoformat()]
    found = pd.concat([settled, detections(series, shifts, reader.last_day)])
    return series, found.sort_values([*PAIR, "detected_on"], ignore_index=True), None
