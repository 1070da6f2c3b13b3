"""Draw a market from a recipe. Each rate is a product of who, where and on what device."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.random import Generator

from adsopt.domain.columns import Flags, Floats, Ints
from adsopt.domain.money import default_bid_step
from adsopt.simulation.auctions import draw_auctions
from adsopt.simulation.conditions import draw_conditions
from adsopt.simulation.geography import HOTEL_COUNTRIES, USER_COUNTRIES, hotel_names
from adsopt.simulation.market import Market, TrueCampaigns, TrueSubCampaigns
from adsopt.simulation.recipe import Recipe

MEDIAN_SEARCHES = {"thin": 500, "busy": 5000}  # a campaign and day, over all countries
USUAL_CLICK_EUROS = 0.6
NIGHTS_A_BOOKING = 2.6

DEVICES = pd.DataFrame(
    {
        "searches": [0.36, 0.58, 0.06],
        "click_rate": [1.0, 0.85, 1.05],
        "booking_rate": [1.35, 0.65, 1.0],
        "price": [1.15, 0.8, 0.95],
        "multiplier": [1.0, 0.85, 1.0],
    },
    index=["desktop", "mobile", "tablet"],
)


def make_market(recipe: Recipe) -> Market:
    """The auction shape, traffic level and scenario leave a seed's hotels as they are."""
    rng = np.random.default_rng(recipe.seed)
    campaigns = _draw_campaigns(recipe, rng)
    conditions = draw_conditions(campaigns.peak_day_of_year.to_numpy(float), rng)
    subs = _draw_subcampaigns(recipe, campaigns, rng)
    auctions, auction = draw_auctions(recipe.auction, subs.campaign.to_numpy(), rng.spawn(1)[0])
    market = Market(
        recipe,
        TrueCampaigns.from_frame(campaigns.assign(min_roi=np.nan, daily_budget=np.nan)),
        TrueSubCampaigns.from_frame(subs.assign(auction=auction)),
        auctions,
        conditions,
    )
    subs_on_step = replace(market.subs, usual_bid=market.settable(market.subs.usual_bid))
    return _with_floors_and_budgets(replace(market, subs=subs_on_step), rng)


def _draw_campaigns(recipe: Recipe, rng: Generator) -> pd.DataFrame:
    """Every hotel is on Google, and about a third are also on Trivago."""
    count = recipe.campaigns
    hotel = np.repeat(np.arange(count), 1 + (rng.random(count) < 1 / 3))[:count]
    is_second = np.diff(hotel, prepend=-1) == 0
    campaigns = _draw_hotels(hotel[-1] + 1, rng).iloc[hotel].reset_index(drop=True)
    in_percent = ~is_second & (rng.random(count) < 0.25)
    room_price = campaigns.average_booking_value / NIGHTS_A_BOOKING
    units_a_euro = campaigns.per_euro * np.where(in_percent, 100 / room_price, 1)
    bid_unit = np.where(in_percent, "percent", "money")
    bid_step = np.array(list(map(default_bid_step, campaigns.currency, bid_unit)))
    return campaigns.assign(
        hotel=hotel,
        metasearch=np.where(is_second, "trivago", "google"),
        reach=np.where(is_second, 0.4, 1),
        units_a_euro=units_a_euro,
        bid_unit=bid_unit,
        bid_step=bid_step,
        min_bid=(np.ceil(0.05 * units_a_euro / bid_step) * bid_step).round(9),
        max_bid=_two_figures(4 * units_a_euro.to_numpy()),
        reports_eligible=rng.permutation(count) >= round(recipe.without_eligible * count),
    )


def _draw_hotels(count: int, rng: Generator) -> pd.DataFrame:
    home = rng.choice(len(HOTEL_COUNTRIES), count, p=HOTEL_COUNTRIES.share)
    hotels = HOTEL_COUNTRIES.iloc[home].reset_index(names="hotel_country")
    luxury = rng.lognormal(0, 0.4, count)
    return hotels.assign(
        home=home,
        hotel_id=[f"{number + 1:0{max(4, len(str(count)))}}" for number in range(count)],
        hotel_name=hotel_names(count, rng),
        log_size=rng.normal(0, 1, count),
        luxury=luxury,
        average_booking_value=_two_figures(400 * luxury * hotels.per_euro.to_numpy()),
    )


