"""Condition every hotel's deviations on its own evidence, exactly and all at once."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from adsopt.domain.columns import Floats, Ints, group_codes, group_sums
from adsopt.models.hierarchy.layout import EffectLayout, Groups
from adsopt.models.hierarchy.stage import Evidence, Stage, StagePrior

JUMP_ODDS = 3  # acting on a fainter suspicion costs a steady market more than it saves
LEAST_GAIN = 6  # on less evidence than this, skewed counts would pass for jumps
SPILL = 0.01  # of a jump, to its rivals: a shock seldom falls just between two periods


@dataclass(frozen=True)
class Summary:
    """The evidence with each sub-campaign's own deviations integrated out."""

    information: Floats  # the entries of the hotels' blocks
    score: Floats  # [effect]
    own_fit: Floats  # [sub-campaign, own feature], if all shared effects were 0
    own_gain: Floats  # [sub-campaign, own feature, feature]: how shared effects displace that fit
    own_covariance: Floats

    @classmethod
    def of(cls, evidence: Evidence, layout: EffectLayout, variances: Mapping[str, float]) -> Self:
        own, slots = layout.own_features, layout.slot_feature
        weighted = (evidence.features * evidence.precision(variances)[:, :, None]).mT
        information, score = weighted @ evidence.features, weighted @ evidence.response[:, :, None]
        own_prior = np.diag([1 / variances[term.name] for term in layout.own_terms])
        own_rows = information.take(own, axis=1)  # unlike indexing, take leaves rows contiguous
        covariance = np.linalg.inv(own_rows.take(own, axis=2) + own_prior)
        fit, gain = covariance @ score.take(own, axis=1), covariance @ own_rows
        information -= own_rows.mT @ gain
        score -= own_rows.mT @ fit
        slot_pairs = slots[:, None] * information.shape[1] + slots
        return cls(
            information=_scattered(
                layout.pairs, information.reshape(len(information), -1).take(slot_pairs, axis=1)
            ),
            score=_scattered(layout.effects, score[:, slots, 0]),
            own_fit=fit[:, :, 0],
            own_gain=gain,
            own_covariance=np.asarray(covariance),
        )


def _scattered(places: Ints, values: Floats) -> Floats:
    return np.bincount(places.ravel(), values.ravel()).astype(float, copy=False)


