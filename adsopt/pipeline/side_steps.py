"""What a step beside the bids finds in a batch, with each hotel's fault kept to itself."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any, Self

import numpy as np
import pandas as pd

from adsopt.domain.columns import Flags
from adsopt.domain.isolation import isolating_failures
from adsopt.domain.portfolio import Portfolio
from adsopt.pipeline.survey import Batch, Survey
from adsopt.quality.flaws import Flaw
from adsopt.quality.holds import find_holds

HELD = "Its newest data is in doubt, so its bids are held. adsopt suggest-bids says why."

Gap = tuple[str, str]  # a campaign, and why it has no rows


@dataclass(frozen=True)
class Findings:
    rows: pd.DataFrame = field(default_factory=pd.DataFrame)
    gaps: list[Gap] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        rows = [part.rows for part in parts if len(part.rows)]
        return cls(
            pd.concat(rows, ignore_index=True) if rows else pd.DataFrame(),
            sorted(gap for part in parts for gap in part.gaps),
            sorted(fault for part in parts for fault in part.faults),
        )


Step = Callable[[Batch], Findings]


@dataclass(frozen=True)
class SideResult:
    """A step's findings in all the batches, decided and not yet written."""

    as_of: date
    only_hotels: list[str]  # none means all
    gaps: list[Gap]
    faults: list[str]
    why_unpublished: str

    @classmethod
    def _of(cls, survey: Survey, found: Findings, why: str, **own_fields: Any) -> Self:
        as_of = survey.request.as_of
        return cls(as_of, survey.only_hotels, found.gaps, found.faults, why, **own_fields)


def gaps(portfolio: Portfolio, campaigns: Flags, why: str) -> list[Gap]:
    return [(portfolio.campaigns.name(row), why) for row in map(int, np.flatnonzero(campaigns))]


def find_in_batch(
    portfolio: Portfolio, find: Callable[[Portfolio], Findings], needs_own_data: Flags | bool
) -> Findings:
    """Apply `find` to the sound campaigns, and give each of its rows its currency.

    Those that have ended are left out, and the faulty ones are named. So are those whose bids
    are held, if the step would draw on their own data. Days merely missing mislead no forecast.
    """
    campaigns = portfolio.campaigns
    has_ended = campaigns.end_date < np.datetime64(portfolio.calendar.as_of)
    holds, is_faulty = find_holds(portfolio), campaigns.fault != ""
    is_doubted = (holds.reason != "") & ~np.isin(portfolio.flaws[:, 0], [Flaw.MISSED, Flaw.SILENT])
    is_held = is_doubted & needs_own_data & ~is_faulty & ~has_ended
    fault = np.where(is_held & holds.is_fault, holds.reason, campaigns.fault)
    left_out = Findings(
        gaps=gaps(portfolio, is_held, HELD),
        faults=[f"{campaigns.name(row)}: {why}" for row, why in enumerate(fault) if why],
    )
    sound = portfolio.select(~is_faulty & ~has_ended & ~is_held)
    found = Findings.joined([left_out, *isolating_failures(sound, find, _failed)])
    if found.rows.empty:
        return found
    currency = campaigns.currency[campaigns.rows_of(found.rows)]
    return replace(found, rows=found.rows.assign(currency=currency))


def _failed(campaign: Portfolio, why: str) -> Findings:
    return Findings(faults=[f"{campaign.campaigns.name(0)}: its forecast failed: {why}"])
