"""Own against borrowed, checked against the prior itself and against common sense."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from adsopt.models.funnel.model import FunnelModel
from adsopt.report.evidence import own_shares
from tests.agency import portfolio
from tests.by_hand import only_batch


@pytest.fixture
def batch(sqlite_agency):
    """Hotel 0001 is busy, 0002 has five days of history, and 0003 has none."""
    tables = portfolio(hotels=5)
    rows = tables["observations"]
    is_early = (rows.hotel_id == "0002") & (rows.date < sorted(set(rows.date))[-5])
    sqlite_agency.load(tables | {"observations": rows[~is_early & (rows.hotel_id != "0003")]})
    return only_batch(sqlite_agency)


def test_more_data_means_less_is_borrowed(batch):
    model = FunnelModel(batch.portfolio, batch.market.prior)
    _, campaigns = own_shares(model, np.ones(len(batch.portfolio.subs)))
    busy, young, new = campaigns.own_value[:3]
    assert busy > young > 0.1
    assert new == pytest.approx(0, abs=1e-9)


def test_the_share_is_what_the_variance_falls_by_against_a_fit_without_bookings(batch):
    def fitted(portfolio):
        return FunnelModel(portfolio, batch.market.prior)

    def variance(model):
        stage = model.funnel.stages["booking rate"]
        return stage.variance(
            np.eye(stage.weights.shape[1])[None, :1].repeat(len(stage.weights), 0)
        )

    bookings = batch.portfolio.bookings
    unseen = replace(bookings, clicks=0 * bookings.clicks, conversions=0 * bookings.conversions)
    seen, without_bookings = (
        fitted(batch.portfolio),
        fitted(replace(batch.portfolio, bookings=unseen)),
    )
    shares, _ = own_shares(seen, np.ones(len(batch.portfolio.subs)))
    expected = pd.Series(1 - (variance(seen) / variance(without_bookings))[:, 0])
    # The slack is for the chance of an odd hotel, which the data itself revises.
    np.testing.assert_allclose(shares.own_booking_rate, expected, atol=0.08)
