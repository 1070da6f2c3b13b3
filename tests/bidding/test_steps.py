import numpy as np
import pytest

from adsopt.bidding.steps import allowed_steps, step_for, step_range
from adsopt.settings import BiddingSettings
from tests.by_hand import campaign, read, seen

SETTINGS = BiddingSettings()


def test_alessandrelli_table_5_1():
    """The table prints 14.5% for the desktop, where eq. 5.6 gives 14.8%.

    Rounding to the nearest cent would give 1.13 to 1.25 and 1.25 to 1.69, each over its step.
    """
    steps = step_for(np.array([0.536, 0.07]), np.array([True, False]), SETTINGS)
    assert steps == pytest.approx([0.05, 0.148], abs=5e-4)
    low, high = step_range(np.array([1.19, 1.47]), steps, np.full(2, 0.01))
    assert (low.tolist(), high.tolist()) == ([1.14, 1.26], [1.24, 1.68])


@pytest.mark.parametrize(("is_mobile", "quiet_up_to"), [(True, 0.10), (False, 0.05)])
def test_the_step_shrinks_between_its_settings_as_the_share_grows(is_mobile, quiet_up_to):
    shares = np.linspace(0, 1, 101)
    steps = step_for(shares, np.full(101, is_mobile), BiddingSettings(min_step=0.1, max_step=0.2))
    assert ((steps == 0.2) == (shares <= quiet_up_to)).all()
    assert (np.diff(steps) <= 0).all()
    assert steps[-1] == pytest.approx(0.1)


@pytest.mark.parametrize(
    ("bid", "bid_step", "ends"),
    [(0.05, 0.01, (0.04, 0.06)), (133, 1, (127, 139)), (1, 0.25, (0.75, 1.25))],
)
def test_ends_fall_on_the_bid_step_and_at_least_one_away(bid, bid_step, ends):
    assert step_range(np.array(bid), np.array(0.05), np.array(bid_step)) == ends


def test_rounding_never_lengthens_a_step():
    bids = np.arange(4, 500) / 100
    low, high = step_range(bids, np.array(0.3), np.array(0.01))
    for moves in (bids - low, high - bids):
        assert ((0.3 * bids - 0.01 < moves + 1e-9) & (moves <= 0.3 * bids + 1e-9)).all()


def test_the_share_is_of_the_campaigns_recent_impressions(sqlite_agency):
    rows = [seen(2, impressions=70), seen(15, device="mobile", impressions=536)]
    rows += [seen(3, device="other", impressions=394), seen(16, device="tablet", impressions=999)]
    steps = allowed_steps(read(campaign(sqlite_agency, rows)), SETTINGS)
    assert steps == pytest.approx([0.148, 0.05, 0.05, 0.3], abs=5e-4)
