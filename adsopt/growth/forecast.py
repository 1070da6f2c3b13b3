"""What each closed country should earn above what its campaign's ROI floor asks."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from adsopt.bidding.starting import affordable, bid_grid
from adsopt.domain.columns import Flags, Floats, group_codes, group_sums
from adsopt.domain.money import amount, counted
from adsopt.domain.names import COUNTRY
from adsopt.growth.continents import continents
from adsopt.models.funnel.beliefs import Beliefs
from adsopt.trends.series import PAIR

# Standard normal errors in clicks, price and value: a lattice of even quantiles, so no chance.
_POINTS = 251
ERRORS = ndtri((np.outer([1, 70, 131], np.arange(_POINTS)) % _POINTS + 0.5) / _POINTS)


def evidence(traffic: pd.DataFrame, homes: list[str]) -> pd.DataFrame:
    """For each of these hotel countries, every user country that some hotel has seen.

    `promise` is rough clicks a hotel. It only says which countries are worth a forecast.
    """
    known = traffic[traffic.user_country.isin(continents().index)]
    anywhere = known.groupby("user_country", as_index=False).agg(
        evidence_hotels=("hotel_id", "size"), evidence_clicks=("clicks", "sum")
    )
    local = known.groupby(PAIR).agg(local_hotels=("hotel_id", "size"), clicks=("clicks", "sum"))
    pairs = pd.DataFrame({"hotel_country": homes}).merge(anywhere, how="cross").join(local, on=PAIR)
    pairs = pairs.fillna({"local_hotels": 0, "clicks": 0})
    clicks = pairs.pop("clicks") + pairs.evidence_clicks / pairs.evidence_hotels
    return pairs.assign(promise=clicks / (pairs.local_hotels + 1))


def forecast(beliefs: Beliefs, is_closed: Flags) -> pd.DataFrame:
    """A row for each country of these sub-campaigns, at the bids that earn the most surplus.

    Figures are means over what is unknown, and are NaN where no price is known.
    """
    portfolio = beliefs.portfolio
    campaign = portfolio.subs.campaign[is_closed]
    country = group_codes(campaign, portfolio.subs.user_country[is_closed])
    first = np.unique(country, return_index=True)[1]
    floor = portfolio.campaigns.min_roi[campaign]
    budget = portfolio.campaigns.daily_budget[campaign[first]]

    bids = bid_grid(portfolio, beliefs.scales.usual_bid)
    curves = beliefs.curves(bids).take(is_closed)
    value_sd = np.sqrt(beliefs.variance(bids[:, :1], on_value=1))[is_closed]
    revenues = curves.revenue * _mean_over_median(value_sd)
    best = np.nan_to_num(revenues - floor[:, None] * curves.cost).argmax(axis=1)
    at = np.arange(len(best)), affordable(best, curves.cost, country, budget)
    chosen = bids[:, :1].copy()
    chosen[is_closed, 0] = bids[is_closed][at]
    clicks_sd = np.sqrt(beliefs.variance(chosen, on_clicks=1))[is_closed]
    price_sd = np.sqrt(beliefs.variance(chosen, on_price=1))[is_closed]

    def total(values: Floats) -> Floats:
        return group_sums(country, values, len(first))

    # A country's devices are taken to err together, as they nearly do.
    volume, price, value = (
        np.exp(sd * errors)
        for sd, errors in zip((clicks_sd, price_sd, value_sd), ERRORS, strict=True)
    )
    earned = curves.revenue[at][:, None] * value - (floor * curves.cost[at])[:, None] * price
    low, high = np.quantile(total(volume * earned), [0.05, 0.95], axis=1)
    more_clicks = _mean_over_median(clicks_sd)[:, 0]
    revenue = total(revenues[at] * more_clicks)
    cost = total(curves.cost[at] * more_clicks * _mean_over_median(price_sd)[:, 0])
    return (
        portfolio.keys()[is_closed][COUNTRY]
        .iloc[first]
        .assign(
            score=revenue - floor[first] * cost,
            score_low=low,
            score_high=high,
            expected_clicks=total(curves.clicks[at] * more_clicks),
            expected_cost=cost,
            expected_revenue=revenue,
        )
    )


def reasons(rows: pd.DataFrame) -> list[str]:
    """For rows that have the columns of both `forecast` and `evidence`."""
    return [
        f"It should bring {amount(row['expected_revenue'])} a day for "
        f"{amount(row['expected_cost'])}, which is {amount(row['score'])} more than the ROI floor "
        f"asks. That rests on {counted(row['evidence_clicks'], 'click')} at "
        f"{counted(row['evidence_hotels'], 'hotel')}, {row['local_hotels']:,.0f} of them in "
        f"{row['hotel_country'] or 'a country known to be the same'}."
        for row in rows.to_dict("records")
    ]


def _mean_over_median(log_sd: Floats) -> Floats:
    return np.exp(log_sd**2 / 2)
