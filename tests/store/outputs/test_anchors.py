"""Telling people's bids from adsopt's, night after night."""

from datetime import timedelta

import pandas as pd
import pytest

from adsopt.settings import Settings
from adsopt.store.db.database import Database
from adsopt.store.outputs.anchors import with_anchors, with_current_bids
from tests.agency import AS_OF, KEY
from tests.by_hand import CAMPAIGN, DESKTOP


def night(agency, days_before, in_force, suggested):
    """What a run would store had it advised this. Returns the sub-campaign as the run saw it."""
    date = AS_OF - timedelta(days_before)
    subs = (
        pd.DataFrame([DESKTOP]).assign(bid_in_force=float(in_force), bid_step=0.01).set_index(KEY)
    )
    with Database(Settings(), agency.url).reading() as snapshot:
        (sub,) = with_anchors(snapshot, with_current_bids(snapshot, subs, date), date).itertuples()
    for table in ("bid_suggestions", "campaign_plans", "bid_anchors"):
        agency.sql(f"DELETE FROM {table} WHERE as_of = '{date}'")
    row = {"as_of": str(date), "reason": ""}
    bids = {"current_bid": sub.current_bid, "bid_in_force": in_force, "suggested_bid": suggested}
    agency.insert("bid_suggestions", [DESKTOP | row | bids])
    agency.insert("campaign_plans", [CAMPAIGN | row | {"strategy": "pooled", "status": "grow"}])
    if sub.anchor_is_new:
        agency.insert("bid_anchors", [DESKTOP | {"as_of": str(date), "bid": sub.anchor_bid}])
    return sub


# Each night as (days before, the bid in force, the advice), and the last night's anchor.
STORIES = {
    "advice is applied": ([(2, 1, 1.1), (1, 1.1, 1.2), (0, 1.2, 1.3)], 1),
    "the platform rounds it": ([(1, 3, 3.27), (0, 3.28, 3.4)], 3),
    "it is applied days late": ([(9, 1, 1.1), (1, 1, 0.9), (0, 1.1, 1.2)], 1),
    "it is applied weeks late": ([(20, 1, 1.1), (1, 1, 0.9), (0, 1.1, 1.2)], 1.1),
    "later advice is ignored": ([(40, 1, 1.1), (39, 1.1, 1.3), (9, 1.1, 1.3), (0, 1.1, 1.3)], 1),
    "a person changes the bid": ([(2, 1, 1.1), (1, 1.5, 1.6), (0, 1.6, 1.7)], 1.5),
    "and changes it back": ([(2, 1, 1.1), (1, 1.5, 1.6), (0, 1, 1.1)], 1),
    "it is paused and resumed": ([(2, 1, 1.1), (1, 0, 0), (0, 1.1, 1.2)], 1),
    "it is resumed at a new bid": ([(2, 1, 1.1), (1, 0, 0), (0, 2, 2.1)], 2),
    "an earlier date is run again": ([(2, 1, 1.1), (0, 3, 3.1), (1, 1.1, 1.2)], 1),
}


@pytest.mark.parametrize("story", STORIES)
def test_the_anchor_is_the_bid_that_people_last_chose(sqlite_agency, story):
    nights, anchor = STORIES[story]
    assert [night(sqlite_agency, *each) for each in nights][-1].anchor_bid == anchor


# Runs on one date as (the bid in force, the advice), and the bid from which the last one steps.
RERUNS = {
    "the advice is applied": ([(1, 1.1), (1.1, 1.1)], 1),
    "the platform rounds it": ([(3, 3.27), (3.28, 3.27)], 3),
    "a rerun replaced the applied advice": ([(1, 1.1), (1.1, 0.9), (1.1, 0.9)], 1),
    "a person sets another bid": ([(1, 1.1), (2, 2.1)], 2),
    "a person nudges a held bid": ([(3, 3), (3.01, 3.01)], 3.01),
    "a person switches a tiny bid off": ([(0.01, 0.004), (0, 0)], 0),
}


@pytest.mark.parametrize("story", RERUNS)
def test_a_rerun_steps_from_the_bid_before_its_own_advice(sqlite_agency, story):
    runs, current = RERUNS[story]
    assert [night(sqlite_agency, 0, *each) for each in runs][-1].current_bid == current


def test_anchors_are_read_alike_from_each_database(agency):
    nights = [(3, 1, 1.1), (2, 1, 0.9), (1, 1.1, 1.2), (1, 1.2, 1.2), (0, 2, 2.1)]
    found = [night(agency, *each) for each in nights]
    assert [sub.current_bid for sub in found] == [1, 1, 1.1, 1.1, 2]
    assert [sub.anchor_bid for sub in found] == [1, 1, 1, 1, 2]
