"""One stage of the funnel as a regression: its random effects, features and likelihood.

A *cell* is one observation of a sub-campaign: a sum over several days.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np
from pydantic import BaseModel

from adsopt.domain.columns import Floats, Ints
from adsopt.models.priors import Term

Blocks = dict[str, Floats]  # features by name; each broadcasts to [sub-campaign, cell, feature]


@dataclass(frozen=True)
class Observations:
    """[sub-campaign, cell], linearised so that response = features · weights + Gaussian noise."""

    features: Floats  # [sub-campaign, cell, feature]
    response: Floats
    sampling_variance: Floats  # infinite where there is no observation
    overdispersion: Mapping[str, Floats]  # each cell's multiple of the variance of that name

    def precision(self, variances: Mapping[str, float]) -> Floats:
        extra = sum(variances[name] * scale for name, scale in self.overdispersion.items())
        return 1 / (self.sampling_variance + extra)


# Linearises the data about the given weights or, given None, about a rough estimate.
Likelihood = Callable[[Floats | None], Observations]


class StagePrior(BaseModel, frozen=True):
    """The parameters of one stage that all hotels share."""

    variances: dict[str, float]
    effects: dict[str, tuple[float, float]]  # each market effect's mean and variance, by label


@dataclass(frozen=True)
class Stage:
    terms: tuple[Term, ...]
    blocks: Blocks  # only their order and their widths are read
    linearise: Likelihood
    overdispersion_sds: Mapping[str, float] = field(default_factory=dict)
    newton_steps: int = 2
    # The first weight is the level on the bidding day. These blocks' effects add to it, by these
    # loadings, so their features are differences from that day.
    level_loadings: Blocks = field(default_factory=dict)

    def columns(self, block: str) -> Ints:
        widths = [features.shape[-1] for features in self.blocks.values()]
        return np.flatnonzero(np.repeat(list(self.blocks), widths) == block)

    def initial_prior(self) -> StagePrior:
        sds = {term.name: term.sd for term in self.terms} | dict(self.overdispersion_sds)
        for term in self.terms:
            sds |= {f"{term.block} by {level}": sd for level, sd in term.market_sds.items()}
        return StagePrior(variances={name: sd**2 for name, sd in sds.items()}, effects={})


def stack(blocks: Blocks, shape: tuple[int, ...]) -> Floats:
    """Lay blocks side by side as [sub-campaign, cell, feature]; `shape` gives the first two."""
    spread = [np.broadcast_to(block, (*shape, block.shape[-1])) for block in blocks.values()]
    return np.concatenate(spread, axis=-1)


def predict(features: Floats, weights: Floats) -> Floats:
    return (features @ weights[:, :, None])[:, :, 0]
