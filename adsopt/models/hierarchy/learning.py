"""Learn a stage's variances and market effects from many hotels, by maximum evidence."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spsolve

from adsopt.domain.columns import Floats
from adsopt.models.hierarchy.layout import EffectLayout, Groups
from adsopt.models.hierarchy.posterior import Posterior, Summary, jump_variances, usual_variances
from adsopt.models.hierarchy.stage import Evidence, Stage, StagePrior, predict

GUESS_WEIGHT = 1.5  # a first guess of a variance counts as this many well-measured deviations
WILD = 5**2  # no one deviation counts for more variances than this, so none can set a variance
JUMPED_EFFECT = 4**2  # in variances: a market effect beyond this has jumped, and teaches none
JUMPED_PRIOR = 10  # nor does a shared effect whose prior a jump widened by this many variances

# A variance's name, the squared deviations found, and how many the evidence could measure.
Tally = tuple[str, float, float]


def learn(
    stage: Stage, groups: Groups, rounds: int, start: StagePrior | None = None
) -> tuple[StagePrior, Posterior]:
    """Each round takes a Newton step in the effects, and MacKay's step in the variances."""
    layout = EffectLayout(stage, groups)
    guess, start = stage.first_guess().variances, start or stage.first_guess()
    variances = start.variances
    market = np.array([start.effects.get(label, (0.0, 0.0))[0] for label in layout.market_labels])
    weights = None
    for _ in range(rounds):
        evidence = stage.linearise(weights)
        usual = usual_variances(layout, variances)
        summary = Summary.of(evidence, layout, variances)
        posterior = Posterior.of(layout, summary, layout.parents @ market, usual)
        jumps = jump_variances(posterior)
        posterior = posterior.loosened(jumps)
        market, doubt = _step_market(posterior, market, variances)
        posterior = posterior.about(np.asarray(layout.parents @ market))
        weights = posterior.weights
        tallies = [
            *_tally_market(layout, market, doubt, variances),
            *_tally_shared(posterior, usual, jumps),
            *_tally_own(posterior, variances),
            *_tally_scatter(posterior, evidence, variances),
        ]
        variances = guess | _pooled(tallies, guess)
    effects = zip(layout.market_labels, zip(market, doubt, strict=True), strict=True)
    return StagePrior(variances=variances, effects=dict(effects)), posterior


def _step_market(
    posterior: Posterior, market: Floats, variances: Mapping[str, float]
) -> tuple[Floats, Floats]:
    """The market effects that best explain all hotels, and each one's variance given the rest."""
    layout, parents = posterior.layout, posterior.layout.parents
    # Where campaigns can jump so can the market: an effect past two sds widens its own prior.
    can_jump = np.array([term.jump is not None for term, _ in layout.market_terms])
    usual = np.array([variances[name] for _, name in layout.market_terms])
    precision = 1 / (usual + can_jump * 3 * np.maximum(0, market**2 - 4 * usual))
    pull = sparse.diags_array(1 / posterior.prior_variance) @ parents
    curvature = parents.T @ pull - pull.T @ (posterior.covariance @ pull)
    curvature = sparse.csc_array(curvature + sparse.diags_array(precision))
    step = spsolve(curvature, parents.T @ posterior.slope - precision * market)
    return market + step, 1 / curvature.diagonal()


def _tally_market(
    layout: EffectLayout, market: Floats, doubt: Floats, variances: Mapping[str, float]
) -> Iterator[Tally]:
    for (term, name), mean, variance in zip(layout.market_terms, market, doubt, strict=True):
        if term.is_learned and not (term.jump and mean**2 > JUMPED_EFFECT * variances[name]):
            yield name, mean**2, max(0, 1 - variance / variances[name])


def _tally_shared(posterior: Posterior, usual: Floats, jumps: Floats) -> Iterator[Tally]:
    layout = posterior.layout
    ordinary = jumps < JUMPED_PRIOR * usual
    surprise = np.minimum(usual * posterior.slope**2, WILD)
    squares = np.bincount(layout.term, ordinary * usual * surprise)
    measured = np.bincount(layout.term, ordinary * usual * posterior.curvature)
    for number, term in enumerate(layout.terms):
        if term.is_learned:
            yield term.name, squares[number], measured[number]


def _tally_own(posterior: Posterior, variances: Mapping[str, float]) -> Iterator[Tally]:
    doubt = np.diagonal(posterior.summary.own_covariance, axis1=1, axis2=2)
    doubt = doubt + posterior.shared_variance(posterior.summary.own_gain)
    for place, term in enumerate(posterior.layout.own_terms):
        if term.is_learned:
            measured = np.sum(1 - doubt[:, place] / variances[term.name])
            squares = posterior.own_deviations[:, place] ** 2
            yield term.name, np.minimum(squares, WILD * variances[term.name]).sum(), measured


def _tally_scatter(
    posterior: Posterior, evidence: Evidence, variances: Mapping[str, float]
) -> Iterator[Tally]:
    precision = evidence.precision(variances)
    residual = evidence.response - predict(evidence.features, posterior.weights)
    surprise = np.minimum(precision * residual**2, WILD)
    unexplained = 1 - precision * posterior.variance(evidence.features)
    for name, scale in evidence.scatter.items():
        share = variances[name] * scale * precision
        yield name, variances[name] * np.sum(share * surprise), np.sum(share * unexplained)


def _pooled(tallies: list[Tally], guess: Mapping[str, float]) -> dict[str, float]:
    sums: defaultdict[str, Floats] = defaultdict(lambda: np.zeros(2))
    for name, squares, measured in tallies:
        sums[name] += (squares, measured)
    return {
        name: (squares + GUESS_WEIGHT * guess[name]) / (measured + GUESS_WEIGHT)
        for name, (squares, measured) in sums.items()
    }
