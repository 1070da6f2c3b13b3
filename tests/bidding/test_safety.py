"""One night for hotels in many plights. Limits are set relative to what each was found to earn."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest

from tests.agency import AS_OF, KEY, Agency, day, portfolio

# The floor as a multiple of the hotel's ROI, the budget as one of its spend, and other constraints.
PLIGHTS = {
    "slack": (0.4, 10, {}),
    "unproved": (0.95, 10, {}),
    "below floor": (1.5, 10, {}),
    "near budget": (0.4, 1.2, {}),
    "over budget": (0.4, 0.4, {}),
    "roi goal": (0.4, 10, {"goal": "roi"}),
    "exhausted": (0.4, 10, {"monthly_budget": 100}),
    "ended": (0.4, 10, {"end_date": day(1)}),
    "just raised": (0.2, 10, {}),
    "lopsided": (0.95, 10, {}),
}


@dataclass
class BidRun:
    bids: pd.DataFrame
    plans: pd.DataFrame

    def __getitem__(self, hotel):
        bids = self.bids.loc[hotel]
        return self.plans.loc[hotel], bids.suggested_bid / bids.current_bid


def outcome(agency):
    bids, plans = agency.suggest(), agency.plans().droplevel("metasearch")
    return BidRun(
        bids,
        plans.assign(
            roi=plans.expected_revenue / plans.expected_cost,
            roi_now=plans.current_revenue / plans.current_cost,
            growth=plans.expected_cost / plans.current_cost,
        ),
    )


@pytest.fixture(scope="module")
def agency(tmp_path_factory):
    tables = portfolio(len(PLIGHTS), ["IT", "DE"])
    names = dict(zip(tables["hotels"].hotel_id, PLIGHTS, strict=True))
    agency = Agency(f"sqlite:///{tmp_path_factory.mktemp('safety')}/agency.db").set_up()
    agency.load({table: rows.replace({"hotel_id": names}) for table, rows in tables.items()})
    agency.sql(
        f"INSERT INTO bids SELECT {', '.join(KEY)}, '{day(1)}', round(bid * 1.8, 2) FROM bids "
        f"WHERE hotel_id = 'just raised' AND date = '{day(30)}'",
        "UPDATE observations SET conversion_value = conversion_value * 9 "
        "WHERE hotel_id = 'lopsided' AND user_country = 'IT' AND device <> 'desktop'",
    )
    found = outcome(agency).plans
    agency.sql("DELETE FROM constraints")
    for hotel, (floor, budget, others) in PLIGHTS.items():
        limits = {
            "min_roi": round(floor * found.roi_now[hotel], 2),
            "daily_budget": round(budget * found.current_cost[hotel], 2),
        }
        row = tables["constraints"][:1].assign(hotel_id=hotel, **limits, **others)
        agency.insert("constraints", row)
    return agency


@pytest.fixture(scope="module")
def night(agency):
    return outcome(agency)


def test_slack_limits_let_every_bid_grow(night):
    plan, moves = night["slack"]
    assert plan.status == "grow"
    assert (moves > 1).all()
    assert plan.min_roi < plan.roi_low < plan.roi < plan.roi_high


def test_an_unproved_floor_keeps_the_roi_of_peoples_bids(night):
    for hotel in ("unproved", "lopsided"):
        plan, _ = night[hotel]
        assert plan.status == "rebalance"
        assert plan.roi_low < plan.min_roi < plan.roi_now <= plan.roi


def test_spend_moves_to_the_clicks_that_are_worth_more(night):
    moves = night["lopsided"][1].loc["google"]
    assert (moves["IT"][["mobile", "tablet"]] > 1).all()
    assert (moves["DE"] < 1).any()


def test_a_missed_floor_climbs_back(night):
    plan, _ = night["below floor"]
    assert plan.status == "recover"
    assert plan.roi > plan.roi_now
    assert plan.growth < 1


def test_the_budget_is_kept_with_a_margin(night):
    plan, _ = night["near budget"]
    assert 0.7 * plan.budget < plan.expected_cost < plan.budget
    assert plan.growth < night["slack"][0].growth
    assert "daily budget" in plan.reason


@pytest.mark.parametrize(("hotel", "words"), [("over budget", "daily"), ("exhausted", "monthly")])
def test_overspending_steps_down_as_fast_as_allowed(night, hotel, words):
    plan, moves = night[hotel]
    assert (moves <= 0.95 + 0.01).all()
    assert night.bids.loc[hotel].reason.str.contains("full step").all()
    assert f"{words} budget" in plan.reason
    assert (plan.status == "pause") == (hotel == "exhausted")


def test_the_roi_goal_gives_up_volume_but_keeps_most_revenue(night):
    plan, _ = night["roi goal"]
    assert plan.roi > plan.roi_now
    assert 0.8 * plan.current_revenue <= plan.expected_revenue < plan.current_revenue


def test_a_campaign_past_its_end_gets_no_advice(night):
    plan, moves = night["ended"]
    assert plan.status == "idle"
    assert moves.isna().tolist() == [True] * 6


def test_spend_that_doubled_this_week_grows_no_further(night):
    plan, _ = night["just raised"]
    assert plan.growth == pytest.approx(0.99, abs=0.0101)
    assert "grow in a week" in plan.reason


def test_the_two_caps_on_growth_and_the_kept_revenue_are_settings(agency, night, monkeypatch):
    monkeypatch.setattr(agency, "options", [])
    agency.configure("[bidding]\nweekly_growth = 1.05\nunproved_growth = 1\nkept_revenue = 0.98")
    capped = outcome(agency).plans
    assert 1 < capped.growth["slack"] <= 1.05 < night.plans.growth["slack"]
    assert capped.growth["lopsided"] <= 1 < night.plans.growth["lopsided"]
    kept = [plans.expected_revenue / plans.current_revenue for plans in (night.plans, capped)]
    assert kept[0]["roi goal"] < 0.98 <= kept[1]["roi goal"]


def test_each_bids_reason_gives_its_own_move_and_price(night):
    for bid in night.bids.dropna(subset="suggested_bid").itertuples():
        change = bid.suggested_bid / bid.current_bid - 1
        move = {1: f"Raised {change:.0%}", -1: f"Lowered {-change:.0%}", 0: "Held"}
        assert bid.reason.startswith(move[np.sign(change)])
        worth, price = re.search(
            r"worth about ([\d.]+\d) and costs ([\d.]+\d)", bid.reason
        ).groups()
        assert float(worth) == pytest.approx(bid.expected_revenue / bid.expected_clicks, abs=0.006)
        assert float(price) == pytest.approx(bid.expected_cost / bid.expected_clicks, abs=0.006)


def test_each_plan_sums_its_bids_and_quotes_its_own_figures(night):
    plans = night.plans.drop("ended")
    figures = ["expected_cost", "expected_revenue"]
    sums = night.bids.drop("ended").groupby("hotel_id")[figures].sum()
    pd.testing.assert_frame_equal(sums, plans[figures], rtol=1e-4)
    for plan in plans.itertuples():
        assert f"{plan.roi:.1f} ({plan.roi_low:.1f} to {plan.roi_high:.1f})" in plan.reason
        assert f"floor of {plan.min_roi:g}" in plan.reason


def test_spend_at_the_current_bids_is_forecast_as_it_was_billed(agency, night):
    recent = agency.read(f"observations WHERE date >= '{day(29)}' AND date < '{AS_OF}'")
    billed = (recent.groupby("hotel_id").cost.sum() / 28).drop(["ended", "just raised"])
    assert night.plans.current_cost[billed.index].tolist() == pytest.approx(billed.tolist(), 0.1)
