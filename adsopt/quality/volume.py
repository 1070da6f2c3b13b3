"""Loads that are missing, partial or cut short, told by the count of rows and the traffic."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from adsopt.domain.columns import Flags, Floats, ratio
from adsopt.domain.portfolio import DailyTotals
from adsopt.quality.day_statistics import (
    carried_on,
    days_before,
    deviations,
    has_begun,
    medians,
    run_totals,
    surprise,
)

USUAL_DAYS = 21  # so a new level is the usual one after 11
MANY_ROWS = 10  # a metasearch's day without any of these is no accident
SILENCE_SURPRISE = 16
PARTIAL_SDS, THINNED_SDS = 6, 3
PARTIAL_SHARE = 0.63  # one device of three may fall silent by itself
MANY_CAMPAIGNS, PARTIAL_SHARE_OF_MANY = 10, 0.8
STUMP_SHARE = 0.25  # of the traffic; no market loses so much overnight


@dataclass(frozen=True)
class Volume:
    rows: Floats
    traffic: Floats  # eligible impressions where reported, since no bid moves them
    has_eligible_impressions: Flags  # they are reported, so a low bid cannot make a row vanish
    usual_rows: Floats
    usual_traffic: Floats
    expected_rows: Floats  # the usual ones, less those that the day's lower traffic explains
    rows_variance: Floats

    @classmethod
    def of(cls, days: DailyTotals, copies: Floats) -> Self:
        rows = days.rows / copies
        traffic = np.maximum(days.eligible_impressions, days.impressions) / copies
        earlier_rows = days_before(rows, rows > 0, USUAL_DAYS)
        usual_rows = np.nan_to_num(medians(earlier_rows))
        usual_traffic = np.nan_to_num(medians(days_before(traffic, rows > 0, USUAL_DAYS)))
        # Only rows of an impression or two vanish when traffic falls, and busy days have few.
        frail_share = np.minimum(1, 1.2 * np.sqrt(ratio(rows, traffic, 1)))
        expected = usual_rows * np.minimum(1, ratio(traffic, usual_traffic, 1)) ** frail_share
        variance = np.fmax(deviations(earlier_rows) ** 2, expected * frail_share / 2 + 0.1)
        has_eligible_impressions = days.eligible_impressions > days.impressions
        return cls(
            rows, traffic, has_eligible_impressions, usual_rows, usual_traffic, expected, variance
        )

    def is_silent(self, stops: Flags) -> Flags:
        """Days in a run without rows that neither chance, a stop nor a weekly schedule explains."""
        begun = has_begun(self.rows)
        is_empty = begun & (self.rows == 0)
        # Medians with the empty days in them, so that a campaign of rare bursts is never due.
        lately = np.minimum(medians(days_before(self.traffic, begun, 14)), self.traffic)
        is_due = is_empty & ~(_is_weekly(is_empty) & (run_totals(is_empty, is_empty) < 7))
        length = run_totals(is_empty, is_due)
        due = length * np.nan_to_num(carried_on(lately, self.rows > 0))
        is_odd = surprise(0, due, (4 + length) ** -0.5) > SILENCE_SURPRISE
        return np.asarray(is_empty & is_odd & ~self.is_stopped(stops))

    def is_stopped(self, stops: Flags) -> Flags:
        """Days in a run without rows that began with a stop."""
        is_empty = self.rows == 0
        is_first = is_empty & ~_older(is_empty, 1)
        return run_totals(is_empty, is_first & (stops | _older(stops, 1))) > 0

    def is_partial(self, stops: Flags) -> Flags:
        lacking = _lacks_rows(self.rows, self.expected_rows, self.rows_variance, PARTIAL_SHARE)
        return lacking & self.has_eligible_impressions & ~_is_settling(stops)

    def is_plainly_whole(self) -> Flags:
        """Days that a metasearch's partial load must have spared."""
        has_all_rows = (self.rows >= 0.95 * self.usual_rows) & (self.usual_rows >= 8)
        return has_all_rows & (self.traffic > self.usual_traffic / 2)

    def is_thinned(self, stops: Flags) -> Flags:
        """Too few rows to trust the day, though chance could just have done it."""
        is_low = self.rows < self.expected_rows - THINNED_SDS * np.sqrt(self.rows_variance)
        is_lacking = is_low & (self.rows > 0) & (self.rows < PARTIAL_SHARE * self.usual_rows)
        return np.asarray(is_lacking & self.has_eligible_impressions & ~_is_settling(stops))


