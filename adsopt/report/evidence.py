"""The evidence for each estimate: what was observed, and how much was borrowed from the market."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from adsopt.domain.advice import INTERVAL_SDS
from adsopt.domain.columns import Floats, ratio
from adsopt.models.funnel.exposure import cell_days
from adsopt.models.funnel.model import FunnelModel
from adsopt.models.hierarchy.posterior import Posterior

# Each estimate, and the stages of the funnel whose levels multiply into it.
STAGES = {
    "clicks": ("demand", "click rate"),
    "price": ("price",),
    "booking_rate": ("booking rate",),
    "booking_worth": ("booking worth",),
    "value": ("booking rate", "booking worth"),
}


def own_shares(model: FunnelModel, weights: Floats) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A column own_<estimate> for each: by sub-campaign, and by campaign with these weights.

    It is the share of the prior variance that the hotel's own rows remove. For a plain average,
    that would be the weight on the hotel's figure against the market's.
    """
    stages = {name: model.funnel.stages[name] for names in STAGES.values() for name in names}
    priors = {name: _prior(stage) for name, stage in stages.items()}

    def shares(variance: Callable[[Posterior], Floats]) -> pd.DataFrame:
        after = {name: variance(stage)[:, 0] for name, stage in stages.items()}
        before = {name: variance(prior)[:, 0] for name, prior in priors.items()}
        columns = {}
        for estimate, names in STAGES.items():
            left, whole = (np.sum([each[n] for n in names], axis=0) for each in (after, before))
            columns[f"own_{estimate}"] = np.clip(1 - ratio(left, whole, np.nan), 0, 1)
        return pd.DataFrame(columns)

    return (
        shares(lambda stage: stage.variance(_level(stage))),
        shares(lambda stage: stage.variance_of_totals(_level(stage) * weights[:, None, None])),
    )


def estimates(model: FunnelModel, bid: Floats) -> pd.DataFrame:
    """By sub-campaign: each estimate at this bid, with its 90% interval."""
    bids, stages = bid[:, None], model.funnel.stages
    curves = model.curves(bids)
    clicks, price = curves.clicks[:, 0], ratio(curves.cost, curves.clicks, np.nan)[:, 0]
    rate, worth = (stages[name] for name in STAGES["value"])
    figures = {
        "clicks": (clicks, model.variance(bids, on_clicks=1)),
        "price": (price, model.variance(bids, on_price=1)),
        "booking_rate": (model.booking_rate, rate.variance(_level(rate))),
        "booking_worth": (model.booking_worth, worth.variance(_level(worth))),
        "value": (model.value_per_click, model.variance(bids, on_value=1)),
    }
    columns: dict[str, Floats] = {}
    for name, (mean, variance) in figures.items():
        spread = np.exp(half_width(variance[:, 0]))
        columns |= {name: mean, f"{name}_low": mean / spread, f"{name}_high": mean * spread}
    return pd.DataFrame(columns)


def half_width(log_variance: Floats) -> Floats:
    """Half the width of a central 90% interval, on a log scale."""
    return np.asarray(INTERVAL_SDS * np.sqrt(np.maximum(log_variance, 0)))


def counts(model: FunnelModel) -> pd.DataFrame:
    """By sub-campaign: sums over the window, and over the longer history of bookings."""
    traffic, bookings = model.portfolio.traffic, model.portfolio.bookings
    tables = {
        "window_days": days_observed(model),
        "window_clicks": traffic.clicks,
        "window_cost": traffic.cost,
        "memory_clicks": bookings.clicks,
        "memory_bookings": bookings.conversions,
        "memory_revenue": bookings.conversion_value,
    }
    return pd.DataFrame({name: table.sum(axis=1) for name, table in tables.items()})


def days_observed(model: FunnelModel) -> Floats:
    """Days as [sub-campaign, cell], including the days of zeros that publishers leave out."""
    return np.maximum(cell_days(model.portfolio), model.portfolio.traffic.days)


def _level(stage: Posterior) -> Floats:
    """Loadings that pick each sub-campaign's level, which is its first weight."""
    loadings = np.zeros_like(stage.weights)[:, None]
    loadings[..., 0] = 1
    return loadings


def _prior(stage: Posterior) -> Posterior:
    """The stage with the variances that it had before any of the hotel's rows were seen."""
    layout, summary = stage.layout, stage.summary
    # The evidence leaves (1 - gain) of the prior covariance of a sub-campaign's own deviations.
    left = np.eye(len(layout.own_features)) - summary.own_gain[:, :, layout.own_features]
    own_prior = np.linalg.solve(left, summary.own_covariance)
    entries = np.zeros(len(summary.information))
    entries[layout.diagonal] = stage.prior_variance
    blank = replace(summary, own_gain=0 * summary.own_gain, own_covariance=np.asarray(own_prior))
    return replace(stage, summary=blank, covariance=layout.block_diagonal(entries))
