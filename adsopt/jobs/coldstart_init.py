"""Give sub-campaigns that have never run a curve of clicks and cost, and a bid to start from."""

from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
import pandas as pd

from adsopt.bidding.starting import ColdStartForecast, bid_grid, is_cold
from adsopt.domain.columns import Flags, is_among
from adsopt.domain.names import CAMPAIGN, SUBCAMPAIGN, ColdStartMethod
from adsopt.domain.portfolio import Portfolio
from adsopt.growth.closed import closed_among, with_countries
from adsopt.growth.curves import FIGURES, combined_prospects, curve_rows
from adsopt.models.funnel.model import FunnelModel
from adsopt.models.funnel.scales import Scales
from adsopt.pipeline.request import Progress, Request, no_progress
from adsopt.pipeline.run import run_job, vet
from adsopt.pipeline.side_steps import Findings, SideResult, find_in_batch, gaps
from adsopt.pipeline.survey import Batch, Survey
from adsopt.settings import Settings
from adsopt.store.db.database import Database
from adsopt.store.db.snapshot import Snapshot
from adsopt.store.inputs.subcampaigns import read_bid_limits
from adsopt.store.outputs.results import replace_rows
from adsopt.store.outputs.side_steps import latest_published

TABLE = "coldstart_priors"
COLUMNS = [*SUBCAMPAIGN, "bid", *FIGURES, "is_starting_bid", "method", "length_scale", "variance"]

NO_DONOR = (
    "No curve on a device where no other country had impressions at a known bid. "
    "The pooled method needs none."
)
IMPOSSIBLE_LIMITS = (
    "no cold-start curve: its limits are negative, or the least is above the most. "
    "Correct bid_limits."
)


@dataclass(frozen=True)
class ColdStart(SideResult):
    method: ColdStartMethod
    country: str  # empty for the open sub-campaigns that have never run
    curves: pd.DataFrame  # as in coldstart_priors, and each hotel's currency

    @classmethod
    def of(
        cls, survey: Survey, method: ColdStartMethod, found: Findings, why: str, country: str = ""
    ) -> Self:
        rows = found.rows.reindex(columns=[*COLUMNS, "currency"]).assign(method=method)
        rows = rows.astype({"is_starting_bid": bool})
        rows = rows.sort_values([*SUBCAMPAIGN, "bid"], ignore_index=True)
        return cls._of(survey, found, why, method=method, country=country, curves=rows)

    def write(self, snapshot: Snapshot) -> None:
        if not self.country:
            replace_rows(snapshot, TABLE, self.as_of, self.curves, hotel_id=self.only_hotels)
            return
        # Where the country is open, its rows are the night's, and they stay.
        for metasearch, rows in self.curves.groupby("metasearch"):
            only = {"metasearch": [str(metasearch)], "user_country": [self.country]}
            hotels = sorted(set(rows.hotel_id))
            replace_rows(snapshot, TABLE, self.as_of, rows, hotel_id=hotels, **only)

    def rows(self) -> pd.DataFrame:
        return self.curves.assign(as_of=self.as_of.isoformat())[["as_of", *COLUMNS]]

    def counts(self) -> dict[str, int]:
        return {
            "curves": int(self.curves.is_starting_bid.sum()),
            "campaigns": len(self.curves[CAMPAIGN].drop_duplicates()),
            "campaigns_without": len(self.gaps),
        }


def coldstart_init(
    database: Database,
    request: Request,
    method: ColdStartMethod | None = None,
    country: str = "",
    progress: Progress = no_progress,
) -> ColdStart:
    settings = database.settings
    method = method or settings.coldstart.method
    why = vet(database, request, partial(why_unpublished, method=method))

    def decide(snapshot: Snapshot) -> ColdStart:
        survey = Survey(snapshot, settings, request, progress, pools=method == "pooled")
        found = survey.map(partial(start_batch, method, country), "Drawing curves")
        return ColdStart.of(survey, method, Findings.joined(found), why, country)

    return run_job(database, "coldstart-init", request, decide, publish=not why)


def why_unpublished(
    snapshot: Snapshot, request: Request, settings: Settings, method: ColdStartMethod
) -> str:
    latest = latest_published(snapshot, "coldstart-init", TABLE)
    return request.why_unpublished(method, settings.coldstart.method, latest)


def start_batch(method: ColdStartMethod, country: str, batch: Batch) -> Findings:
    def find(portfolio: Portfolio) -> Findings:
        portfolio, is_new = _newcomers(batch.snapshot, portfolio, country)
        subs, keys = portfolio.subs, portfolio.keys()
        is_impossible = is_new & ~((subs.min_bid >= 0) & (subs.min_bid <= subs.max_bid))
        faults = [
            f"{portfolio.campaigns.name(subs.campaign[sub])}: {subs.user_country[sub]} "
            f"{subs.device[sub]} gets {IMPOSSIBLE_LIMITS}"
            for sub in np.flatnonzero(is_impossible)
        ]
        is_new &= ~is_impossible
        if not is_new.any():
            return Findings(faults=faults)
        rows = (_pooled if method == "pooled" else _combined)(batch, portfolio, is_new)
        is_left = portfolio.total(is_new & ~is_among(keys, rows, SUBCAMPAIGN)) > 0
        return Findings(rows, gaps(portfolio, is_left, NO_DONOR), faults)

    has_cold = batch.portfolio.total(is_cold(batch.portfolio)) > 0
    return find_in_batch(batch.portfolio, find, needs_own_data=bool(country) | has_cold)


def _newcomers(snapshot: Snapshot, portfolio: Portfolio, country: str) -> tuple[Portfolio, Flags]:
    """The hotels that need curves, and which of their sub-campaigns do."""
    if not country:
        hotels = portfolio.campaigns.hotel_id[portfolio.total(is_cold(portfolio)) > 0]
        portfolio = portfolio.of_hotels(list(hotels))
        return portfolio, is_cold(portfolio)
    everywhere = portfolio.campaigns.frame()[CAMPAIGN].assign(user_country=country)
    limits = read_bid_limits(snapshot, set(everywhere.hotel_id))
    return with_countries(portfolio, closed_among(portfolio, everywhere), limits)


def _pooled(batch: Batch, portfolio: Portfolio, is_new: Flags) -> pd.DataFrame:
    model = FunnelModel(portfolio, batch.market.prior)
    return curve_rows(portfolio, ColdStartForecast.pooled(model), is_new)


def _combined(batch: Batch, portfolio: Portfolio, is_new: Flags) -> pd.DataFrame:
    from adsopt.pipeline.theses import combined_curves  # GPy takes long to import

    bids = bid_grid(portfolio, Scales.of(portfolio, {}).usual_bid)
    found = combined_curves(batch.snapshot, portfolio, portfolio.keys()[is_new], bids[is_new])
    new = np.flatnonzero(is_new).tolist()
    curves = {sub: curve for sub, curve in zip(new, found, strict=True) if curve}
    rows = curve_rows(portfolio, combined_prospects(portfolio, bids, curves), is_new)
    return rows.assign(
        length_scale=[curves[sub].length_scale for sub in rows.index],
        variance=[curves[sub].variance for sub in rows.index],
    )
