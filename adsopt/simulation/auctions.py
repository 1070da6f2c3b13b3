"""What a bid wins and pays, as a function of its ratio to the market price of a click."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy import special

from adsopt.domain.columns import Floats, Ints
from adsopt.simulation.recipe import Auction

RATIOS = np.geomspace(1 / 50, 50, 801)
VARIANTS = 128  # random curves drawn for each shape of auction

Curve = tuple[Floats, Floats, Floats]  # over RATIOS, in the order of Auctions' fields


@dataclass(frozen=True)
class Auctions:
    """Curves as [auction, ratio]. All are non-decreasing in the bid."""

    win_share: Floats  # of the eligible impressions
    prominence: Floats  # the click rate, as a share of the top slot's
    price: Floats  # of a click, over the market price

    def at(self, auction: Ints, ratio: Floats) -> Curve:
        """The three curves, interpolated. A ratio of 0 wins nothing."""
        log_ratio = np.log(np.clip(ratio, RATIOS[0], RATIOS[-1]) / RATIOS[0])
        place = log_ratio / np.log(RATIOS[1] / RATIOS[0])
        left = np.minimum(place.astype(int), len(RATIOS) - 2)
        along = place - left
        share, prominence, price = (
            curve[auction, left] * (1 - along) + curve[auction, left + 1] * along
            for curve in (self.win_share, self.prominence, self.price)
        )
        return share * (ratio >= RATIOS[0]), prominence, price


def _smooth(rng: Generator) -> Curve:
    """Second-price auction. Most rivals' bids are Weibull; a large agency adds a long tail."""
    shape, agency_share = rng.uniform(1.3, 3.2), rng.uniform(0.05, 0.35)

    def beaten(ratio: Floats) -> Floats:
        crowd = -np.expm1(-np.log(2) * ratio**shape)
        return np.asarray(
            (1 - agency_share) * crowd + agency_share * special.gammainc(2, ratio / 1.5)
        )

    lowest_slot = rng.uniform(0.4, 0.8)
    prominence = lowest_slot + (1 - lowest_slot) * beaten(RATIOS / 1.5)
    return beaten(RATIOS), prominence, _second_price(beaten(RATIOS))


def _ladder(rng: Generator) -> Curve:
    """First-price auction with slots. Each higher slot wins more; between slots nothing changes."""
    slots = rng.integers(3, 6)
    rises = np.r_[rng.uniform(0.3, 0.7), rng.uniform(1.35, 2, slots - 1)]
    reached = _win_chance(rises.cumprod(), log_sd=rng.uniform(0.03, 0.09))
    gains = rng.dirichlet(np.linspace(4, 3, slots))
    click_rates = rng.uniform(0.68, 0.85) ** np.arange(slots)[::-1]
    prominence = click_rates[0] + reached[:, 1:] @ np.diff(click_rates)
    return 0.03 * RATIOS / (RATIOS + 0.3) + 0.97 * reached @ gains, prominence, RATIOS


def _clumped(rng: Generator) -> Curve:
    """Second-price auction with a reserve price, whose rivals' bids cluster at a few prices."""
    reserve, clumps = rng.uniform(0.25, 0.55), rng.integers(2, 5)
    prices = np.r_[reserve, reserve + rng.gamma(2.5, 0.35, clumps)]
    clustered = _win_chance(prices, log_sd=0.025) @ rng.dirichlet(np.full(clumps + 1, 2.0))
    scattered = -np.expm1(-np.maximum(0, RATIOS - reserve))
    beaten = 0.8 * clustered + 0.2 * scattered
    return beaten, 0.7 + 0.3 * beaten, _second_price(beaten)


def _win_chance(prices: Floats, log_sd: float) -> Floats:
    """[ratio, price]: how often a bid beats a price that varies from search to search."""
    return np.asarray(special.ndtr(np.log(RATIOS[:, None] / prices) / log_sd))


def _second_price(beaten: Floats) -> Floats:
    """The mean of the rival bids that a bid beats."""
    weights = np.maximum(np.diff(beaten, prepend=0), 1e-12)
    return np.asarray(np.cumsum(weights * RATIOS) / np.cumsum(weights))


SHAPES: dict[Auction, Callable[[Generator], Curve]] = {
    "smooth": _smooth,
    "ladder": _ladder,
    "clumped": _clumped,
}


def draw_auctions(kind: Auction, campaign: Ints, rng: Generator) -> tuple[Auctions, Ints]:
    """The curves, and each sub-campaign's row in them. Each campaign has one shape."""
    shapes = list(SHAPES.values()) if kind == "mixed" else [SHAPES[kind]]
    curves = np.array([shape(rng) for shape in shapes for _ in range(VARIANTS)])
    auction = campaign % len(shapes) * VARIANTS + rng.integers(VARIANTS, size=len(campaign))
    return Auctions(*curves.transpose(1, 0, 2)), auction
