"""What a night published, and how it differs from a fresh run of the pooled strategy."""

from dataclasses import dataclass

import pandas as pd

from adsopt.bidding.results import BidResults
from adsopt.domain.columns import is_among
from adsopt.domain.money import counted
from adsopt.domain.names import CAMPAIGN, SUBCAMPAIGN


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
