"""Plan campaigns by one of the theses' strategies."""

import numpy as np

from adsopt.bidding.sheet import BidSheet, unadvised_sheet
from adsopt.domain.names import Strategy
from adsopt.domain.portfolio import Portfolio
from adsopt.settings import Settings
from adsopt.store.snapshot import Snapshot


def plan_by_theses(
    snapshot: Snapshot, settings: Settings, strategy: Strategy, portfolio: Portfolio
) -> BidSheet:
    reasons = np.full(len(portfolio.campaigns), f"{strategy} is not built yet.", object)
    return unadvised_sheet(portfolio, "skipped", reasons, is_fault=True)
