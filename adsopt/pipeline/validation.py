"""Measure both cold-start methods on the user's own data. It writes nothing."""

from dataclasses import dataclass, replace
from functools import partial
from operator import attrgetter

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from adsopt.domain.joining import joined
from adsopt.domain.portfolio import Portfolio
from adsopt.errors import AdsoptError
from adsopt.growth.curves import combined_prospects
from adsopt.growth.validation import FEWEST_DAYS, errors, observed, pooled_predictions
from adsopt.models.funnel.market import fixed_sample, learn_market
from adsopt.pipeline.request import Progress, Request, covered_hotels, no_progress
from adsopt.pipeline.survey import SAMPLE_HOTELS, Survey
from adsopt.pipeline.theses import combined_curves
from adsopt.settings import Settings
from adsopt.store.db.database import Database
from adsopt.store.db.snapshot import Snapshot
from adsopt.store.inputs.campaigns import active_hotels

TESTED_HOTELS = 24
HELD_OUT_SHARE = 0.25  # of the hotels, at most, are kept from the market at a time
NOTHING_TO_HIDE = (
    f"There is nothing to hide: no open sub-campaign ran for {FEWEST_DAYS} of the last 28 days at "
    "a known bid. Load more days, or the bids."
)


@dataclass(frozen=True)
class Validation:
    hotels: int
    errors: pd.DataFrame  # a row a method


def validate_coldstart(
    database: Database, request: Request, progress: Progress = no_progress
) -> Validation:
    measure = partial(_measure, database.settings, request, progress)
    return request.crew.read(database, measure)


def _measure(
    settings: Settings, request: Request, progress: Progress, snapshot: Snapshot
) -> Validation:
    """A hotel is predicted from a market that was learned without it, so nothing hidden leaks."""
    covered = covered_hotels(snapshot, request, settings)
    teachers = fixed_sample(active_hotels(snapshot), SAMPLE_HOTELS)

    def read(hotels: list[str]) -> Portfolio:
        asked = replace(request, hotels=tuple(hotels))
        survey = Survey(snapshot, settings, asked, progress, pools=False)
        found = joined(survey.map(attrgetter("portfolio"), "Reading hotels"))
        return found.select(found.campaigns.fault == "")

    market = read(teachers)
    candidates = read(covered) if request.hotels else market
    able = set(observed(candidates).hotel_id)
    if not able:
        raise AdsoptError(NOTHING_TO_HIDE)
    tested = fixed_sample(able, len(able) if request.hotels else TESTED_HOTELS)
    parts, size = [], max(1, int(HELD_OUT_SHARE * len(teachers)))
    with threadpool_limits(1):
        for start in range(0, len(tested), size):
            progress("Hiding countries", start, len(tested))
            parts += _predictions(snapshot, market, candidates.of_hotels(tested[start:][:size]))
    return Validation(len(tested), errors(pd.concat(parts, ignore_index=True)))


def _predictions(snapshot: Snapshot, market: Portfolio, tested: Portfolio) -> list[pd.DataFrame]:
    judged = observed(tested)
    others = market.select(~np.isin(market.campaigns.hotel_id, tested.campaigns.hotel_id))
    pooled = pooled_predictions(tested, learn_market(others), judged)
    bids = judged.bid.reindex(range(len(tested.subs))).to_numpy(float)[:, None]
    curves = combined_curves(snapshot, tested, judged, bids[judged.index])
    found = {sub: curve for sub, curve in zip(judged.index, curves, strict=True) if curve}
    prospects = combined_prospects(tested, bids, found).take(judged.index.to_numpy())
    figures = {n: getattr(prospects, n)[:, 0] for n in ("clicks", "clicks_low", "clicks_high")}
    return [pooled.assign(method="pooled"), judged.assign(method="combine", **figures)]
