"""Gather what the report shows, for the portfolio or for one hotel."""

from dataclasses import replace
from functools import partial

import pandas as pd

from adsopt.bidding.results import named_faults
from adsopt.jobs.monitor_trends import find_trends
from adsopt.pipeline.explaining import read_published, study_batch
from adsopt.pipeline.request import Progress, Request, no_progress
from adsopt.pipeline.survey import Batch, Survey
from adsopt.report.contents import Contents, for_a_client, night_to_show
from adsopt.report.demand import Demand
from adsopt.report.explanation import Explanation
from adsopt.report.track_record import RECORD_DAYS, track_record
from adsopt.settings import Settings
from adsopt.store.db.database import Database
from adsopt.store.db.snapshot import Snapshot
from adsopt.store.inputs.campaigns import active_hotels, read_hotels
from adsopt.store.inputs.demand import is_country
from adsopt.store.outputs.published import read_openings, read_outcomes, read_results, read_uptake
from adsopt.store.outputs.results import latest_date


def gather_report(
    database: Database, request: Request, progress: Progress = no_progress
) -> Contents:
    """Writes nothing. The request names one hotel, or none."""
    gather = partial(_gather, database.settings, request, progress)
    return request.crew.read(database, gather)


def _gather(
    settings: Settings, request: Request, progress: Progress, snapshot: Snapshot
) -> Contents:
    # Naming every hotel lets the survey reuse the market that the night has learned.
    named = replace(request, hotels=request.hotels or tuple(active_hotels(snapshot)))
    survey = Survey(snapshot, settings, named, progress, pools=True)
    studies, records = zip(*survey.map(_study_with_record, "Studying hotels"), strict=True)
    published = read_published(snapshot, survey.hotels, request.as_of)
    openings = read_openings(snapshot, survey.hotels, request.as_of)
    study = Explanation.joined(studies)
    campaigns, bids = night_to_show(study, published)
    return Contents(
        calendar=survey.calendar,
        is_for_one_hotel=bool(request.hotels),
        campaigns=campaigns,
        bids=bids,
        record=pd.concat(records),
        openings=for_a_client(openings) if request.hotels else openings,
        demand=_demand(survey, request),
        faults=named_faults(study.results.faults),
    )


def _study_with_record(batch: Batch) -> tuple[Explanation, pd.DataFrame]:
    snapshot, portfolio, calendar = batch.snapshot, batch.portfolio, batch.portfolio.calendar
    hotels, last = set(portfolio.campaigns.hotel_id), calendar.last_day
    first = calendar.day(min(RECORD_DAYS, calendar.window_days) - 1)
    plans = read_results(snapshot, "campaign_plans", hotels, first, last)
    uptake = read_uptake(snapshot, portfolio.campaigns, first, last)
    outcomes = read_outcomes(snapshot, set(plans.hotel_id), first, last)
    return study_batch(batch), track_record(portfolio, plans, uptake, outcomes)


def _demand(survey: Survey, request: Request) -> Demand | str:
    """Or why there is none. A hotel's is from its own rows: its country's would expose others."""
    snapshot = survey.snapshot
    if not is_country(read_hotels(snapshot, survey.hotels).hotel_country).any():
        return "Trends need the hotel's country, which is not on record."
    # A portfolio's take long to read, so they are left out where nobody monitors them.
    if not (request.hotels or latest_date(snapshot, "trend_runs")):
        return "Trends are not monitored yet. Run adsopt monitor-trends, and report again."
    trends = find_trends(snapshot, request, survey.settings, survey.progress)
    if not len(trends.series):
        return "There is too little history to show a trend."
    return Demand.of(trends.series, trends.detections)