def _draw_subcampaigns(recipe: Recipe, campaigns: pd.DataFrame, rng: Generator) -> pd.DataFrame:
    shape = (len(campaigns), len(USER_COUNTRIES), len(DEVICES))
    campaign, country, device = (axis.ravel() for axis in np.indices(shape))
    hotel, home = campaigns.hotel.to_numpy()[campaign], campaigns.home.to_numpy()[campaign]
    route, guests = home * shape[1] + country, hotel * shape[1] + country
    sub = np.arange(len(campaign))

    def varying(*levels: tuple[Ints, float]) -> Floats:
        """A factor to which each level adds one log-normal draw a group, of the given spread."""
        draws = (rng.normal(0, spread, group.max() + 1)[group] for group, spread in levels)
        return np.asarray(np.exp(sum(draws)))

    def of_campaign(name: str) -> Floats:
        return np.asarray(campaigns[name].iloc[campaign], float)

    def of_device(name: str) -> Floats:
        return np.asarray(DEVICES[name].iloc[device], float)

    wealth, luxury = USER_COUNTRIES.wealth.to_numpy()[country], of_campaign("luxury")
    appeal = _appeal(campaigns)
    size = MEDIAN_SEARCHES[recipe.traffic] * np.exp(of_campaign("log_size")) * of_campaign("reach")
    interest = appeal[campaign, country] * varying((route, 0.45), (guests, 0.45), (sub, 0.2))
    booking_rate = 0.018 * of_device("booking_rate") * wealth**0.6 / luxury**0.4
    booking_rate *= varying((hotel, 0.35), (campaign, 0.15), (country, 0.25), (route, 0.15))
    booking_rate *= varying((guests, 0.2), (hotel * shape[2] + device, 0.12), (sub, 0.1))
    usual_euros = USUAL_CLICK_EUROS * luxury**0.5 * varying((campaign, 0.2))
    going_euros = usual_euros * wealth**0.7 * of_device("price")
    going_euros *= varying((route, 0.15), (guests, 0.18), (sub, 0.1))
    bid_euros = usual_euros * wealth**0.3 * of_device("multiplier")
    bid_euros *= varying((campaign, 0.25), (campaign * shape[1] + country, 0.18))
    stay = wealth**0.3 * varying((route, 0.12), (guests, 0.08))
    click_rate = 0.055 * of_device("click_rate") * varying((campaign, 0.25), (sub, 0.15))
    return pd.DataFrame(
        {
            "campaign": campaign,
            "country": country,
            "device": DEVICES.index.to_numpy(object)[device],
            "is_open": _opened(recipe, campaigns, appeal, rng)[campaign, country],
            "usual_bid": bid_euros * of_campaign("units_a_euro"),
            "searches": size * interest * of_device("searches"),
            "going_bid": going_euros * of_campaign("units_a_euro"),
            "going_price": going_euros * of_campaign("per_euro"),
            "top_click_rate": click_rate,
            "booking_rate": np.minimum(booking_rate, 0.25),
            "booking_value": of_campaign("average_booking_value") * stay,
        }
    )


def _appeal(campaigns: pd.DataFrame) -> Floats:
    """[campaign, country]: the share of searches that anyone would guess. Near countries lead."""
    homes = USER_COUNTRIES.loc[campaigns.hotel_country]
    is_home = homes.index.to_numpy()[:, None] == USER_COUNTRIES.index.to_numpy()
    is_near = homes.region.to_numpy()[:, None] == USER_COUNTRIES.region.to_numpy()
    searches = USER_COUNTRIES.searches.to_numpy() * np.select([is_home, is_near], [6, 1], 0.45)
    return np.asarray(searches / searches.sum(axis=1, keepdims=True))


def _opened(recipe: Recipe, campaigns: pd.DataFrame, appeal: Floats, rng: Generator) -> Flags:
    """Small hotels keep to the obvious countries; large ones also try the small countries."""
    caution = np.clip(1.5 - campaigns.log_size.to_numpy(), 0.1, 3)[:, None]
    liking = caution * np.log(appeal) + rng.gumbel(size=appeal.shape)
    liking[
        np.arange(len(appeal)), USER_COUNTRIES.index.get_indexer(pd.Index(campaigns.hotel_country))
    ] = np.inf
    return np.asarray((-liking).argsort(axis=1).argsort(axis=1) < recipe.open_countries)


def _with_floors_and_budgets(market: Market, rng: Generator) -> Market:
    """Set against the last week of the usual bids: some are slack, some bind, some are missed."""
    bids, count = market.subs.usual_bid * market.subs.is_open, len(market.campaigns)
    week = (market.expected(day, bids) for day in range(-7, 0))
    cost, revenue = np.mean([(market.total(d.cost), market.total(d.revenue)) for d in week], axis=0)
    floor = revenue / cost * rng.lognormal(-0.25, 0.27, count)
    is_tight = rng.random(count) < 0.4
    slack = np.where(is_tight, rng.lognormal(0.35, 0.25, count), rng.uniform(3, 10, count))
    limits = replace(
        market.campaigns, min_roi=_two_figures(floor), daily_budget=_two_figures(cost * slack)
    )
    return replace(market, campaigns=limits)


def _two_figures(values: Floats) -> Floats:
    """Rounded as people would type them."""
    return np.array([float(f"{value:.2g}") for value in values])
