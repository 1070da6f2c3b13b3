"""All that a report shows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from adsopt.domain.calendar import Calendar
from adsopt.domain.names import CAMPAIGN, COUNTRY
from adsopt.report.demand import Demand
from adsopt.report.explanation import Explanation
from adsopt.report.overview import moves
from adsopt.report.published import Published


@dataclass(frozen=True)
class Contents:
    """In one hotel's report this holds nothing about other hotels, so the page cannot leak it."""

    calendar: Calendar
    is_for_one_hotel: bool
    campaigns: pd.DataFrame
    bids: pd.DataFrame
    record: pd.DataFrame  # as from track_record
    openings: pd.DataFrame
    demand: Demand | str  # or why there is none
    faults: list[str]


def night_to_show(night: Explanation, published: Published) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Campaigns, busiest first, and their bids: the published ones wherever there are any."""
    plans, bids = published.over(night.results)
    counts = moves(bids).groupby(CAMPAIGN).sum()
    campaigns = night.campaigns(plans).merge(published.compared(night.results))
    fresh = night.results.plans[[*CAMPAIGN, "status", "reason"]]
    campaigns = campaigns.merge(fresh, on=CAMPAIGN, suffixes=("", "_now"))
    campaigns = campaigns.join(counts, on=CAMPAIGN).fillna(dict.fromkeys(counts, 0))
    campaigns = campaigns.sort_values("total_clicks", ascending=False, kind="stable")
    campaigns = campaigns.assign(
        place=np.arange(len(campaigns)),
        hotel=campaigns.hotel_name.mask(campaigns.hotel_name == "", "Hotel " + campaigns.hotel_id),
    )
    bids = night.bids(bids).merge(campaigns[[*CAMPAIGN, "place"]])
    return campaigns, bids.sort_values("expected_cost", ascending=False, kind="stable")


def for_a_client(openings: pd.DataFrame) -> pd.DataFrame:
    """Only the hotel's own forecasts: evidence, trends and ranking scores reveal other hotels."""
    own = [*COUNTRY, "priority", "method", "expected_clicks", "expected_cost", "expected_revenue"]
    surplus = openings[["score", "score_low", "score_high"]][openings.method == "forecast"]
    return openings[own].join(surplus)
