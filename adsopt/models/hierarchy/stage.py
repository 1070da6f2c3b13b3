"""How one stage of the funnel is described to the hierarchy."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np
from pydantic import BaseModel

from adsopt.domain.columns import Floats, Ints

OWN = "sub-campaign"


@dataclass(frozen=True)
class Jump:
    """Now and then a deviation is far larger than usual: a shock, or a hotel with bad data."""

    chance: float
    sd: float


@dataclass(frozen=True)
class Term:
    """How the weights of a block of features differ between the members of one level."""

    block: str
    level: str  # OWN, or one of Groups.within_hotels
    sd: float  # the guess from which learning starts
    market: Mapping[str, float] = field(default_factory=dict)  # levels that shift its mean, by sd
    jump: Jump | None = None
    is_learned: bool = True

    @property
    def name(self) -> str:
        return f"{self.block} by {self.level}"


@dataclass(frozen=True)
class Evidence:
    """Observations as [sub-campaign, cell], linearised: response = features · weights + noise."""

    features: Floats  # [sub-campaign, cell, feature]
    response: Floats
    sampling_variance: Floats  # infinite where there is no observation
    scatter: Mapping[str, Floats]  # what multiplies each learned variance, for over-dispersion

    def precision(self, variances: Mapping[str, float]) -> Floats:
        extra = sum(variances[name] * scale for name, scale in self.scatter.items())
        return 1 / (self.sampling_variance + extra)


Linearise = Callable[[Floats | None], Evidence]  # about given weights, or else about the data


class StagePrior(BaseModel, frozen=True):
    """What the market has taught about one stage."""

    variances: dict[str, float]
    effects: dict[str, tuple[float, float]]  # each market effect's mean and variance, by label


@dataclass(frozen=True)
class Stage:
    terms: tuple[Term, ...]
    scatter_sd: Mapping[str, float]
    widths: Mapping[str, int]  # the blocks of features, in order
    linearise: Linearise
    rounds: int = 2  # of Newton's method

    def columns(self, block: str) -> Ints:
        earlier = list(self.widths)[: list(self.widths).index(block)]
        start = sum(self.widths[name] for name in earlier)
        return np.arange(start, start + self.widths[block])

    def first_guess(self) -> StagePrior:
        sds = {term.name: term.sd for term in self.terms} | dict(self.scatter_sd)
        for term in self.terms:
            sds |= {f"{term.block} by {level}": sd for level, sd in term.market.items()}
        return StagePrior(variances={name: sd**2 for name, sd in sds.items()}, effects={})


def widths(blocks: Mapping[str, Floats]) -> dict[str, int]:
    return {name: block.shape[-1] for name, block in blocks.items()}


def stack(blocks: Mapping[str, Floats], shape: tuple[int, ...]) -> Floats:
    """Lay blocks side by side as [sub-campaign, cell, feature]; `shape` gives the first two."""
    spread = [np.broadcast_to(block, (*shape, block.shape[-1])) for block in blocks.values()]
    return np.concatenate(spread, axis=-1)


def predict(features: Floats, weights: Floats) -> Floats:
    return (features @ weights[:, :, None])[:, :, 0]