@dataclass(frozen=True)
class Posterior:
    layout: EffectLayout
    summary: Summary
    prior_mean: Floats  # [effect]
    prior_variance: Floats
    covariance: sparse.csr_array  # of the effects; a block a hotel

    @classmethod
    def of(cls, layout: EffectLayout, summary: Summary, mean: Floats, variance: Floats) -> Self:
        entries = summary.information.copy()
        entries[layout.diagonal] += 1 / variance
        ends = np.cumsum(layout.block_sizes**2)
        for end, size in zip(ends.tolist(), layout.block_sizes.tolist(), strict=True):
            block = entries[end - size * size : end].reshape(size, size)
            block[:] = np.linalg.inv(block)
        return cls(layout, summary, mean, variance, layout.block_diagonal(entries))

    def loosened(self, extra: Floats) -> Self:
        if not extra.any():
            return self
        return self.of(self.layout, self.summary, self.prior_mean, self.prior_variance + extra)

    def about(self, prior_mean: Floats) -> Self:
        return replace(self, prior_mean=prior_mean)

    @cached_property
    def effects(self) -> Floats:
        pull = self.summary.score + self.prior_mean / self.prior_variance
        return np.asarray(self.covariance @ pull)

    @cached_property
    def own_deviations(self) -> Floats:
        return self.summary.own_fit - (self.summary.own_gain @ self._shared[:, :, None])[:, :, 0]

    @cached_property
    def weights(self) -> Floats:
        """[sub-campaign, feature]"""
        weights = self._shared.copy()
        weights[:, self.layout.own_features] += self.own_deviations
        return weights

    @property
    def slope(self) -> Floats:
        """Of the log evidence in each effect's prior mean."""
        return (self.effects - self.prior_mean) / self.prior_variance

    @property
    def curvature(self) -> Floats:
        """Likewise its curvature, which says how much the evidence knows of the effect."""
        unexplained = self.covariance.data[self.layout.diagonal] / self.prior_variance
        return np.asarray(np.maximum(1 - unexplained, 0) / self.prior_variance)

    def variance(self, features: Floats) -> Floats:
        """Of features · weights, as [sub-campaign, cell]."""
        own, through = self._parts(features)
        return own + self.shared_variance(through)

    def shared_variance(self, loadings: Floats) -> Floats:
        """Of loadings · the effects that a sub-campaign shares, as [sub-campaign, cell]."""
        slots = loadings.take(self.layout.slot_feature, axis=2)
        return np.asarray(np.vecdot(slots @ self._slot_covariance, slots))

    def variance_of_totals(self, loadings: Floats) -> Floats:
        """Of each campaign's sum of loadings · weights: [sub, total, feature] to [campaign, total].

        Errors that sub-campaigns share add up in it, and independent ones cancel.
        """
        layout, groups = self.layout, self.layout.groups
        own, through = self._parts(loadings)
        slots = through.mT.take(layout.slot_feature, axis=1)
        place, places = groups.campaign_place[groups.campaign], groups.campaign_place.max() + 1
        rows = (layout.effects * places + place[:, None]).ravel()
        summed = group_sums(rows, slots.reshape(len(rows), -1), len(layout.term) * places)
        spread = (self.covariance @ summed.reshape(len(layout.term), -1)).reshape(summed.shape)
        shared = np.vecdot(spread.take(rows, axis=0).reshape(slots.shape).mT, slots.mT)
        return group_sums(groups.campaign, own + shared, len(groups.campaign_place))

    @cached_property
    def _slot_covariance(self) -> Floats:
        return np.asarray(self.covariance.data.take(self.layout.pairs))

    @cached_property
    def _shared(self) -> Floats:
        return np.asarray(self.effects[self.layout.effects] @ self.layout.slot_to_feature)

    def _parts(self, features: Floats) -> tuple[Floats, Floats]:
        """The variance from own deviations, and the loadings left on shared effects."""
        own = features.take(self.layout.own_features, axis=2)
        variance = np.vecdot(own @ self.summary.own_covariance, own)
        return variance, features - own @ self.summary.own_gain


def condition(stage: Stage, groups: Groups, prior: StagePrior) -> Posterior:
    """The Laplace approximation, which is exact where the evidence is linear."""
    layout = EffectLayout(stage, groups)
    unseen = [(0.0, prior.variances[name]) for _, name in layout.market_terms]
    market = np.array(list(map(prior.effects.get, layout.market_labels, unseen)))
    mean, doubt = (layout.parents @ market).T
    usual = usual_variances(layout, prior.variances) + doubt
    summary = Summary.of(stage.linearise(None), layout, prior.variances)
    posterior = Posterior.of(layout, summary, mean, usual)
    variance = usual + jump_variances(posterior)
    for _ in range(stage.rounds - 1):
        summary = Summary.of(stage.linearise(posterior.weights), layout, prior.variances)
        posterior = Posterior.of(layout, summary, mean, variance)
    return posterior


def usual_variances(layout: EffectLayout, variances: Mapping[str, float]) -> Floats:
    return np.asarray(np.array([variances[term.name] for term in layout.terms])[layout.term])


def jump_variances(posterior: Posterior) -> Floats:
    """Extra prior variance for the effects that have probably jumped.

    The posterior is one that allows for no jump.
    """
    layout, slope, curvature = posterior.layout, posterior.slope, posterior.curvature
    jumps = [(t.jump.chance, t.jump.sd**2) if t.jump else (0.0, 0.0) for t in layout.terms]
    chance, size = np.array(jumps)[layout.term].T
    gain = 1 + size * curvature
    log_bayes_factor = (slope**2 * size / gain - np.log(gain)) / 2
    odds = chance * np.exp(np.minimum(log_bayes_factor, 600))  # more could overflow
    odds *= gain > LEAST_GAIN
    rivals = group_codes(layout.term, layout.member)  # one jump is enough to explain one shock
    total = np.bincount(rivals, odds)[rivals]
    return np.asarray(size * (total > JUMP_ODDS) * (odds / (1 + total) + SPILL))
