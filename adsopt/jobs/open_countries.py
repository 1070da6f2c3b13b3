"""Suggest the closed countries that each campaign should open."""

from dataclasses import dataclass
from functools import partial
from typing import Self

import pandas as pd

from adsopt.domain.columns import Flags, is_among
from adsopt.domain.names import CAMPAIGN, COUNTRY, OpeningMethod
from adsopt.domain.portfolio import Portfolio
from adsopt.growth.closed import closed_among, with_countries
from adsopt.growth.evidence import evidence_for
from adsopt.growth.forecast import forecast, reasons
from adsopt.models.funnel.model import FunnelModel
from adsopt.pipeline.request import Progress, Request, no_progress
from adsopt.pipeline.run import run_job, vet
from adsopt.pipeline.side_steps import Findings, SideResult, Step, find_in_batch, gaps
from adsopt.pipeline.survey import Batch, Survey
from adsopt.settings import OpeningSettings, Settings
from adsopt.store.db.database import Database
from adsopt.store.db.snapshot import Snapshot
from adsopt.store.inputs.openings import traffic_by_country
from adsopt.store.inputs.subcampaigns import read_bid_limits
from adsopt.store.outputs.results import replace_rows
from adsopt.store.outputs.side_steps import latest_published
from adsopt.store.outputs.trends import stored_directions
from adsopt.theses.ranking import global_rankings
from adsopt.trends.series import PAIR

TABLE = "opportunity_suggestions"
COLUMNS = [
    *COUNTRY,
    *("priority", "score", "trend", "method", "score_low", "score_high"),
    *("expected_clicks", "expected_cost", "expected_revenue"),
    *("evidence_hotels", "evidence_clicks", "reason"),
]
SPARE_CANDIDATES = 4  # forecast for each campaign, beyond the number to suggest

UNSEEN = "No evidence: no hotel had impressions from a country that it could open."
UNRANKED = "No evidence: no hotel in its country had impressions from one that it could open."
UNPRICED = "No evidence: nothing shows yet what a click costs in its currency and bid unit."
UNPROFITABLE = "No closed country is expected to keep its ROI floor."


@dataclass(frozen=True)
class Openings(SideResult):
    method: OpeningMethod
    suggestions: pd.DataFrame  # as in opportunity_suggestions, and each hotel's currency

    @classmethod
    def of(
        cls,
        survey: Survey,
        method: OpeningMethod,
        found: Findings,
        directions: "pd.Series[int]",
        why: str,
    ) -> Self:
        rows = found.rows.reindex(columns=["hotel_country", "currency", *COLUMNS])
        trend = directions.reindex(pd.MultiIndex.from_frame(rows[PAIR])).to_numpy(float)
        rows = rows.assign(trend=trend, method=method)[[*COLUMNS, "currency"]].round(6)
        rows = rows.astype(dict.fromkeys(["priority", "trend", "evidence_hotels"], "Int64"))
        rows = rows.sort_values([*CAMPAIGN, "priority"], ignore_index=True)
        return cls._of(survey, found, why, method=method, suggestions=rows)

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


def opening_step(survey: Survey, method: OpeningMethod) -> Step:
    """The forecast's evidence comes with the market. The ranking's is read here, once."""
    if method == "forecast":
        return _forecast_batch
    traffic = traffic_by_country(survey.snapshot, survey.calendar)
    return partial(_rank_batch, global_rankings(traffic, survey.settings.continent_weights))


def _rank_batch(rankings: pd.DataFrame, batch: Batch) -> Findings:
    def find(portfolio: Portfolio) -> Findings:
        closed = _closed(portfolio, rankings, batch.settings.openings)
        best = _best(closed, "score", batch.settings.openings.per_campaign)
        return Findings(best, gaps(portfolio, ~_has_rows(portfolio, closed), UNRANKED))

    return find_in_batch(batch.portfolio, find, needs_own_data=False)


def _forecast_batch(batch: Batch) -> Findings:
    evidence = evidence_for(set(batch.portfolio.campaigns.hotel_country), batch.market.evidence)

    def find(portfolio: Portfolio) -> Findings:
        closed = _closed(portfolio, evidence, batch.settings.openings)
        unseen = Findings(gaps=gaps(portfolio, ~_has_rows(portfolio, closed), UNSEEN))
        if closed.empty:
            return unseen
        return Findings.joined([unseen, _by_forecast(batch, portfolio, closed)])

    return find_in_batch(batch.portfolio, find, needs_own_data=True)


def _closed(portfolio: Portfolio, pairs: pd.DataFrame, settings: OpeningSettings) -> pd.DataFrame:
    """For each campaign, the rows of its hotel country's pairs that it could open."""
    campaigns = portfolio.campaigns.frame()[[*CAMPAIGN, "hotel_country"]]
    allowed = pairs[~pairs.user_country.isin(settings.excluded_countries)]
    return closed_among(portfolio, campaigns.merge(allowed, on="hotel_country"))


def _by_forecast(batch: Batch, portfolio: Portfolio, closed: pd.DataFrame) -> Findings:
    """Only the promising countries get a forecast, and those that the campaign has run before."""
    wanted = batch.settings.openings.per_campaign
    is_promising = closed.index.isin(_best(closed, "promise", wanted + SPARE_CANDIDATES).index)
    candidates = closed[is_promising | is_among(closed, portfolio.keys(), COUNTRY)]
    limits = read_bid_limits(batch.snapshot, set(portfolio.campaigns.hotel_id))
    extended, is_closed = with_countries(portfolio, candidates, limits)
    rows = forecast(FunnelModel(extended, batch.market.prior), is_closed).merge(
        candidates, on=COUNTRY
    )
    best = _best(rows[rows.score > 0], "score", wanted)
    is_left = _has_rows(portfolio, closed) & ~_has_rows(portfolio, best)
    is_priced = _has_rows(portfolio, rows.dropna(subset="score"))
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
