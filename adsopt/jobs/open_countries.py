"""Suggest the closed countries that each campaign should open."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from functools import partial
from typing import Self

import numpy as np
import pandas as pd

from adsopt.domain.columns import Flags, is_among
from adsopt.domain.names import CAMPAIGN, COUNTRY, OpeningMethod
from adsopt.domain.portfolio import Portfolio
from adsopt.growth.closed import closed_among, with_countries
from adsopt.growth.forecast import evidence, forecast, reasons
from adsopt.growth.ranking import global_rankings
from adsopt.jobs.findings import Findings, find_in_batch, gaps
from adsopt.jobs.request import Progress, Request, no_progress
from adsopt.jobs.running import run_job, vet
from adsopt.jobs.survey import SAMPLE_HOTELS, Batch, Survey
from adsopt.models.funnel.beliefs import Beliefs
from adsopt.models.funnel.market import fixed_sample
from adsopt.settings import Settings
from adsopt.store.campaigns import active_hotels, read_hotels
from adsopt.store.database import Database
from adsopt.store.openings import traffic_by_country
from adsopt.store.results import replace_rows
from adsopt.store.side_steps import latest_published
from adsopt.store.snapshot import Snapshot
from adsopt.store.subcampaigns import read_bid_limits
from adsopt.store.trends import stored_directions
from adsopt.trends.series import PAIR

TABLE = "opportunity_suggestions"
COLUMNS = [
    *COUNTRY,
    *("priority", "score", "trend", "method", "score_low", "score_high"),
    *("expected_clicks", "expected_cost", "expected_revenue"),
    *("evidence_hotels", "evidence_clicks", "reason"),
]
SPARE_CANDIDATES = 15  # forecast for each campaign, beyond the number to suggest

NO_EVIDENCE: dict[OpeningMethod, str] = {
    "forecast": "No evidence: no hotel had impressions from a country that it could open.",
    "ranking": "No evidence: no hotel in its country had impressions from one that it could open.",
}
UNPRICED = "No evidence: nothing shows yet what a click costs in its currency and bid unit."
UNPROFITABLE = "No closed country is expected to keep its ROI floor."


@dataclass(frozen=True)
class Openings:
    as_of: date
    method: OpeningMethod
    only_hotels: list[str]  # none means all
    suggestions: pd.DataFrame  # as in opportunity_suggestions
    gaps: list[tuple[str, str]]
    faults: list[str]
    why_unpublished: str
    currencies: "pd.Series[str]"  # by hotel_id

    @classmethod
    def of(
        cls,
        survey: Survey,
        method: OpeningMethod,
        found: Findings,
        directions: "pd.Series[int]",
        why: str,
    ) -> Self:
        rows = found.rows.reindex(columns=["hotel_country", *COLUMNS])
        trend = directions.reindex(pd.MultiIndex.from_frame(rows[PAIR])).to_numpy(float)
        rows = rows.assign(trend=trend, method=method)[COLUMNS].round(6)
        rows = rows.astype(dict.fromkeys(["priority", "trend", "evidence_hotels"], "Int64"))
        rows = rows.sort_values([*CAMPAIGN, "priority"], ignore_index=True)
        only = survey.only_hotels
        as_of, currencies = survey.request.as_of, read_hotels(survey.snapshot, None).currency
        return cls(as_of, method, only, rows, found.gaps, found.faults, why, currencies)

    def write(self, snapshot: Snapshot) -> None:
        replace_rows(snapshot, TABLE, self.as_of, self.suggestions, hotel_id=self.only_hotels)

    def rows(self) -> pd.DataFrame:
        return self.suggestions.assign(as_of=self.as_of.isoformat())[["as_of", *COLUMNS]]

    def counts(self) -> dict[str, int]:
        return {
            "suggestions": len(self.suggestions),
            "campaigns": int((self.suggestions.priority == 1).sum()),
            "campaigns_without": len(self.gaps),
        }


def open_countries(
    database: Database,
    request: Request,
    method: OpeningMethod | None = None,
    progress: Progress = no_progress,
) -> Openings:
    settings = database.settings
    method = method or settings.openings.method
    why = vet(database, request, partial(why_unpublished, method=method))

    def decide(snapshot: Snapshot) -> Openings:
        survey = Survey(snapshot, settings, request, progress, pools=method == "forecast")
        found = Findings.joined(survey.map(opening_step(survey, method), "Weighing countries"))
        directions = stored_directions(snapshot, survey.calendar.last_day)
        return Openings.of(survey, method, found, directions, why)

    return run_job(database, "open-countries", request, decide, publish=not why)


def why_unpublished(
    snapshot: Snapshot, request: Request, settings: Settings, method: OpeningMethod
) -> str:
    latest = latest_published(snapshot, "open-countries", TABLE)
    return request.why_unpublished(method, settings.openings.method, latest)


def opening_step(survey: Survey, method: OpeningMethod) -> Callable[[Batch], Findings]:
    """Reads the evidence once. The forecast's is that of the hotels that teach the market."""
    snapshot, settings = survey.snapshot, survey.settings
    if method == "ranking":
        traffic = traffic_by_country(snapshot, None, survey.calendar)
        pairs = global_rankings(traffic, settings.continent_weights)
    else:
        teachers = fixed_sample(active_hotels(snapshot), SAMPLE_HOTELS)
        homes = sorted({"", *read_hotels(snapshot, survey.hotels).hotel_country})
        pairs = evidence(traffic_by_country(snapshot, teachers, survey.calendar), homes)
    allowed = pairs[~pairs.user_country.isin(settings.openings.excluded_countries)]
    return partial(_open_batch, method, allowed)


