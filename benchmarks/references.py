"""What adsopt's night is measured against: the bare SQL, and the obvious way to write it."""

import time
import warnings
from datetime import date, timedelta

import numpy as np
import pandas as pd
import sqlalchemy as sa
from scipy.optimize import Bounds, LinearConstraint, milp

from adsopt.domain.names import CAMPAIGN, SUBCAMPAIGN
from adsopt.settings import Settings
from adsopt.store.db.database import Database

KEY = ", ".join(SUBCAMPAIGN)
SAMPLED_CAMPAIGNS, OPTIONS = 4, 21
BARE_SUMS = (
    f"""SELECT {KEY}, bid_device, COUNT(*), SUM(eligible_impressions), SUM(impressions),
        SUM(clicks), SUM(cost), SUM(conversions), SUM(conversion_value) FROM observations
        WHERE date BETWEEN :first AND :last GROUP BY {KEY}, bid_device""",
    f"""SELECT {KEY}, SUM(clicks), SUM(conversions), SUM(conversion_value) FROM observations
        WHERE date < :first AND clicks > 0 GROUP BY {KEY}""",
)


def bare_sums_seconds(url: str, as_of: date) -> float:
    """The window by sub-campaign and bid, and older bookings by sub-campaign, without cleaning."""
    # adsopt's own session, or MariaDB would sum on disk and flatter the night.
    with Database(Settings(), url).connect() as connection:
        start = time.perf_counter()
        for query in BARE_SUMS:
            connection.execute(sa.text(query), _window(as_of)).all()
        return time.perf_counter() - start


def plain_seconds(url: str, as_of: date) -> float:
    """Read the window into pandas, fit two GPy regressions a sub-campaign, and solve with HiGHS.

    A few campaigns are timed, and scaled to all.
    """
    start = time.perf_counter()
    query = sa.text("SELECT * FROM observations WHERE date BETWEEN :first AND :last")
    rows = pd.read_sql(query, sa.create_engine(url), params=_window(as_of))
    campaigns = [campaign for _, campaign in rows.groupby(CAMPAIGN)]
    reading = time.perf_counter() - start
    sample = campaigns[:: max(1, len(campaigns) // SAMPLED_CAMPAIGNS)]
    _plan_plainly(sample[0].head(50))  # so that importing GPy is not scaled up too
    start = time.perf_counter()
    for campaign in sample:
        _plan_plainly(campaign)
    return reading + (time.perf_counter() - start) * len(campaigns) / len(sample)


def highs_revenue(revenue: np.ndarray, cost: np.ndarray, min_roi: float, budget: float) -> float:
    """The optimum for one campaign's [sub-campaign, option] tables; NaN if there is none."""
    rows, options = revenue.shape
    limits = [
        LinearConstraint(np.kron(np.eye(rows), np.ones(options)), 1, 1),
        LinearConstraint((revenue - min_roi * cost).ravel(), 0),
        LinearConstraint(cost.ravel(), ub=budget),
    ]
    found = milp(-revenue.ravel(), integrality=1, bounds=Bounds(0, 1), constraints=limits)
    return -found.fun if found.success else np.nan


def _plan_plainly(campaign: pd.DataFrame) -> None:
    import GPy

    curves = []
    for _, days in campaign.groupby(["user_country", "device"]):
        bids = days.bid_device.iloc[-1] * np.linspace(0.7, 1.3, OPTIONS)[:, None]
        for figure in ("clicks", "cost"):
            with warnings.catch_warnings(action="ignore"):
                seen = days[["bid_device"]].to_numpy(), days[[figure]].to_numpy(float)
                model = GPy.models.GPRegression(*seen)
                model.optimize()
            curves.append(model.predict(bids)[0][:, 0])
    clicks, cost = np.array(curves[0::2]), np.array(curves[1::2])
    revenue = clicks * campaign.conversion_value.sum() / max(campaign.clicks.sum(), 1)
    now = revenue[:, OPTIONS // 2].sum(), cost[:, OPTIONS // 2].sum() + 1e-9
    highs_revenue(revenue, cost, now[0] / now[1], 1.2 * now[1])


def _window(as_of: date) -> dict[str, str]:
    return {"first": str(as_of - timedelta(61)), "last": str(as_of - timedelta(2))}
