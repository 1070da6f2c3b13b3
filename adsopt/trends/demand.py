"""Sum campaigns into series of demand that do not jump when the campaigns change.

Dividing by the number of hotels is not enough, for hotels differ in size. So the divisor is
chained, like a stock index: when a source of impressions leaves or joins, it moves by that
source's share of the last two weeks, and otherwise it stays as it is.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from adsopt.domain.columns import (
    Columns,
    Flags,
    Floats,
    Ints,
    Texts,
    group_codes,
    group_sums,
    ratio,
)
from adsopt.trends import loads
from adsopt.trends.loads import USUAL_DAYS, at_days, day_before, last_day_with, trailing_sum
from adsopt.trends.noise import WEEK
from adsopt.trends.series import Series

MEMORY_DAYS = loads.MEMORY_DAYS + USUAL_DAYS  # all that a day's figures depend on
FLOOR = 0.5 / USUAL_DAYS  # half an impression in two weeks, which keeps a chain from reaching 0
BID_JUMP = 0.2  # in logs. After a larger move, a source is sized anew...
STEADY_MIX = 20  # ...if its daily impressions are too many for the mix of devices to fake one


@dataclass(frozen=True)
class Sources(Columns):
    """The countries of the campaigns of one hotel country. The numbers are [source, day]."""

    hotel_id: Texts
    metasearch: Texts
    user_country: Texts
    rows: Floats
    impressions: Floats  # the eligible ones, wherever they are reported
    lacks_eligible: Flags
    log_bid: Floats  # NaN without impressions, and where eligible ones make it irrelevant
    is_switched: Flags  # the country was opened or closed, or a device switched on or off


def demand_series(sources: Sources, hotel_country: str, days: int) -> Series:
    """Each user country's newest days. The sources reach MEMORY_DAYS further back."""
    is_usable, arrives = _judged_days(sources)
    country, countries = pd.factorize(sources.user_country, sort=True)
    figures = np.zeros((4, len(countries), days))
    for row in range(len(countries)):
        own = country == row
        figures[:, row] = _chained(sources.take(own), is_usable[own], arrives[own])[:, -days:]
    impressions, hotels, log_growth, bid_move = figures
    homes = np.full(len(countries), hotel_country, object)
    divisor = _divisor(hotels, log_growth)
    return Series(homes, np.asarray(countries), impressions, divisor, np.cumsum(bid_move, axis=1))


def _judged_days(sources: Sources) -> tuple[Flags, Flags]:
    """For each source, the days on which its campaign's load is sound, and on which it arrives."""
    campaign = group_codes(sources.hotel_id, sources.metasearch)
    rows, impressions = (_sums(campaign, each) for each in (sources.rows, sources.impressions))
    site = group_codes(sources.metasearch[np.unique(campaign, return_index=True)[1]])
    is_site_misloaded = loads.is_misloaded(_sums(site, rows), _sums(site, impressions))
    is_usable = ~(loads.is_misloaded(rows, impressions) | is_site_misloaded[site])
    return is_usable[campaign], loads.arrivals(impressions)[campaign]


def _divisor(hotels: Floats, log_growth: Floats) -> Floats:
    """The chain, scaled to end on the real number of hotels."""
    chain = np.exp(np.cumsum(log_growth, axis=1)) * (hotels > 0)
    newest = last_day_with(hotels > 0)[:, -1:]
    return np.asarray(chain * ratio(at_days(hotels, newest), at_days(chain, newest)))


def _chained(sources: Sources, is_usable: Flags, arrives: Flags) -> Floats:
    """[figure, day] of one user country, over the sources that count on each day.

    Their impressions, their hotels, and the daily moves of the log divisor and of the log bid.
    """
    bid_move = _change(sources.log_bid, is_usable & ~np.isnan(sources.log_bid))
    restart = last_day_with(arrives | _is_altered(sources, is_usable, bid_move))
    sound_days = trailing_sum(is_usable, USUAL_DAYS, restart)
    weeks_sound_days = trailing_sum(is_usable, WEEK, restart)
    is_counted = is_usable & (sound_days >= WEEK)
    sound_impressions = sources.impressions * is_usable
    size, weeks_size = (
        is_counted * trailing_sum(sound_impressions, days, restart) / np.maximum(sound, 1)
        for days, sound in ((USUAL_DAYS, sound_days), (WEEK, weeks_sound_days))
    )
    is_new = sound_days == weeks_sound_days
    return np.array(
        [
            (sources.impressions * is_counted).sum(axis=0, dtype=float),
            (_sums(group_codes(sources.hotel_id), size) > 0).sum(axis=0),
            _log_growth(size, weeks_size, is_counted & day_before(is_counted), is_new),
            ratio((size * bid_move).sum(axis=0), size.sum(axis=0)),
        ]
    )


def _is_altered(sources: Sources, is_usable: Flags, bid_move: Floats) -> Flags:
    """The days after which a source's impressions no longer compare with its earlier ones."""
    is_busy = trailing_sum(sources.impressions, WEEK) >= STEADY_MIX * WEEK
    measure = _change(sources.lacks_eligible.astype(float), is_usable & (sources.impressions > 0))
    return np.asarray(sources.is_switched | (measure != 0) | is_busy & (abs(bid_move) > BID_JUMP))


def _log_growth(size: Floats, weeks_size: Floats, stays: Flags, is_new: Flags) -> Floats:
    """How much the sources' total size grew, beyond the growth of those that stayed."""
    # A newcomer's size covers one week and the others' two, and demand may have moved in between.
    fortnight, week = ((each * stays).sum(axis=0) + 1 for each in (size, weeks_size))
    sizes = np.array([day_before(size), np.where(is_new & ~stays, size * fortnight / week, size)])
    total, stayed = (each.sum(axis=1) + FLOOR for each in (sizes, sizes * stays))
    # A few small sources that stay cannot speak for a large one that does not.
    damping = (total - stayed).sum(axis=0) / 4
    before, after = np.log(total / (stayed + damping))
    return np.asarray(after - before)


def _change(values: Floats, is_known: Flags) -> Floats:
    """On each known day, the change since the last one, if that lies within two weeks."""
    previous = day_before(last_day_with(is_known), -1)
    is_near = (previous >= 0) & (np.arange(values.shape[1]) - previous <= USUAL_DAYS)
    return np.where(is_known & is_near, values - at_days(values, previous), 0.0)


def _sums(group: Ints, values: Floats) -> Floats:
    return group_sums(group, values, group.max(initial=-1) + 1)
