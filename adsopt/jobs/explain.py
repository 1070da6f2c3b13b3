"""Why one hotel's bids are what they are, and what other limits would make of them."""

from dataclasses import dataclass, replace
from datetime import date
from functools import partial

import numpy as np
import pandas as pd

from adsopt.bidding.results import named_faults
from adsopt.domain.calendar import Calendar
from adsopt.domain.names import CAMPAIGN, SUBCAMPAIGN, Strategy
from adsopt.errors import AdsoptError
from adsopt.pipeline.explaining import read_published, study_batch
from adsopt.pipeline.request import Progress, Request, no_progress
from adsopt.pipeline.survey import Batch, Survey
from adsopt.report.explanation import Explanation
from adsopt.store.db.database import Database

DRAWINGS = ["curve", "observed", "options"]


@dataclass(frozen=True)
class Question:
    as_of: date
    hotel: str
    focus: dict[str, str]  # any of metasearch, user_country and device
    what_if: dict[str, float]  # min_roi or daily_budget, for every campaign of the hotel


@dataclass(frozen=True)
class HotelExplanation:
    question: Question
    calendar: Calendar
    configured: Strategy
    campaigns: pd.DataFrame  # as from Study.campaigns, and compared with what was published
    bids: pd.DataFrame  # as from Study.bids, with published_bid and, if asked, what_if_bid
    what_if: pd.DataFrame | None  # the same campaigns under the other limits
    faults: list[str]

    def caveats(self) -> list[str]:
        """Wherever these are not simply the bids that were published."""
        unpublished = f"No bids are published for {self.calendar.as_of} yet."
        notes = self.campaigns.caveat.where(self.campaigns.is_published, unpublished)
        sites = self.campaigns.metasearch.groupby(notes).agg(", ".join)
        caveats = [f"On {names}: {note}" for note, names in sites.items() if note]
        if self.configured != "pooled":
            caveats.append(
                f"suggest-bids is set to the {self.configured} strategy. This explains what the "
                "pooled strategy would bid."
            )
        return caveats

    def rows(self) -> pd.DataFrame:
        return self.bids.drop(columns=[*DRAWINGS, "is_studied"], errors="ignore")


def explain(
    database: Database, question: Question, progress: Progress = no_progress
) -> HotelExplanation:
    """Writes nothing."""
    return database.retried(partial(_explain, database, question, progress))


def _explain(database: Database, question: Question, progress: Progress) -> HotelExplanation:
    request = Request(question.as_of, (question.hotel,), dry_run=True)
    with database.reading() as snapshot:
        survey = Survey(snapshot, database.settings, request, progress, pools=True)
        ((study, other),) = survey.map(partial(_studies, question.what_if), "Planning the hotel")
        published = read_published(snapshot, survey.hotels, question.as_of)
    campaigns = study.campaigns(study.results.plans).merge(published.compared(study.results))
    campaigns, bids = _in_focus(
        campaigns, published.beside(study.bids(study.results.bids)), question
    )
    what_if = None
    if other:
        what_if = campaigns[CAMPAIGN].merge(
            other.campaigns(other.results.plans).query("is_studied")
        )
        others = other.results.bids.rename(columns={"suggested_bid": "what_if_bid"})
        bids = bids.merge(others[[*SUBCAMPAIGN, "what_if_bid"]])
    faults = named_faults(study.results.faults.merge(campaigns[CAMPAIGN]))
    strategy = database.settings.bidding.strategy
    return HotelExplanation(question, survey.calendar, strategy, campaigns, bids, what_if, faults)


def _studies(what_if: dict[str, float], batch: Batch) -> tuple[Explanation, Explanation | None]:
    if not what_if:
        return study_batch(batch), None
    campaigns = batch.portfolio.campaigns
    limits = {name: np.full(len(campaigns), limit) for name, limit in what_if.items()}
    supposed = replace(batch.portfolio, campaigns=replace(campaigns, **limits))
    return study_batch(batch), study_batch(replace(batch, portfolio=supposed))


def _in_focus(
    campaigns: pd.DataFrame, bids: pd.DataFrame, question: Question
) -> tuple[pd.DataFrame, pd.DataFrame]:
    for column, wanted in question.focus.items():
        there = (campaigns if column == "metasearch" else bids)[column]
        if wanted not in set(there):
            choices = f"Choose from: {', '.join(sorted(set(there)))}" if len(there) else ""
            raise AdsoptError(
                f"Hotel {question.hotel} has no bid for {wanted} on {question.as_of}. "
                f"{choices or 'Open a country in metasearches_countries'}."
            )
        bids = bids[bids[column] == wanted]
        kept = [wanted] if column == "metasearch" else bids.metasearch
        campaigns = campaigns[campaigns.metasearch.isin(kept)]
    return campaigns, bids
