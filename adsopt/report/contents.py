"""What a report shows: the published night, beside what the pooled strategy gives now."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from adsopt.bidding.results import BidResults
from adsopt.domain.calendar import Calendar
from adsopt.domain.columns import is_among
from adsopt.domain.money import counted
from adsopt.domain.names import CAMPAIGN, COUNTRY, SUBCAMPAIGN
from adsopt.report.explanation import Explanation
from adsopt.report.overview import moves
from adsopt.trends.series import PAIR, Series


@dataclass(frozen=True)
class Published:
    plans: pd.DataFrame  # the date's rows of campaign_plans
    bids: pd.DataFrame  # and of bid_suggestions

    def beside(self, bids: pd.DataFrame) -> pd.DataFrame:
        """Add published_bid."""
        stored = self.bids[SUBCAMPAIGN].assign(published_bid=self.bids.suggested_bid)
        return bids.merge(stored, "left", SUBCAMPAIGN)

    def compared(self, results: BidResults) -> pd.DataFrame:
        """By campaign: `is_published`, the number of bids that `differs`, and a `caveat`."""
        both = results.bids.merge(self.bids, "outer", SUBCAMPAIGN, suffixes=("", "_then"))
        now, then = both.suggested_bid.fillna(-1), both.suggested_bid_then.fillna(-1)
        differing = both[CAMPAIGN].assign(differs=now != then).groupby(CAMPAIGN).sum()
        found = results.plans[CAMPAIGN].merge(self.plans[[*CAMPAIGN, "strategy"]], "left", CAMPAIGN)
        is_published = found.strategy.notna()
        differs = found.join(differing, on=CAMPAIGN).differs.where(is_published).fillna(0)
        caveats = list(map(_caveat, found.strategy.fillna("pooled"), differs))
        return found[CAMPAIGN].assign(is_published=is_published, differs=differs, caveat=caveats)

    def over(self, results: BidResults) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The fresh plans and bids, replaced by the published ones wherever a campaign has any."""

        def overlaid(fresh: pd.DataFrame, stored: pd.DataFrame) -> pd.DataFrame:
            unpublished = fresh[~is_among(fresh, self.plans, CAMPAIGN)]
            published = stored[is_among(stored, results.plans, CAMPAIGN)]
            rows = pd.concat([unpublished, published])[fresh.columns]
            return rows.sort_values([name for name in SUBCAMPAIGN if name in rows])

        return overlaid(results.plans, self.plans), overlaid(results.bids, self.bids)


def _caveat(strategy: str, differs: float) -> str:
    if strategy != "pooled":
        return (
            f"The published bids come from the {strategy} strategy, but the curves, evidence and "
            f"limits here are the pooled strategy's. The two differ on {counted(differs, 'bid')}."
        )
    if differs:
        return (
            "The data, the settings or adsopt have changed since the bids were published: a run "
            f"now would change {counted(differs, 'bid')}."
        )
    return ""


CHARTS = 6


@dataclass(frozen=True)
class Demand:
    charts: pd.DataFrame  # by pair of countries: `daily` figures, oldest first, and its shifts
    shifts: pd.DataFrame  # as in country_trends, the newest first

    @classmethod
    def of(cls, series: Series, shifts: pd.DataFrame) -> Self:
        """Choose the largest series that shifted, and then the largest of the others."""
        pairs = pd.DataFrame({name: getattr(series, name) for name in PAIR})
        shifts = shifts.sort_values("detected_on", ascending=False, kind="stable")
        of_pair = {pair: rows.to_dict("records") for pair, rows in shifts.groupby(PAIR)}
        found = [of_pair.get(tuple(pair), []) for pair in pairs.to_numpy()]
        pairs = pairs.assign(
            daily=pd.Series(list(series.per_hotel), dtype=object),
            shifts=pd.Series(found, dtype=object),
            has_shifted=list(map(bool, found)),
            impressions=series.impressions.sum(axis=1),
        )
        ranked = pairs.sort_values(["has_shifted", "impressions"], ascending=False)
        return cls(ranked.head(CHARTS), shifts)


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
