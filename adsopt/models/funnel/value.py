"""Value per click: the booking rate times the booking's worth, from the long memory."""

from dataclasses import replace

import numpy as np

from adsopt.domain.columns import Floats, Ints, group_codes, ratio
from adsopt.domain.portfolio import Portfolio
from adsopt.models.funnel.parts import (
    ONE,
    amount_evidence,
    count_evidence,
    drift_features,
    drift_term,
    group_medians,
    level_terms,
)
from adsopt.models.funnel.scales import Scales
from adsopt.models.hierarchy.stage import Stage, Term, stack, widths

USUAL_BOOKING_RATE = 0.02
USUAL_WORTH_IN_CLICKS = 400  # a booking's worth over the cost of a click
STATED_AVERAGE_BOOKINGS = 3  # a hotel's average_booking_value counts as this many bookings

RATE_TERMS = (
    *level_terms(hotel=0.4, country=0.25, device=0.3, own=0.15),
    drift_term(0.07),
    # Lets the market's data correct the setting for how late bookings are reported.
    Term("lateness", "hotel", 0.1, {"market": 0.6}, is_learned=False),
)
WORTH_TERMS = (
    *level_terms(hotel=0.5, country=0.15, device=0.1, own=0.06),
    replace(drift_term(0.05), jump=None),  # one long stay would pass for a jump
    Term("season", "campaign", 0.04, {"market": 0.05, "home": 0.08}),
)


def _rate_stage(portfolio: Portfolio, scales: Scales) -> Stage:
    bookings = portfolio.bookings
    reported = _reported_share(portfolio)[portfolio.subs.campaign]
    blocks = {"level": ONE, "drift": _drift(portfolio), "lateness": np.log(reported)[..., None]}
    expected = USUAL_BOOKING_RATE * bookings.clicks * reported
    # A booking may be credited to a period with no click, but it cannot be certain of one.
    counts = np.minimum(bookings.conversions, bookings.clicks)
    evidence = count_evidence(counts, expected, stack(blocks, counts.shape), {})
    return Stage(RATE_TERMS, {}, widths(blocks), evidence, rounds=3)


def _worth_stage(portfolio: Portfolio, scales: Scales) -> Stage:
    usual = USUAL_WORTH_IN_CLICKS * np.nan_to_num(scales.click_cost)[:, None]
    hotel = group_codes(portfolio.campaigns.hotel_id[portfolio.subs.campaign])
    count, worth = _credible_bookings(portfolio, hotel, usual)
    blocks = {"level": ONE, "drift": _drift(portfolio), "season": _season(portfolio)}
    evidence = amount_evidence(worth, count, usual, stack(blocks, count.shape), hotel)
    return Stage(WORTH_TERMS, {"scatter": 0.7}, widths(blocks), evidence)


VALUE_STAGES = {"booking rate": _rate_stage, "booking worth": _worth_stage}


def _season(portfolio: Portfolio) -> Floats:
    """[period, 2]: a yearly wave, as its difference from tonight. Room prices follow one."""
    edges = portfolio.calendar.memory_edges
    angle = 2 * np.pi * (edges + portfolio.calendar.delay_days) / 365.25
    mean = np.diff([np.sin(angle), -np.cos(angle)]) / np.diff(angle)
    return np.asarray(mean.T - [1, 0])


def _drift(portfolio: Portfolio) -> Floats:
    return drift_features(portfolio.calendar.memory_edges, portfolio.calendar.delay_days)


def _reported_share(portfolio: Portfolio) -> Floats:
    """[campaign, period]: how much of the bookings that its clicks will bring is known so far."""
    calendar, clicks = portfolio.calendar, portfolio.days.clicks * portfolio.days.is_usable
    starts = calendar.window_edges[:-1]
    share = ratio(
        np.add.reduceat(clicks * calendar.reported_shares, starts, axis=1),
        np.add.reduceat(clicks, starts, axis=1),
        1,
    )
    older = len(calendar.memory_edges) - len(calendar.window_edges)
    return np.pad(share, ((0, 0), (0, older)), constant_values=1)


def _credible_bookings(portfolio: Portfolio, hotel: Ints, usual: Floats) -> tuple[Floats, Floats]:
    """Counts and worths, without cells blown up by one enormous booking, or left without value."""
    count, worth = portfolio.bookings.conversions, portfolio.bookings.conversion_value
    stated = portfolio.campaigns.average_booking_value[portfolio.subs.campaign, None]
    each = ratio(worth, count, np.nan)
    # Two votes for the stated or the usual worth keep a lone booking from vouching for itself.
    is_first = np.diff(hotel, prepend=-1)[:, None] > 0
    vote = np.where(is_first, np.where(stated > 0, stated, usual), np.nan)
    valued, hotels = np.where(each > 0, each, np.nan), hotel.max() + 1
    typical = group_medians(hotel, np.c_[valued, vote, vote], hotels)[hotel, None]
    never_valued = (np.bincount(hotel, worth.sum(axis=1)) == 0)[hotel, None]
    most = typical * (3 + 7 / np.maximum(count, 1))  # ten times for one booking, three for many
    is_credible = (each <= most) & ((each > 0) | never_valued)
    count, worth = count * is_credible, worth * is_credible
    imagined = STATED_AVERAGE_BOOKINGS * (stated > 0) * _share_of_hotel(portfolio, hotel)[:, None]
    count[:, -1:] += imagined
    worth[:, -1:] += imagined * np.nan_to_num(stated)
    return count, worth


def _share_of_hotel(portfolio: Portfolio, hotel: Ints) -> Floats:
    """Alike for those that have run, so that asking about one more country changes no other's."""
    has_run = portfolio.has_run
    counts = has_run | (np.bincount(hotel, has_run) == 0)[hotel]
    return np.asarray(counts / np.bincount(hotel, counts)[hotel])
