"""Why one hotel's bids are what they are, and what other limits would make of them."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from adsopt.bidding.results import named_faults
from adsopt.domain.calendar import Calendar
from adsopt.domain.names import CAMPAIGN, SUBCAMPAIGN, Strategy
from adsopt.errors import AdsoptError, UsageError
from adsopt.files.countries import read_country
from adsopt.files.saving import plot_format, save
from adsopt.files.words import BadCellError
from adsopt.pipeline.batches import Batch, map_batches
from adsopt.pipeline.market import fit_market
from adsopt.pipeline.request import Request
from adsopt.pipeline.run import Run, run_job
from adsopt.pipeline.strategies import explain_batch, read_published
from adsopt.report.explanation import Explanation
from adsopt.store.db.database import Database

DRAWINGS = ["curve", "observed", "options"]


@dataclass(frozen=True)
class Question:
    focus: dict[str, str]  # any of metasearch, user_country and device
    what_if: dict[str, float]  # min_roi or daily_budget, for every campaign of the hotel

    @classmethod
    def of(
        cls,
        metasearch: str | None,
        country: str | None,
        device: str | None,
        what_if: dict[str, float],
    ) -> Self:
        """From names as a user types them."""
        try:
            code = country and read_country(country)
        except BadCellError as error:
            raise UsageError(f"--country {country!r} {error}.") from None
        named = metasearch and metasearch.strip().lower(), code, device and device.lower()
        return cls(
            {k: name for k, name in zip(SUBCAMPAIGN[1:], named, strict=True) if name}, what_if
        )


@dataclass(frozen=True)
class HotelExplanation:
    question: Question
    calendar: Calendar
    configured: Strategy
    campaigns: pd.DataFrame  # as from Explanation.campaigns, and compared with what was published
    bids: pd.DataFrame  # as from Explanation.bids, with published_bid and, if asked, what_if_bid
    what_if: pd.DataFrame | None  # the same campaigns under the other limits
    faults: list[str]

    def caveats(self) -> list[str]:
        """Notes on where these bids differ from the published ones."""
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
        return self.bids.drop(columns=[*DRAWINGS, "has_details"], errors="ignore")


def explain(
    database: Database, request: Request, question: Question, plot: Path | None = None
) -> HotelExplanation:
    """The request names one hotel."""
    file_format = plot_format(plot) if plot else ""
    explanation = run_job(database, request, partial(_explain, question))
    if plot:
        from adsopt.report.plot import draw_curves  # Matplotlib is slow to import

        save(plot, draw_curves(explanation.campaigns, explanation.bids, file_format))
    return explanation


def _explain(question: Question, run: Run) -> HotelExplanation:
    work = partial(_with_what_if, question.what_if)
    [(actual, supposed)] = map_batches(run, fit_market(run), work, "Planning the hotel")
    published, results = read_published(run), actual.results
    campaigns = actual.campaigns(results.plans).merge(published.compared(results))
    bids = published.beside(actual.bids(results.bids))
    campaigns, bids = _in_focus(run, campaigns, bids, question)
    what_if = None
    if supposed:
        plans = supposed.campaigns(supposed.results.plans)
        what_if = campaigns[CAMPAIGN].merge(plans.query("has_details"))
        others = supposed.results.bids.rename(columns={"suggested_bid": "what_if_bid"})
        bids = bids.merge(others[[*SUBCAMPAIGN, "what_if_bid"]])
    faults = named_faults(results.faults.merge(campaigns[CAMPAIGN]))
    strategy = run.settings.bidding.strategy
    return HotelExplanation(question, run.calendar, strategy, campaigns, bids, what_if, faults)


def _with_what_if(
    what_if: dict[str, float], batch: Batch
) -> tuple[Explanation, Explanation | None]:
    campaigns = batch.portfolio.campaigns
    limits = {name: np.full(len(campaigns), limit) for name, limit in what_if.items()}
    portfolio = replace(batch.portfolio, campaigns=replace(campaigns, **limits))
    supposed = explain_batch(replace(batch, portfolio=portfolio)) if what_if else None
    return explain_batch(batch), supposed


def _in_focus(
    run: Run, campaigns: pd.DataFrame, bids: pd.DataFrame, question: Question
) -> tuple[pd.DataFrame, pd.DataFrame]:
    for column, wanted in question.focus.items():
        there = (campaigns if column == "metasearch" else bids)[column]
        if wanted not in set(there):
            choices = f"Choose from: {', '.join(sorted(set(there)))}" if len(there) else ""
            raise AdsoptError(
                f"Hotel {run.hotels[0]} has no bid for {wanted} on {run.request.as_of}. "
                f"{choices or 'Open a country in metasearches_countries'}."
            )
        bids = bids[bids[column] == wanted]
        kept = [wanted] if column == "metasearch" else bids.metasearch
        campaigns = campaigns[campaigns.metasearch.isin(kept)]
    return campaigns, bids
