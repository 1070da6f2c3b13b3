"""The stages that follow the win share, each as a regression, and the fitting of all in turn."""

from collections.abc import Callable, Iterable

import numpy as np

from adsopt.domain.columns import Floats, Ints, group_codes, ratio
from adsopt.domain.portfolio import Portfolio
from adsopt.models.funnel.exposure import by_period, cell_days, live_days
from adsopt.models.funnel.likelihoods import (
    ONE,
    drift_features,
    gamma,
    group_medians,
    poisson,
    swing_features,
    with_known_noise,
)
from adsopt.models.funnel.scales import Scales
from adsopt.models.funnel.win_share import WinShare
from adsopt.models.hierarchy.posterior import Posterior
from adsopt.models.hierarchy.stage import Blocks, Stage
from adsopt.models.priors import PRIORS

DAYS_A_YEAR = 365.25


def demand_stage(portfolio: Portfolio, cell_share: Floats, present_share: Floats) -> Stage:
    """Eligible impressions a day in the newest period; if unreported, impressions / win share."""
    traffic, prior, days = portfolio.traffic, PRIORS.demand, live_days(portfolio)
    has_eligible = ~np.isnan(traffic.eligible_impressions)
    reported = np.where(has_eligible, traffic.eligible_impressions, traffic.impressions)
    counts = by_period(portfolio, reported) * (days > 0)
    exposure = by_period(portfolio, cell_days(portfolio) * np.where(has_eligible, 1, cell_share))
    # A period without rows had no eligible impressions or, if those go unreported, no impressions.
    reports_eligible = portfolio.total(has_eligible.sum(axis=1))[portfolio.subs.campaign] > 0
    without_rows = days * np.where(reports_eligible, 1, present_share)[:, None]
    expected = prior.typical * np.where(exposure > 0, exposure, without_rows)
    # The drift's first step, from the newest period to the bidding day, is left to `daily_demand`.
    blocks = {"intercept": ONE, "drift": drift_features(portfolio.calendar)[:, 1:]}
    likelihood = poisson(counts, expected, blocks, days)
    return Stage(prior.terms, blocks, likelihood, {"noise": prior.overdispersion_sd})


def auction_blocks(scales: Scales, bids: Floats, share: Floats) -> Blocks:
    """Features of the click rate and the price. The win share stands for the ad's position."""
    position = 2 * share - 1
    return {
        "intercept": ONE,
        "position": np.stack([position, position**2, position**2 * position], axis=-1) / 2,
        "slope": np.log(bids / scales.anchor[:, None])[..., None],
    }


def _click_rate_stage(portfolio: Portfolio, blocks: Blocks) -> Stage:
    traffic, prior = portfolio.traffic, PRIORS.click_rate
    likelihood = poisson(traffic.clicks, prior.typical * traffic.impressions, blocks, traffic.days)
    return Stage(prior.terms, blocks, likelihood, {"noise": prior.overdispersion_sd})


def _price_stage(portfolio: Portfolio, win_share: WinShare, blocks: Blocks) -> Stage:
    traffic, prior = portfolio.traffic, PRIORS.price
    blocks = blocks | {"drift": win_share.drift, "guessed bid": win_share.guessed_bid}
    typical = np.nan_to_num(win_share.scales.price_per_bid[:, None] * win_share.cell_bids)
    cost = np.minimum(traffic.cost, prior.max_ratio * typical * traffic.clicks)
    likelihood = gamma(cost, traffic.clicks, typical, blocks, portfolio.subs.campaign)
    return Stage(prior.terms, blocks, likelihood, {"noise": prior.click_sd})


def _booking_rate_stage(portfolio: Portfolio, scales: Scales) -> Stage:
    bookings, calendar, prior = portfolio.bookings, portfolio.calendar, PRIORS.booking_rate
    reported = _reported_share(portfolio)[portfolio.subs.campaign]
    drift = drift_features(calendar, calendar.memory_edges)
    swing_tonight, swing = swing_features(calendar, prior.swing_days)
    lag = np.log(reported)[..., None]
    blocks = {"intercept": ONE, "drift": drift, "swing": swing, "reporting lag": lag}
    # A booking may be credited to a later period than its click, but no rate can exceed 1.
    counts = np.minimum(bookings.conversions, bookings.clicks)
    likelihood = poisson(counts, prior.typical * bookings.clicks * reported, blocks)
    return Stage(
        prior.terms, blocks, likelihood, newton_steps=3, level_loadings={"swing": swing_tonight}
    )


def _reported_share(portfolio: Portfolio) -> Floats:
    """[campaign, period]: the share of its clicks' eventual bookings that is known so far."""
    calendar, clicks = portfolio.calendar, portfolio.days.clicks * portfolio.days.is_usable
    starts = calendar.window_edges[:-1]
    reported = np.add.reduceat(clicks * calendar.reported_shares, starts, axis=1)
    share = ratio(reported, np.add.reduceat(clicks, starts, axis=1), 1)
    older = len(calendar.memory_edges) - len(calendar.window_edges)
    return np.pad(share, ((0, 0), (0, older)), constant_values=1)


