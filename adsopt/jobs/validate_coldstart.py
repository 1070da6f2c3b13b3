"""Measure both cold-start methods on the user's own data. It writes nothing."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from adsopt.domain.portfolio import Portfolio
from adsopt.errors import AdsoptError
from adsopt.growth.curves import combined_prospects
from adsopt.growth.validation import FEWEST_DAYS, errors, observed, pooled_predictions
from adsopt.jobs.reading import FirstLook
from adsopt.jobs.request import Progress, Request, covered_hotels, no_progress
from adsopt.jobs.survey import SAMPLE_HOTELS
from adsopt.jobs.theses import combined_curves
from adsopt.models.funnel.market import fixed_sample, learn_market
from adsopt.store.campaigns import active_hotels
from adsopt.store.database import Database
from adsopt.store.snapshot import Snapshot

TESTED_HOTELS = 24
HELD_OUT_SHARE = 0.25  # of the hotels, at most, are kept from the market at a time


@dataclass(frozen=True)
class Validation:
    hotels: int
    errors: pd.DataFrame  # a row a method


def validate_coldstart(
    database: Database, request: Request, progress: Progress = no_progress
) -> Validation:
    """A hotel is predicted from a market that was learned without it, so nothing hidden leaks."""
    settings = database.settings

    def measure() -> Validation:
        with database.reading() as snapshot, threadpool_limits(1):
            covered = covered_hotels(snapshot, request, settings)
            teachers = fixed_sample(active_hotels(snapshot), SAMPLE_HOTELS)
            hotels = sorted({*teachers, *(covered if request.hotels else [])})
            progress("Reading the market", 0, len(hotels))
            look = FirstLook.at(snapshot, hotels, settings.data.calendar(request.as_of))
            everyone = look.portfolio(look.loads())
            everyone = everyone.select(everyone.campaigns.fault == "")
            able = set(observed(everyone).hotel_id) & set(covered)
            tested = fixed_sample(able, len(able) if request.hotels else TESTED_HOTELS)
            if not tested:
                raise AdsoptError(
                    f"There is nothing to hide: no open sub-campaign ran for {FEWEST_DAYS} of the "
                    "last 28 days at a known bid. Load more days, or the bids."
                )
            parts, size = [], max(1, int(HELD_OUT_SHARE * len(hotels)))
            for start in range(0, len(tested), size):
                progress("Hiding countries", start, len(tested))
                parts += _predictions(snapshot, everyone, tested[start:][:size])
        return Validation(len(tested), errors(pd.concat(parts, ignore_index=True)))

    return database.retried(measure)


def _predictions(snapshot: Snapshot, everyone: Portfolio, hotels: list[str]) -> list[pd.DataFrame]:
    tested = everyone.of_hotels(hotels)
    judged = observed(tested)
    others = everyone.select(~np.isin(everyone.campaigns.hotel_id, hotels))
    pooled = pooled_predictions(tested, learn_market(others), judged)
    bids = judged.bid.reindex(range(len(tested.subs))).to_numpy(float)[:, None]
    curves = combined_curves(snapshot, tested, judged, bids[judged.index])
    found = {sub: curve for sub, curve in zip(judged.index, curves, strict=True) if curve}
    prospects = combined_prospects(tested, bids, found).take(judged.index.to_numpy())
    figures = {n: getattr(prospects, n)[:, 0] for n in ("clicks", "clicks_low", "clicks_high")}
    return [pooled.assign(method="pooled"), judged.assign(method="combine", **figures)]
