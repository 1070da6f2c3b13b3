"""The market prior: all that one hotel's advice takes from the others."""

import operator
import zlib
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pydantic import BaseModel

from adsopt.domain.columns import Flags, Floats, ratio
from adsopt.domain.portfolio import Portfolio
from adsopt.models.funnel.clicks import USUAL_CLICK_RATE
from adsopt.models.funnel.demand import demand_stage
from adsopt.models.funnel.scales import Scales, UsualScales, usual_scales
from adsopt.models.funnel.stages import Funnel
from adsopt.models.funnel.tonight import RhythmPrior, learn_rhythm
from adsopt.models.funnel.value import USUAL_BOOKING_RATE, VALUE_STAGES
from adsopt.models.funnel.win_share import WinShare
from adsopt.models.hierarchy.layout import Groups
from adsopt.models.hierarchy.learning import learn
from adsopt.models.hierarchy.posterior import Posterior
from adsopt.models.hierarchy.stage import Stage, StagePrior

AUCTION_HOTELS = 60  # auctions are so rich in data that these few teach all there is to learn
ABSURD = 15  # times the median campaign's rate, or that much less
USUAL_EVENTS = 3  # at the usual rate are added to each campaign's, so no thin one seems absurd
FIRST_ROUNDS, FURTHER_ROUNDS = 5, 2


class MarketPrior(BaseModel, frozen=True):
    stages: dict[str, StagePrior]
    rhythm: RhythmPrior
    scales: UsualScales


FIRST_GUESS = MarketPrior(stages={}, rhythm=RhythmPrior(), scales={})


class _Teachers(NamedTuple):
    portfolio: Portfolio
    scales: Scales
    groups: Groups


def fixed_sample(hotels: Iterable[str], size: int) -> list[str]:
    """The same hotels every night, whatever their order, and hardly changed by one more."""
    return sorted(sorted(set(hotels), key=lambda hotel: (zlib.crc32(hotel.encode()), hotel))[:size])


def learn_market(portfolio: Portfolio, each: Callable[..., Iterable[Any]] = map) -> MarketPrior:
    """Every stage learns from a few hotels; demand and bookings then go on to learn from all.

    `each` is a map, which may learn the auctions and a click's value in two processes.
    """
    portfolio = portfolio.select(_may_teach(portfolio))
    if not len(portfolio.campaigns):
        return FIRST_GUESS
    usual = usual_scales(portfolio)
    halves = [partial(half, portfolio, usual) for half in (_learn_auctions, _learn_values)]
    (stages, rhythm), values = each(operator.call, halves)
    return MarketPrior(stages=stages | values, rhythm=rhythm, scales=usual)


def _learn_auctions(
    portfolio: Portfolio, usual: UsualScales
) -> tuple[dict[str, StagePrior], RhythmPrior]:
    few, many = _teachers(portfolio, usual)
    stages: dict[str, StagePrior] = {}

    def fit(name: str, stage: Stage) -> Posterior:
        stages[name], posterior = learn(stage, few.groups, FIRST_ROUNDS)
        return posterior

    rhythm = learn_rhythm(Funnel(few.portfolio, few.scales, fit, values=()).series())
    demand = demand_stage(many.portfolio, *WinShare(many.portfolio, many.scales).rough_shares())
    stages["demand"], _ = learn(demand, many.groups, FURTHER_ROUNDS, stages["demand"])
    return stages, rhythm


def _learn_values(portfolio: Portfolio, usual: UsualScales) -> dict[str, StagePrior]:
    few, many = _teachers(portfolio, usual)
    stages = {}
    for name, stage in VALUE_STAGES.items():
        first, _ = learn(stage(few.portfolio, few.scales), few.groups, FIRST_ROUNDS)
        stages[name], _ = learn(
            stage(many.portfolio, many.scales), many.groups, FURTHER_ROUNDS, first
        )
    return stages


def _teachers(portfolio: Portfolio, usual: UsualScales) -> list[_Teachers]:
    """A few of the hotels, and all of them."""
    few = portfolio.of_hotels(fixed_sample(portfolio.campaigns.hotel_id, AUCTION_HOTELS))
    return [_Teachers(each, Scales.of(each, usual), Groups.of(each)) for each in (few, portfolio)]


def _may_teach(portfolio: Portfolio) -> Flags:
    """A campaign whose rates are absurd beside the others' has bad rows, and teaches nothing."""
    traffic, bookings = portfolio.traffic, portfolio.bookings

    def total(table: Floats) -> Floats:
        return portfolio.total(table.sum(axis=1))

    def rate(events: Floats, tries: Floats, usual: float) -> Floats:
        return (total(events) + USUAL_EVENTS) / (total(tries) + USUAL_EVENTS / usual)

    clicks, cost = total(bookings.clicks), total(bookings.cost)
    count, worth = total(bookings.conversions), total(bookings.conversion_value)
    rates = pd.DataFrame(
        {
            "click rate": rate(traffic.clicks, traffic.impressions, USUAL_CLICK_RATE),
            "booking rate": rate(bookings.conversions, bookings.clicks, USUAL_BOOKING_RATE),
            "worth in clicks": ratio(worth * clicks, count * cost, np.nan),
        }
    )
    usual = rates.median()
    is_absurd = ((rates > usual * ABSURD) | (rates < usual / ABSURD)).any(axis=1).to_numpy()
    has_rows = portfolio.total(portfolio.subs.is_spending | portfolio.has_run) > 0
    return np.asarray(has_rows & ~is_absurd & (portfolio.campaigns.fault == ""))
