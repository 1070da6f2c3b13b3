"""Sum campaigns into series of demand that do not jump when the campaigns change.

Dividing by the number of hotels is not enough, for hotels differ in size. So the divisor is
chained, like a stock index: when a source of impressions leaves or joins, it moves by that
source's share of the last two weeks, and otherwise it stays as it is.
"""

from collections.abc import Iterator
from dataclasses import dataclass, fields

import numpy as np
import pandas as pd

from adsopt.domain.columns import Columns, Flags, Floats, Ints, Texts, group_codes, ratio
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


@dataclass(frozen=True)
class Demand(Columns):
    """[series, day]. All are 0 on a day without impressions in the two weeks that end on it."""

    hotel_country: Texts
    user_country: Texts
    impressions: Floats  # of the sources that count that day
    hotels: Floats  # to which those sources belong
    log_growth: Floats  # of the divisor since the day before
    log_bid_move: Floats

    def series(self) -> Series:
        """With a divisor that ends on the real number of hotels."""
        divisor = np.exp(np.cumsum(self.log_growth, axis=1)) * (self.hotels > 0)
        newest = last_day_with(self.hotels > 0)[:, -1:]
        hotels = divisor * ratio(at_days(self.hotels, newest), at_days(divisor, newest))
        log_bid = np.cumsum(self.log_bid_move, axis=1)
        return Series(self.hotel_country, self.user_country, self.impressions, hotels, log_bid)


DAILY = [field.name for field in fields(Demand)[2:]]
Pair = tuple[str, str]
DailyByPair = dict[Pair, Floats]  # each is [figure, day], in the order of DAILY


def continued(older: DailyByPair, newer: DailyByPair, new_days: int) -> DailyByPair:
    """The older figures, and then the days that follow them."""
    no_past, no_news = np.zeros((len(DAILY), 0)), np.zeros((len(DAILY), new_days))
    return {
        pair: np.hstack([older.get(pair, no_past), newer.get(pair, no_news)])
        for pair in older | newer
    }


def as_demand(by_pair: DailyByPair, days: int) -> Demand:
    """The newest days of each pair's figures, after zeros where it has fewer."""
    pairs = sorted(by_pair)
    figures = np.zeros((len(pairs), len(DAILY), days))
    for padded, pair in zip(figures, pairs, strict=True):
        newest = by_pair[pair][:, -days:]
        padded[:, -newest.shape[1] :] = newest
    return Demand(*np.array(pairs, object).reshape(-1, 2).T, *figures.swapaxes(0, 1))


def daily_demand(sources: Sources) -> Iterator[tuple[str, Floats]]:
    """Each user country, with its figures."""
    campaign = group_codes(sources.hotel_id, sources.metasearch)
    rows, impressions = (_sums(campaign, each) for each in (sources.rows, sources.impressions))
    site = group_codes(sources.metasearch[np.unique(campaign, return_index=True)[1]])
    is_site_misloaded = loads.is_misloaded(_sums(site, rows), _sums(site, impressions))
    is_sound = ~(loads.is_misloaded(rows, impressions) | is_site_misloaded[site])
    arrives = loads.arrivals(impressions)
    for country in sorted(set(sources.user_country)):
        own = sources.user_country == country
        yield country, _chained(sources.take(own), is_sound[campaign[own]], arrives[campaign[own]])


def _chained(sources: Sources, is_sound: Flags, arrives: Flags) -> Floats:
    bid_move = _change(sources.log_bid, is_sound & ~np.isnan(sources.log_bid))
    restart = last_day_with(arrives | _is_altered(sources, is_sound, bid_move))
    sound_days = trailing_sum(is_sound, USUAL_DAYS, restart)
    is_counted = is_sound & (sound_days >= WEEK)
    size, weeks_size = (
        is_counted * _mean(sources.impressions, is_sound, days, restart)
        for days in (USUAL_DAYS, WEEK)
    )
    is_new = sound_days == trailing_sum(is_sound, WEEK, restart)
    return np.array(
        [
            (sources.impressions * is_counted).sum(axis=0, dtype=float),
            (_sums(group_codes(sources.hotel_id), size) > 0).sum(axis=0),
            _log_growth(size, weeks_size, is_counted & day_before(is_counted), is_new),
            ratio((size * bid_move).sum(axis=0), size.sum(axis=0)),
        ]
    )


def _is_altered(sources: Sources, is_sound: Flags, bid_move: Floats) -> Flags:
    """The days after which a source's impressions no longer compare with its earlier ones."""
    is_busy = trailing_sum(sources.impressions, WEEK) >= STEADY_MIX * WEEK
    measure = _change(sources.lacks_eligible.astype(float), is_sound & (sources.impressions > 0))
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


def _mean(values: Floats, is_sound: Flags, days: int, after: Ints) -> Floats:
    return ratio(trailing_sum(values * is_sound, days, after), trailing_sum(is_sound, days, after))


def _change(values: Floats, is_known: Flags) -> Floats:
    """On each known day, the change since the last one, if that lies within two weeks."""
    previous = day_before(last_day_with(is_known), -1)
    is_near = (previous >= 0) & (np.arange(values.shape[1]) - previous <= USUAL_DAYS)
    return np.where(is_known & is_near, values - at_days(values, previous), 0.0)


def _sums(group: Ints, values: Floats) -> Floats:
    return pd.DataFrame(values, copy=False).groupby(group).sum().to_numpy(float)
