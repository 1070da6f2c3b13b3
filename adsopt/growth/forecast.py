"""Forecast each closed country's *surplus*: its revenue, less its cost times the ROI floor."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from adsopt.bidding.starting import affordable, bid_grid
from adsopt.domain.columns import Flags, Floats, group_codes, group_sums
from adsopt.domain.money import amount, counted
from adsopt.domain.names import COUNTRY
from adsopt.models.funnel.model import FunnelModel

# Standard normal errors in clicks, price and value: evenly spaced quantiles, on a lattice that
# leaves them uncorrelated. Unlike random draws, they are the same every night.
POINTS = 251
ERRORS = {
    on: ndtri((stride * np.arange(POINTS) % POINTS + 0.5) / POINTS)
    for on, stride in {"on_clicks": 1, "on_price": 77, "on_value": 156}.items()
}


def forecast(model: FunnelModel, is_closed: Flags) -> pd.DataFrame:
    """A row for each country of these sub-campaigns, at the bids that earn the most surplus.

    Figures are posterior means a day, and NaN where no price is known. `score` is the surplus.
    """
    portfolio, subs = model.portfolio, model.portfolio.subs.take(is_closed)
    bids = _best_bids(model)
    median = model.curves(bids).take(is_closed)
    sds = [np.sqrt(model.variance(bids, **{on: 1})[is_closed]) for on in ERRORS]
    floor = portfolio.campaigns.min_roi[subs.campaign, None]
    country = group_codes(subs.campaign, subs.user_country)

    def total(values: Floats) -> Floats:
        return group_sums(country, values, country.max() + 1)

    clicks_skew, price_skew, value_skew = map(_mean_over_median, sds)
    revenue = median.revenue * clicks_skew * value_skew
    cost = median.cost * clicks_skew * price_skew
    # The errors of a country's devices are taken to be fully correlated, as they nearly are.
    volume, price, value = (np.exp(sd * z) for sd, z in zip(sds, ERRORS.values(), strict=True))
    outcomes = total(volume * (median.revenue * value - floor * median.cost * price))
    low, high = np.quantile(outcomes, [0.05, 0.95], axis=1)
    countries = portfolio.keys().loc[is_closed, COUNTRY].drop_duplicates()
    return countries.assign(
        score=total(revenue - floor * cost)[:, 0],
        score_low=low,
        score_high=high,
        expected_clicks=total(median.clicks * clicks_skew)[:, 0],
        expected_cost=total(cost)[:, 0],
        expected_revenue=total(revenue)[:, 0],
    )


def _best_bids(model: FunnelModel) -> Floats:
    """[sub-campaign, 1]. The most surplus at which no country alone exceeds the daily budget."""
    portfolio, subs = model.portfolio, model.portfolio.subs
    floor = portfolio.campaigns.min_roi[subs.campaign, None]
    grid = bid_grid(portfolio, model.scales.usual_bid)
    curves = model.curves(grid)
    value_skew = _mean_over_median(np.sqrt(model.variance(grid[:, :1], on_value=1)))
    best = np.nan_to_num(curves.revenue * value_skew - floor * curves.cost).argmax(axis=1)
    country = group_codes(subs.campaign, subs.user_country)
    budget = np.zeros(country.max() + 1)
    budget[country] = portfolio.campaigns.daily_budget[subs.campaign]
    return np.take_along_axis(grid, affordable(best, curves.cost, country, budget)[:, None], 1)


def reasons(rows: pd.DataFrame) -> list[str]:
    """For rows that have the columns of both `forecast` and `evidence_for`."""
    return [
        f"Expected revenue is {amount(row['expected_revenue'])} a day at a cost of "
        f"{amount(row['expected_cost'])}, which is {amount(row['score'])} more than the ROI floor "
        f"requires. This is based on {counted(row['evidence_clicks'], 'click')} at "
        f"{counted(row['evidence_hotels'], 'hotel')}, {row['local_hotels']:,.0f} of them in "
        f"{row['hotel_country'] or 'a country known to be the same'}."
        for row in rows.to_dict("records")
    ]


def _mean_over_median(log_sd: Floats) -> Floats:
    return np.exp(log_sd**2 / 2)
