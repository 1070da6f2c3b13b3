"""Every strategy takes its objective from goals.py, so that a new goal needs no other change."""

import pytest

from adsopt.bidding import goals
from tests.agency import portfolio


@pytest.mark.parametrize("strategy", ["pooled", "gcb-safe", "gcb", "adcomb"])
def test_an_objective_that_charges_for_cost_lowers_the_bids(strategy, sqlite_agency, monkeypatch):
    def mean_change():
        bids = sqlite_agency.suggest("--strategy", strategy, "--publish")
        return (bids.suggested_bid / bids.current_bid).mean()

    sqlite_agency.load(portfolio(1, ("IT", "DE")))
    assert mean_change() > 1
    thin_margin = goals.Objective("most profit", cost_weight=50)
    monkeypatch.setattr(goals, "_objective", lambda *_: thin_margin)
    assert mean_change() < 1
