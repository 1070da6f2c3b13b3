import numpy as np
import pandas as pd
import pytest

from adsopt.bidding.guard import UnsafeBidError, check_bids
from adsopt.settings import Settings
from adsopt.store.db.database import Database
from tests.agency import AS_OF, KEY, Agency, day, portfolio
from tests.by_hand import first_hotel

# DE is free on each device. In IT, desktop is switched off, mobile locked and tablet too high.
SOUND = [1.2, 0.96, 0.72, 0, 0.8, 0.5]


@pytest.fixture(scope="module")
def hotel(tmp_path_factory):
    agency = Agency(f"sqlite:///{tmp_path_factory.mktemp('guard')}/agency.db").set_up()
    agency.load(portfolio(1, ("IT", "DE"), max_bid=1.22))
    key = dict(zip(KEY, ["0001", "google", "IT"], strict=False))
    agency.insert("bids", [key | {"device": "desktop", "date": day(1), "bid": 0}])
    limits = [("mobile", 0.8, 0.8), ("tablet", 0.1, 0.5)]
    agency.insert(
        "bid_limits",
        [key | {"device": d, "min_bid": low, "max_bid": high} for d, low, high in limits],
    )
    with Database(Settings(), agency.url).reading() as snapshot:
        return first_hotel(snapshot, Settings().data.calendar(AS_OF))


def check(hotel, sub, bid, base=1.0, multiplier=None):
    rows = pd.DataFrame({"suggested_bid": SOUND, "base_bid": 1.0, "device_multiplier": SOUND})
    rows.loc[sub] = [bid, base, bid / base if multiplier is None else multiplier]
    check_bids(hotel, rows, Settings().bidding)


@pytest.mark.parametrize(
    ("change", "rule"),
    [
        ((0, np.inf), "is finite"),
        ((0, 1.2, 1, 1.21), "base times its multiplier"),
        ((0, 1.2, np.nan, np.nan), "base times its multiplier"),
        ((0, 1.2, 0.1), "multiplier that platforms take"),
        ((0, 1.2, -1, -1.2), "multiplier that platforms take"),
        ((0, 1.23), "keeps its limits"),
        ((0, 0), "keeps its limits"),
        ((1, 1.2), "allowed step"),
        ((1, 0.7), "allowed step"),
        ((3, 0.5), "stays switched off"),
        ((4, 0.96), "keeps its limits"),
        ((5, 0.49), "nearest limit"),
    ],
)
def test_it_passes_a_sound_step_and_refuses_a_bad_bid(hotel, change, rule):
    check(hotel, 1, 1.0)
    with pytest.raises(UnsafeBidError, match=rule):
        check(hotel, *change)


def test_a_refused_bid_costs_only_its_own_campaign(sqlite_agency, monkeypatch):
    from adsopt.bidding import results

    def with_a_bug(portfolio, rows, settings):
        wild = rows.suggested_bid * np.where(portfolio.keys().hotel_id == "0002", 3, 1)
        check_bids(portfolio, rows.assign(suggested_bid=wild), settings)

    monkeypatch.setattr(results, "check_bids", with_a_bug)
    bids = sqlite_agency.load(portfolio()).suggest(expect=3).suggested_bid
    assert list(bids.isna().groupby("hotel_id").mean()) == [0, 1, 0]