def _open_batch(method: OpeningMethod, pairs: pd.DataFrame, batch: Batch) -> Findings:
    def find(portfolio: Portfolio) -> Findings:
        campaigns = portfolio.campaigns.frame()[[*CAMPAIGN, "hotel_country"]]
        closed = closed_among(portfolio, campaigns.merge(pairs, on="hotel_country"))
        unknown = gaps(portfolio, ~_has_rows(portfolio, closed), NO_EVIDENCE[method])
        if closed.empty:
            return Findings(gaps=unknown)
        if method == "ranking":
            return Findings(_best(closed, "score", batch.settings.openings.per_campaign), unknown)
        return Findings.joined([Findings(gaps=unknown), _by_forecast(batch, portfolio, closed)])

    return find_in_batch(batch.portfolio, find, needs_own_data=method == "forecast")


def _by_forecast(batch: Batch, portfolio: Portfolio, closed: pd.DataFrame) -> Findings:
    wanted = batch.settings.openings.per_campaign
    candidates = _best(closed, "promise", wanted + SPARE_CANDIDATES)
    limits = read_bid_limits(batch.snapshot, set(portfolio.campaigns.hotel_id))
    extended, is_closed = with_countries(portfolio, candidates, limits)
    beliefs = Beliefs(extended, batch.market.prior)
    rows = forecast(beliefs, is_closed).merge(candidates, on=COUNTRY)
    best = _best(rows[rows.score > 0], "score", wanted)
    is_left = _has_rows(portfolio, closed) & ~_has_rows(portfolio, best)
    is_priced = _has_rows(portfolio, rows[~np.isnan(rows.score)])
    left = gaps(portfolio, is_left & is_priced, UNPROFITABLE)
    left += gaps(portfolio, is_left & ~is_priced, UNPRICED)
    return Findings(best.assign(reason=reasons(best)), left)


def _best(countries: pd.DataFrame, by: str, count: int) -> pd.DataFrame:
    """Each campaign's highest few, with their priority. Ties go by the alphabet."""
    ordered = countries.sort_values([by, "user_country"], ascending=[False, True])
    ranked = ordered.assign(priority=ordered.groupby(CAMPAIGN).cumcount() + 1)
    return ranked[ranked.priority <= count]


def _has_rows(portfolio: Portfolio, rows: pd.DataFrame) -> Flags:
    return is_among(portfolio.campaigns.frame(), rows, CAMPAIGN)
