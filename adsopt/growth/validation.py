"""Cross-validate a cold-start method on countries that did run, by hiding them (Orlando §6.1)."""

from dataclasses import replace

import numpy as np
import pandas as pd

from adsopt.domain.advice import INTERVAL_SDS
from adsopt.domain.columns import Flags, Floats, group_codes, ratio
from adsopt.domain.names import SUBCAMPAIGN
from adsopt.domain.portfolio import Portfolio
from adsopt.growth.closed import without_history
from adsopt.models.funnel.exposure import cell_days
from adsopt.models.funnel.market import MarketPrior
from adsopt.models.funnel.model import FunnelModel

TEST_PERIODS = 3  # the calendar's newest three periods are the last 28 days
FEWEST_DAYS = 14  # of those, on which a sub-campaign must have run to be tested


def observed(portfolio: Portfolio) -> pd.DataFrame:
    """The open sub-campaigns that ran long enough at known bids: days, mean bid and clicks."""
    traffic = portfolio.traffic
    is_tested = (traffic.period < TEST_PERIODS) & ~np.isnan(traffic.bid)
    days = cell_days(portfolio) * is_tested
    rows = portfolio.keys().assign(
        days=days.sum(axis=1),
        bid=ratio((days * np.nan_to_num(traffic.bid)).sum(axis=1), days.sum(axis=1)),
        observed=ratio((traffic.clicks * (days > 0)).sum(axis=1), days.sum(axis=1)),
    )
    return rows[portfolio.subs.is_open & (rows.days >= FEWEST_DAYS)]


def pooled_predictions(
    portfolio: Portfolio, prior: MarketPrior, judged: pd.DataFrame
) -> pd.DataFrame:
    """Clicks on an average day and their interval, with one country a hotel hidden at a time."""
    keys = portfolio.keys()
    fold = keys.groupby("hotel_id").user_country.transform(lambda c: group_codes(c.to_numpy()))
    bids = judged.bid.reindex(keys.index).to_numpy(float)[:, None]
    clicks, spread = np.ones((2, len(keys)))
    for number in np.unique(fold[judged.index]):
        is_hidden = (fold == number).to_numpy()
        model = FunnelModel(_hidden(portfolio, is_hidden), prior)
        weekday = model.demand_forecast.week[
            portfolio.subs.campaign, portfolio.calendar.as_of.weekday()
        ]
        clicks[is_hidden] = (model.curves(bids).clicks[:, 0] / weekday)[is_hidden]
        sd = np.sqrt(model.variance(bids, on_clicks=1)[:, 0])
        spread[is_hidden] = np.exp(INTERVAL_SDS * sd)[is_hidden]
    found = keys[[]].assign(clicks=clicks, clicks_low=clicks / spread, clicks_high=clicks * spread)
    return judged.join(found)


def errors(predictions: pd.DataFrame) -> pd.DataFrame:
    """A row for each method, over the sub-campaigns that every method could predict."""
    made = predictions.dropna(subset="clicks")
    rows = made[made.groupby(SUBCAMPAIGN).method.transform("size") == made.method.nunique()]
    error = rows.observed - rows.clicks
    margin = (rows.clicks_high - rows.clicks).where(error > 0, rows.clicks - rows.clicks_low)
    poisson_margin_squared = INTERVAL_SDS**2 * np.maximum(rows.clicks, 1 / rows.days) / rows.days
    judged = rows.assign(
        log_error=np.abs(np.log((rows.clicks * rows.days + 1) / (rows.observed * rows.days + 1))),
        clicks_error=error.abs(),
        coverage=error**2 <= margin**2 + poisson_margin_squared,
    ).groupby("method")
    by_method = predictions.groupby("method", sort=False).clicks
    table = pd.DataFrame({"hidden": by_method.size(), "predicted": by_method.count()})
    table["compared"] = len(rows) // made.method.nunique()
    means = judged[["log_error", "clicks_error", "coverage"]].mean().round(4)
    return table.join(means).reset_index()


def _hidden(portfolio: Portfolio, is_hidden: Flags) -> Portfolio:
    """The hidden rows' share is taken out of the daily totals too, or it would leak in."""
    traffic, days = portfolio.traffic, portfolio.days
    seen = np.fmax(traffic.eligible_impressions, traffic.impressions)
    recent = (seen * (traffic.period < TEST_PERIODS)).sum(axis=1)
    kept: Floats = ratio(portfolio.total(recent * ~is_hidden), portfolio.total(recent))[:, None]
    totals = {name: values * kept for name, values in vars(days).items() if values.dtype != bool}
    return replace(without_history(portfolio, is_hidden), days=replace(days, **totals))
