"""Measure both cold-start methods on the user's own data. It writes nothing."""

from dataclasses import dataclass, replace
from operator import attrgetter

import numpy as np
import pandas as pd

from adsopt.domain.joining import joined
from adsopt.domain.portfolio import Portfolio
from adsopt.errors import AdsoptError
from adsopt.growth.curves import combined_forecast
from adsopt.growth.validation import FEWEST_DAYS, errors, observed, pooled_predictions
from adsopt.models.funnel.market import fixed_sample, learn_market
from adsopt.pipeline.batches import map_batches
from adsopt.pipeline.market import fit_market, sample_hotels
from adsopt.pipeline.request import Request
from adsopt.pipeline.run import Run, run_job
from adsopt.pipeline.theses import combined_curves
from adsopt.store.db.database import Database
from adsopt.store.db.snapshot import Snapshot

TESTED_HOTELS = 24
HELD_OUT_SHARE = 0.25  # at most this share of the market's hotels is left out of one fit
NOTHING_TO_HIDE = (
    f"There is nothing to hide: no open sub-campaign ran for {FEWEST_DAYS} of the last 28 days at "
    "a known bid. Load more days, or the bids."
)


@dataclass(frozen=True)
class Validation:
    hotels: int
    errors: pd.DataFrame  # a row a method


def validate_coldstart(database: Database, request: Request) -> Validation:
    return run_job(database, request, _validate)


def _validate(run: Run) -> Validation:
    """Each hotel is predicted from a market fitted without it, so that no hidden data leaks."""
    fit, sampled = fit_market(run, learn_prior=False), sample_hotels(run)

    def read(hotels: list[str]) -> Portfolio:
        parts = map_batches(replace(run, hotels=hotels), fit, attrgetter("portfolio"), "Reading")
        found = joined(parts)
        return found.select(found.campaigns.fault == "")

    market = read(sampled)
    candidates = read(run.hotels) if run.request.hotels else market
    testable = set(observed(candidates).hotel_id)
    if not testable:
        raise AdsoptError(NOTHING_TO_HIDE)
    tested = fixed_sample(testable, len(testable) if run.request.hotels else TESTED_HOTELS)
    parts, size = [], max(1, int(HELD_OUT_SHARE * len(sampled)))
    for start in range(0, len(tested), size):
        run.request.progress("Hiding countries", start, len(tested))
        parts += _predictions(run.snapshot, market, candidates.of_hotels(tested[start:][:size]))
    return Validation(len(tested), errors(pd.concat(parts, ignore_index=True)))


def _predictions(snapshot: Snapshot, market: Portfolio, tested: Portfolio) -> list[pd.DataFrame]:
    judged = observed(tested)
    others = market.select(~np.isin(market.campaigns.hotel_id, tested.campaigns.hotel_id))
    pooled = pooled_predictions(tested, learn_market(others), judged)
    bids = judged.bid.reindex(range(len(tested.subs))).to_numpy(float)[:, None]
    curves = combined_curves(snapshot, tested, judged, bids[judged.index])
    found = {sub: curve for sub, curve in zip(judged.index, curves, strict=True) if curve}
    prospects = combined_forecast(tested, bids, found).take(judged.index.to_numpy())
    figures = {n: getattr(prospects, n)[:, 0] for n in ("clicks", "clicks_low", "clicks_high")}
    return [pooled.assign(method="pooled"), judged.assign(method="combine", **figures)]
