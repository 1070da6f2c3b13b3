import numpy as np
import pytest

from adsopt.theses.aggregation import aggregate, member_sizes, passes_data_test
from adsopt.theses.curves import fit_groups
from adsopt.theses.daily import DailySamples

TOGETHER = np.array([0, 0])


def daily(*subs, sizes=1):
    """Each sub-campaign is {bid: days with clicks}, and has one more day without at each bid."""
    bid, clicks = np.full((len(subs), 60), np.nan), np.zeros((len(subs), 60))
    for row, counts in enumerate(subs):
        days = [(at, day > 0) for at, count in counts.items() for day in range(count + 1)]
        bid[row, : len(days)], clicks[row, : len(days)] = zip(*days, strict=True)
    size = np.reshape(sizes, (-1, 1))
    searches = 100.0 * ~np.isnan(bid) * size
    return DailySamples(bid, searches, searches / 2, clicks * size, clicks * size / 2)


def groups(days, countries, exempt=(), is_dynamic=True):
    is_exempt = np.isin(np.arange(len(days)), exempt)
    rows, group = aggregate(days, np.array(countries), is_exempt, is_dynamic=is_dynamic)
    return [rows[group == number].tolist() for number in np.unique(group)]


def test_alessandrelli_table_6_2_fails_on_each_device():
    devices = daily({0.60: 0, 0.61: 0, 0.65: 0}, {0.42: 23, 0.56: 4}, {0.48: 5, 0.64: 1})
    assert not passes_data_test(devices, np.arange(3)).any()


def test_alessandrelli_table_6_3_passes():
    merged = daily({0.42: 1, 0.48: 14, 0.60: 10, 0.61: 1, 0.64: 4, 0.65: 1})
    assert passes_data_test(merged, np.arange(1)).all()


def test_seven_days_at_each_of_two_bids_is_the_least():
    days = daily({1: 7, 2: 7}, {1: 7, 2: 6}, {1: 40})
    assert passes_data_test(days, np.arange(3)).tolist() == [True, False, False]


def test_only_a_countrys_failing_devices_join():
    days = daily({1: 7, 2: 7}, {1: 4, 2: 7}, {1: 3}, {1: 7}, {2: 6})
    assert groups(days, [0, 0, 0, 1, 1]) == [[0], [1, 2]]
    assert groups(days, [0, 0, 0, 1, 1], is_dynamic=False) == [[0]]
    assert groups(days, [0, 0, 0, 1, 1], exempt=[2]) == [[0]]


def test_a_shared_curve_is_scaled_back_to_each_member():
    curves = fit_groups(daily({1: 20}, {1.2: 20}, sizes=[10, 40]), TOGETHER, np.array([0.5]))
    clicks = curves.estimates(np.array([[1.0], [1.2]])).clicks[:, 0]
    assert clicks == pytest.approx([10 * 20 / 21, 40 * 20 / 21], rel=0.1)


def test_sizes_are_impressions_unless_all_report_eligible_ones():
    members = daily({1: 9}, {1: 9}, sizes=[1, 3])
    assert member_sizes(members, TOGETHER).tolist() == [100, 300]
    members.eligible_impressions[1] = np.nan
    assert member_sizes(members, TOGETHER).tolist() == [50, 150]
