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
    """For one hotel, nothing in here is of another: the page can leak only what it is given."""

    calendar: Calendar
    is_for_one_hotel: bool
    campaigns: pd.DataFrame
    bids: pd.DataFrame
    record: pd.DataFrame  # as from track_record
    openings: pd.DataFrame
    demand: Demand | str  # or why there is none
    faults: list[str]


def night_to_show(study: Explanation, published: Published) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Campaigns, busiest first, and their bids. The published ones are those that will be set."""
    plans, bids = published.over(study.results)
    tallies = moves(bids).groupby(CAMPAIGN).sum()
    campaigns = study.campaigns(plans).merge(published.compared(study.results))
    verdicts = study.results.plans[[*CAMPAIGN, "status", "reason"]]
    campaigns = campaigns.merge(verdicts, on=CAMPAIGN, suffixes=("", "_now"))
    campaigns = campaigns.join(tallies, on=CAMPAIGN).fillna(dict.fromkeys(tallies, 0))
    campaigns = campaigns.sort_values("total_clicks", ascending=False, kind="stable")
    campaigns = campaigns.assign(
        place=np.arange(len(campaigns)),
        hotel=campaigns.hotel_name.mask(campaigns.hotel_name == "", "Hotel " + campaigns.hotel_id),
    )
    bids = study.bids(bids).merge(campaigns[[*CAMPAIGN, "place"]])
    return campaigns, bids.sort_values("expected_cost", ascending=False, kind="stable")


def for_a_client(openings: pd.DataFrame) -> pd.DataFrame:
    """Only the hotel's own forecasts: the evidence, trend and ranking score are of other hotels."""
    own = [*COUNTRY, "priority", "method", "expected_clicks", "expected_cost", "expected_revenue"]
    surplus = openings[["score", "score_low", "score_high"]][openings.method == "forecast"]
    return openings[own].join(surplus)
