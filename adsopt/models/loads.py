"""Which days' reports are to be believed."""

from dataclasses import replace

import numpy as np
from pydantic import BaseModel

from adsopt.domain.portfolio import Campaigns, Days

MANY_ROWS = 10  # a day without any of these is no accident


class Loads(BaseModel, frozen=True):
    """What only the whole portfolio can show."""

    missed: dict[str, list[int]]  # by metasearch, the ages of the days that never arrived


def judge_loads(campaigns: Campaigns, days: Days) -> Loads:
    missed = {}
    for metasearch in np.unique(campaigns.metasearch):
        rows = days.rows[campaigns.metasearch == metasearch].sum(axis=0)
        if rows.any() and np.median(rows[rows > 0]) >= MANY_ROWS:
            missed[metasearch] = np.flatnonzero(rows == 0).tolist()
    return Loads(missed=missed)


def judge_days(campaigns: Campaigns, days: Days, loads: Loads) -> Days:
    is_sound = np.cumsum(days.rows[:, ::-1], axis=1)[:, ::-1] > 0
    for metasearch, ages in loads.missed.items():
        is_sound[np.ix_(campaigns.metasearch == metasearch, np.array(ages, int))] = False
    return replace(days, is_sound=is_sound)
