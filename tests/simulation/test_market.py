from dataclasses import replace

import numpy as np
import pytest

from adsopt.simulation.generator import make_market
from adsopt.simulation.geography import USER_COUNTRIES
from adsopt.simulation.history import NIGHTLY, past_reports
from adsopt.simulation.recipe import EVENT_DAY, MarketShock, Recipe

FACTORS = np.geomspace(0.1, 10, 200)


def curves(auction):
    market = make_market(Recipe(campaigns=4, auction=auction))
    bids = market.subs.usual_bid[:, None] * FACTORS
    return market, bids, market.expected(0, bids)


@pytest.mark.parametrize("auction", ["smooth", "ladder", "clumped"])
def test_a_higher_bid_never_wins_less_and_no_click_costs_more_than_the_bid(auction):
    market, bids, truth = curves(auction)
    for figure in (truth.impressions, truth.clicks, truth.cost, truth.revenue):
        assert (np.diff(figure) >= -1e-9 * figure.max()).all()
    assert (truth.impressions <= truth.eligible_impressions * (1 + 1e-9)).all()
    bid_in_money = bids * (market.subs.market_price / market.subs.market_bid)[:, None]
    paid = truth.cost.sum() / (truth.clicks * bid_in_money).sum()
    assert (truth.cost <= 1.001 * truth.clicks * bid_in_money + 1e-9).all()
    assert paid == pytest.approx(1, abs=0.01) if auction == "ladder" else paid < 0.7


def test_ladders_and_clumps_have_steps_that_smooth_auctions_lack():
    def steepest(auction):
        truth = curves(auction)[2]
        return np.median(np.diff(truth.impressions / truth.eligible_impressions).max(axis=1))

    assert min(steepest("ladder"), steepest("clumped")) > 2 * steepest("smooth")


def test_options_give_what_single_bids_give_and_a_bid_of_zero_gives_nothing():
    market, bids, truth = curves("mixed")
    assert market.expected(0, bids[:, 90]).revenue == pytest.approx(truth.revenue[:, 90])
    assert not market.expected(0, 0 * bids[:, 0]).frame().to_numpy().any()


def test_reports_average_to_the_truth_and_vary_more_than_poisson_counts():
    market = make_market(Recipe(campaigns=6, traffic="busy", without_eligible=0))
    bids, days = market.subs.usual_bid, range(200)
    reports = [market.report(day, bids) for day in days]
    truths = [market.expected(day, bids) for day in days]
    for name in ("eligible_impressions", "impressions", "clicks", "cost"):
        seen, true = (sum(getattr(day, name).sum() for day in side) for side in (reports, truths))
        assert seen == pytest.approx(true, rel=0.03)
    booked = sum(day.bookings.value.sum() for day in reports)
    assert booked == pytest.approx(sum(day.revenue.sum() for day in truths), rel=0.08)
    busiest = truths[0].clicks.argmax()
    seen, true = (np.array([day.clicks[busiest] for day in side]) for side in (reports, truths))
    assert np.mean((seen - true) ** 2 / true) > 1.5


def test_a_seed_fixes_the_market_and_its_reports():
    def clicks(seed):
        market = make_market(Recipe(campaigns=3, seed=seed))
        return [day.clicks.tolist() for day in past_reports(market, 3)]

    assert clicks(1) == clicks(1) != clicks(2)


@pytest.fixture(scope="module")
def large():
    return make_market(Recipe(campaigns=300))


def test_large_hotels_open_more_of_the_small_countries(large):
    subs = large.subs
    assert (large.total(subs.is_open) == 12 * 3).all()
    is_small = USER_COUNTRIES.searches.to_numpy()[subs.country] < 10
    opened, size = large.total(subs.is_open & is_small), large.total(subs.searches)
    is_large = size > np.median(size)
    assert opened[is_large].mean() > 1.5 * opened[~is_large].mean()


def test_a_portfolio_mixes_currencies_units_and_metasearches(large):
    campaigns = large.campaigns
    assert set(campaigns.currency) == {"EUR", "GBP", "USD", "JPY"}
    assert set(campaigns.bid_unit) == {"money", "percent"}
    assert set(campaigns.metasearch) == {"google", "trivago"}
    assert campaigns.reports_eligible.mean() == 0.75


def test_some_floors_and_budgets_are_missed_at_the_start_and_most_are_not(large):
    truth = large.expected(0, large.subs.usual_bid * large.subs.is_open)
    cost, revenue = large.total(truth.cost), large.total(truth.revenue)
    assert 0.08 < np.mean(revenue < large.campaigns.min_roi * cost) < 0.3
    assert 0.02 < np.mean(cost > large.campaigns.daily_budget) < 0.2


@pytest.mark.parametrize(
    ("scenario", "figure", "least", "most"),
    [
        ("demand-shock", "eligible_impressions", 1.699, 1.701),
        ("booking-slump", "conversions", 0.499, 0.501),
        ("price-war", "impressions", 0.4, 0.8),
    ],
)
def test_a_scenario_strikes_on_its_day(scenario, figure, least, most):
    steady, struck = (make_market(Recipe(5, scenario=name)) for name in ("steady", scenario))

    def change(day):
        after, before = (m.expected(day, m.subs.usual_bid) for m in (struck, steady))
        return getattr(after, figure).sum() / getattr(before, figure).sum()

    assert change(EVENT_DAY - 1) == 1
    assert least < change(EVENT_DAY) < most


def test_a_shift_can_touch_one_country():
    market = make_market(Recipe(campaigns=2))
    shifts = (MarketShock(-5, demand=2, countries=("US",)),)
    shifted = replace(market, recipe=replace(market.recipe, extra_shifts=shifts))
    after, before = (m.expected(0, m.subs.usual_bid).clicks for m in (shifted, market))
    assert after == pytest.approx(before * np.where(market.subs.user_country == "US", 2, 1))


def test_people_change_bids_rarely_or_nightly():
    market = make_market(Recipe(campaigns=5))

    def changed(*rate):
        bids = np.array([day.bids for day in past_reports(market, 40, *rate)])
        return np.mean(np.diff(bids, axis=0)[:, market.subs.is_open] != 0)

    assert 0 < changed() < 0.02
    assert changed(NIGHTLY) > 0.85
