"""What the theses' strategies learn from: single days, and curves stored for a cold start."""

from dataclasses import dataclass

from adsopt.domain.columns import Columns, Floats


@dataclass(frozen=True)
class DailySamples(Columns):
    """The window as [sub-campaign, age], with each day's rows merged (Alessandrelli §5.2.2)."""

    bid: Floats  # NaN on a day that cannot be used, whose other figures are 0
    eligible_impressions: Floats  # NaN where unreported
    impressions: Floats
    clicks: Floats
    cost: Floats


@dataclass(frozen=True)
class ColdStartCurve:
    """A day's clicks and cost at each of some rising bids, before the sub-campaign has run."""

    bids: Floats
    clicks: Floats
    clicks_sd: Floats
    cost: Floats
    length_scale: float  # of the clicks' kernel, in the bid's unit
    variance: float  # of the clicks' kernel