def missed_days(volume: Volume, stops: Flags) -> Flags:
    """By age, for one metasearch: none of its rows arrived, or many campaigns have none."""
    present, total = volume.rows > 0, volume.rows.sum(axis=0)
    last_seen = carried_on(total[None], total[None] > 0)[0]
    is_busy = medians(np.where(total > 0, total, np.nan)) >= MANY_ROWS
    is_void = (total == 0) & is_busy & (last_seen >= MANY_ROWS / 2)
    begun = has_begun(volume.rows)
    habit = np.nan_to_num(days_before(present.astype(float), begun, USUAL_DAYS)).mean(axis=2)
    # Campaigns so thin that a fall in demand would silence them have no say.
    is_steady = (habit > 0.5) & (volume.usual_traffic >= 10) & begun & ~volume.is_stopped(stops)
    due, seen = (habit * is_steady).sum(axis=0), (present & is_steady).sum(axis=0)
    variance = (habit * (1 - habit) * is_steady).sum(axis=0) + 0.02 * due + 0.1
    is_lacking = (seen < 0.9 * due) & (due - seen > PARTIAL_SDS * np.sqrt(variance))
    return np.asarray(is_void | is_lacking)


def partial_days(volume: Volume, stops: Flags) -> Flags:
    """By age, for one metasearch: its campaigns have far fewer rows than their traffic explains."""
    counts = (volume.rows > 0) & ~_is_settling(stops)
    parts = (volume.rows, volume.expected_rows, volume.rows_variance)
    rows, expected, variance = ((part * counts).sum(axis=0) for part in parts)
    share = np.select(
        [
            counts.sum(axis=0) >= MANY_CAMPAIGNS,
            (volume.has_eligible_impressions | ~counts).all(axis=0),
        ],
        [PARTIAL_SHARE_OF_MANY, PARTIAL_SHARE],
    )
    return _lacks_rows(rows, expected, variance, share)


def short_days(volume: Volume, stops: Flags) -> tuple[Flags, Flags]:
    """By age, for one metasearch: lone days of far too little traffic, and the worst of them."""
    counts = (volume.rows > 0) & ~_is_settling(stops)
    weight = ratio(counts * 1.0, np.sqrt(volume.usual_traffic))  # no one hotel decides it
    seen, usual = ((part * weight).sum(axis=0) for part in (volume.traffic, volume.usual_traffic))
    level = np.log(np.where(seen > 0, ratio(seen, usual, np.nan), np.nan))
    weeks = np.pad(level, (0, -len(level) % 7), constant_values=np.nan).reshape(-1, 7)
    level -= np.resize(medians(weeks.T), len(level))
    around = np.pad(level, 1, constant_values=np.nan)
    dip = np.fmax(level - np.fmin(around[:-2], around[2:]), level)
    noise = np.sqrt(deviations(level) ** 2 + 1 / ((volume.usual_traffic * counts).sum(axis=0) + 1))
    has_many = counts.sum(axis=0) >= MANY_CAMPAIGNS
    share = np.where(has_many, PARTIAL_SHARE_OF_MANY, PARTIAL_SHARE)
    is_short = dip < np.minimum(np.log(share), -PARTIAL_SDS * noise)
    return is_short, is_short & (dip < np.log(STUMP_SHARE)) & has_many


def _lacks_rows(rows: Floats, expected: Floats, variance: Floats, share: Floats | float) -> Flags:
    is_far = expected - rows > PARTIAL_SDS * np.sqrt(variance)
    return (rows > 0) & (rows < share * expected) & is_far


def _is_settling(stops: Flags) -> Flags:
    """The days from a stop until the usual level has caught up with it."""
    return np.asarray(np.any([_older(stops, days) for days in range(USUAL_DAYS // 2 + 2)], axis=0))


def _is_weekly(is_empty: Flags) -> Flags:
    return _older(is_empty, 7) & _older(is_empty, 14)


def _older(flags: Flags, days: int) -> Flags:
    """On each day, the flag of that many days before."""
    return np.pad(flags, ((0, 0), (0, days)))[:, days:]
