"""What each closed country should earn above what its campaign's ROI floor asks."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from adsopt.bidding.starting import affordable, bid_grid
from adsopt.domain.columns import Flags, Floats, Ints, group_codes, group_sums
from adsopt.domain.money import amount, counted
from adsopt.domain.names import COUNTRY
from adsopt.growth.continents import continents
from adsopt.models.funnel.beliefs import Beliefs
from adsopt.trends.series import PAIR

# Standard normal errors in clicks, price and value: even quantiles, paired by strides that leave
# them uncorrelated. Unlike random draws, they are the same every night.
POINTS = 251
ERRORS = {
    on: ndtri((stride * np.arange(POINTS) % POINTS + 0.5) / POINTS)
    for on, stride in {"on_clicks": 1, "on_price": 77, "on_value": 156}.items()
}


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
    portfolio, subs = beliefs.portfolio, beliefs.portfolio.subs
    floor = portfolio.campaigns.min_roi[subs.campaign, None]
    country = group_codes(subs.campaign, subs.user_country)
    bids = _best_bids(beliefs, floor, country)
    median = beliefs.curves(bids)
    sds = [np.sqrt(beliefs.variance(bids, **{on: 1})) for on in ERRORS]
    more_clicks, dearer, richer = map(_mean_over_median, sds)
    # A country's devices are taken to err together, as they nearly do.
    volume, price, value = (np.exp(sd * z) for sd, z in zip(sds, ERRORS.values(), strict=True))

    def total(values: Floats) -> Floats:
        return group_sums(country, values, country.max() + 1)

    revenue, cost = median.revenue * more_clicks * richer, median.cost * more_clicks * dearer
    outcomes = total(volume * (median.revenue * value - floor * median.cost * price))
    low, high = np.quantile(outcomes, [0.05, 0.95], axis=1)
    countries = portfolio.keys()[COUNTRY].drop_duplicates()
    rows = countries.assign(
        score=total(revenue - floor * cost)[:, 0],
        score_low=low,
        score_high=high,
        expected_clicks=total(median.clicks * more_clicks)[:, 0],
        expected_cost=total(cost)[:, 0],
        expected_revenue=total(revenue)[:, 0],
    )
    return rows[total(is_closed.astype(float)) > 0]


def _best_bids(beliefs: Beliefs, floor: Floats, country: Ints) -> Floats:
    """[sub-campaign, 1]. No country by itself spends over its campaign's daily budget."""
    portfolio = beliefs.portfolio
    bids = bid_grid(portfolio, beliefs.scales.usual_bid)
    curves = beliefs.curves(bids)
    richer = _mean_over_median(np.sqrt(beliefs.variance(bids[:, :1], on_value=1)))
    best = np.nan_to_num(curves.revenue * richer - floor * curves.cost).argmax(axis=1)
    budget = np.zeros(country.max() + 1)
    budget[country] = portfolio.campaigns.daily_budget[portfolio.subs.campaign]
    return np.take_along_axis(bids, affordable(best, curves.cost, country, budget)[:, None], 1)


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