def _booking_value_stage(portfolio: Portfolio, scales: Scales) -> Stage:
    calendar, prior = portfolio.calendar, PRIORS.booking_value
    typical = prior.typical * np.nan_to_num(scales.click_cost)[:, None]
    hotel = group_codes(portfolio.campaigns.hotel_id[portfolio.subs.campaign])
    count, value = credible_bookings(portfolio, hotel, typical)
    stated_count, stated_value = _stated_bookings(portfolio, hotel)
    # Room prices follow a yearly wave: each period's mean cosine and sine, less the bidding day's.
    angle = 2 * np.pi * (calendar.memory_edges + calendar.delay_days) / DAYS_A_YEAR
    season = (np.diff([np.sin(angle), -np.cos(angle)]) / np.diff(angle)).T - [1, 0]
    drift = drift_features(calendar, calendar.memory_edges)
    blocks = {"intercept": ONE, "drift": drift, "season": season}
    likelihood = gamma(value + stated_value, count + stated_count, typical, blocks, hotel)
    # Stated values all agree, which says nothing of how much real bookings vary.
    likelihood = with_known_noise(likelihood, stated_count > 0, prior.booking_sd)
    return Stage(prior.terms, blocks, likelihood, {"noise": prior.booking_sd})


def credible_bookings(portfolio: Portfolio, hotel: Ints, typical: Floats) -> tuple[Floats, Floats]:
    """Counts and values, less the enormous and the unvalued."""
    prior = PRIORS.booking_value
    count, value = portfolio.bookings.conversions, portfolio.bookings.conversion_value
    stated = portfolio.campaigns.average_booking_value[portfolio.subs.campaign, None]
    mean = ratio(value, count, np.nan)
    is_hotels_first_row = np.diff(hotel, prepend=-1)[:, None] > 0
    pseudo_value = np.where(is_hotels_first_row, np.where(stated > 0, stated, typical), np.nan)
    means = np.c_[np.where(mean > 0, mean, np.nan), *[pseudo_value] * prior.median_pseudo_bookings]
    median = group_medians(hotel, means, hotel.max() + 1)[hotel, None]
    never_valued = (np.bincount(hotel, value.sum(axis=1)) == 0)[hotel, None]
    highest = median * (prior.max_ratio + prior.extra_ratio / np.maximum(count, 1))
    is_credible = (mean <= highest) & ((mean > 0) | never_valued)
    return count * is_credible, value * is_credible


def _stated_bookings(portfolio: Portfolio, hotel: Ints) -> tuple[Floats, Floats]:
    """The hotel's stated average booking value, as the counts and values of pseudo-bookings.

    They go to the oldest period of the sub-campaigns that have run, if any has, so that asking
    about one more country changes no other's estimate.
    """
    stated = np.nan_to_num(portfolio.campaigns.average_booking_value)[portfolio.subs.campaign]
    takes_part = portfolio.has_run | (np.bincount(hotel, portfolio.has_run) == 0)[hotel]
    part = takes_part / np.bincount(hotel, takes_part)[hotel]
    count = np.zeros(portfolio.bookings.conversions.shape)
    count[:, -1] = PRIORS.booking_value.stated_bookings * (stated > 0) * part
    return count, count * stated[:, None]


VALUE_STAGES = {"booking rate": _booking_rate_stage, "booking worth": _booking_value_stage}


class Funnel:
    """The stages, fitted by `fit`. No other stage needs the value stages, so they are optional."""

    def __init__(
        self,
        portfolio: Portfolio,
        scales: Scales,
        fit: Callable[[str, Stage], Posterior],
        value_stages: Iterable[str] = VALUE_STAGES,
    ) -> None:
        self.portfolio, self.win_share = portfolio, WinShare(portfolio, scales)
        share = fit("win share", self.win_share.stage())
        self.cell_share = self.win_share.in_cells(share.weights)
        present, _ = self.win_share.at_bids(scales.present_bid[:, None], share.weights)
        self.present_share = present[:, 0]
        blocks = auction_blocks(scales, self.win_share.cell_bids, self.cell_share)
        stages = {
            "click rate": _click_rate_stage(portfolio, blocks),
            "price": _price_stage(portfolio, self.win_share, blocks),
            "demand": demand_stage(portfolio, self.cell_share, self.present_share),
            **{name: VALUE_STAGES[name](portfolio, scales) for name in value_stages},
        }
        self.stages = {"win share": share} | {name: fit(name, s) for name, s in stages.items()}

    def multiplier(self, stage: str) -> Floats:
        """Each sub-campaign's estimate, as a multiple of the stage's typical value."""
        return np.exp(self.stages[stage].weights[:, 0])

    def daily_win_share(self) -> Floats:
        """[campaign, age], interpolated between the periods' shares and that of the present bid."""
        portfolio, calendar = self.portfolio, self.portfolio.calendar
        won = portfolio.traffic.impressions
        eligible = won / self.cell_share
        past = ratio(*(portfolio.total(by_period(portfolio, each)) for each in (won, eligible)))
        demand = self.multiplier("demand") * portfolio.subs.is_spending
        now = ratio(portfolio.total(demand * self.present_share), portfolio.total(demand), 1)
        edges = calendar.window_edges
        ages = np.r_[1 - calendar.delay_days, (edges[:-1] + edges[1:] - 1) / 2]
        line = np.array([np.interp(np.arange(edges[-1]), ages, row) for row in np.eye(len(ages))])
        return np.asarray(np.c_[now, np.where(past > 0, past, now[:, None])] @ line)
