"""What a step beside the bids finds in a batch, with each hotel's fault kept to itself."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import pandas as pd

from adsopt.domain.columns import Flags
from adsopt.domain.portfolio import Portfolio
from adsopt.errors import AdsoptError

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Findings:
    rows: pd.DataFrame = field(default_factory=pd.DataFrame)
    gaps: list[tuple[str, str]] = field(default_factory=list)  # a campaign, and why it has no rows
    faults: list[str] = field(default_factory=list)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        rows = [part.rows for part in parts if len(part.rows)]
        return cls(
            pd.concat(rows, ignore_index=True) if rows else pd.DataFrame(),
            sorted(gap for part in parts for gap in part.gaps),
            sorted(fault for part in parts for fault in part.faults),
        )


def gaps(portfolio: Portfolio, campaigns: Flags, why: str) -> list[tuple[str, str]]:
    return [(portfolio.campaigns.name(row), why) for row in map(int, np.flatnonzero(campaigns))]


def find_in_batch(portfolio: Portfolio, find: Callable[[Portfolio], Findings]) -> Findings:
    """Leaves out the campaigns that have ended, and names those that are faulty."""
    campaigns = portfolio.campaigns
    has_ended = campaigns.end_date < np.datetime64(portfolio.calendar.as_of)
    faults = [f"{campaigns.name(row)}: {why}" for row, why in enumerate(campaigns.fault) if why]
    sound = portfolio.select((campaigns.fault == "") & ~has_ended)
    return Findings.joined([Findings(faults=faults), _isolating_failures(sound, find)])


def _isolating_failures(portfolio: Portfolio, find: Callable[[Portfolio], Findings]) -> Findings:
    hotels = sorted(set(portfolio.campaigns.hotel_id))
    try:
        return find(portfolio) if hotels else Findings()
    except AdsoptError:
        raise
    except Exception as error:
        log.debug("The forecast failed", exc_info=True)
        if len(hotels) == 1:
            advice = "Check its rows with adsopt check."
            return Findings(faults=[f"Hotel {hotels[0]}: its forecast failed: {error}. {advice}"])
        halves = hotels[: len(hotels) // 2], hotels[len(hotels) // 2 :]
        return Findings.joined([_isolating_failures(portfolio.of_hotels(h), find) for h in halves])
