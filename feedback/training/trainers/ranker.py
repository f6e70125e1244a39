"""The ranker: one weight for each part of the search's score, each of the memory's signals, and the nudge.

No weight may be negative. People mostly speak up where a ranking is wrong, and a free fit would turn it round.
"""

from collections.abc import Sequence, Set
from dataclasses import astuple, dataclass, replace

import numpy as np

from feedback.memory.validation import MemoryWeights
from feedback.schemas.release_config import ReleaseConfig
from feedback.stats import Array, fit_pairs, pairs_of, surprise
from feedback.training.dataset import FOLDS
from feedback.training.replay import FUSION, MEMORY, NUDGE, Candidates
from search.pipeline.rank.fusion import Fusion

SLIPS = 0.05  # the share of preferences that are taken to be mistakes
_LOG_ODDS = 3.0  # for each unit of the stock score
_STRENGTHS = (3.0, 0.2, 0.01)  # of the pull towards the start: little feedback needs a strong one
_LEAST = 0.1  # of its stock weight that words and meaning each keep, for the questions that nobody has asked yet
_WORDS, _MEANING = 0, 2


@dataclass(frozen=True)
class Fitted:
    weights: Array
    by_fold: Array  # a row for each fold: the weights as fitted without it


def fit(pools: Sequence[Candidates], sheets: Sequence[Array], start: Fitted, parts: Set[str]) -> Fitted:
    """Trains the weights of these parts. The rest keep their proportions to one another."""
    free = np.zeros(NUDGE + 1, bool)
    free[FUSION] = free[MEMORY.start + 2 : MEMORY.stop] = "ranker" in parts
    free[NUDGE] = "nudge" in parts
    by_fold = [_pairs(pools, sheets, fold) for fold in range(FOLDS)]
    spread = np.concatenate([sheet[:10] - sheet[:10].mean(0) for sheet in sheets if len(sheet)])[:, FUSION]

    def trained(initial: Array, folds: Sequence[int]) -> Array:
        if "ranker" in parts:  # its own memory weights take the place of the proof's
            initial = initial.copy()
            initial[MEMORY.start + 2 : MEMORY.start + 4] += initial[MEMORY.start : MEMORY.start + 2]
            initial[MEMORY.start : MEMORY.start + 2] = 0
        # The first coefficient scales all that is not free.
        basis = np.c_[initial * ~free, np.eye(len(free))[:, free]]
        prior, least = _LOG_ODDS * np.r_[1, initial[free]], np.zeros(len(free))
        least[[_WORDS, _MEANING]] = _LEAST
        least = _LOG_ODDS * np.r_[_LEAST, least[free]]

        def on(some: Sequence[int], strength: float) -> Array:
            pairs, share = (np.concatenate([by_fold[fold][at] for fold in some]) for at in (0, 1))
            return basis @ fit_pairs(pairs @ basis, share, prior, strength, SLIPS, least)

        def loss(strength: float) -> float:
            fits = ((fold, on([other for other in folds if other != fold], strength)) for fold in folds)
            return sum(float(by_fold[fold][1] @ surprise(by_fold[fold][0] @ fit, SLIPS)) for fold, fit in fits)

        weights = on(folds, min(_STRENGTHS, key=loss))
        # Back to the scale of the stock score, on which the cut-off and the answerer's choices are set.
        return weights * spread.sum(1).std() / max((spread @ weights[FUSION]).std(), 1e-9) if spread.any() else initial

    without = [
        trained(start.by_fold[fold], [other for other in range(FOLDS) if other != fold]) for fold in range(FOLDS)
    ]
    return Fitted(trained(start.weights, range(FOLDS)), np.array(without))


def of(recipe: ReleaseConfig, proof: MemoryWeights) -> Fitted:
    weights = np.array([*astuple(recipe.fusion), *(recipe.memory or proof.weights), recipe.nudge])
    return Fitted(weights, np.array(recipe.by_fold or [weights] * FOLDS))


def scores(pools: Sequence[Candidates], sheets: Sequence[Array], fitted: Fitted) -> list[Array]:
    """Each question is scored by weights that were fitted without it."""
    return [sheet @ fitted.by_fold[pool.asked.fold] for pool, sheet in zip(pools, sheets, strict=True)]


def with_weights(recipe: ReleaseConfig, fitted: Fitted) -> ReleaseConfig:
    weights, by_fold = fitted.weights.round(3).tolist(), tuple(map(tuple, fitted.by_fold.round(3).tolist()))
    fusion, memory = Fusion(*weights[FUSION]), tuple(weights[MEMORY])
    return replace(recipe, fusion=fusion, memory=memory, nudge=weights[NUDGE], by_fold=by_fold)


def _pairs(pools: Sequence[Candidates], sheets: Sequence[Array], fold: int) -> tuple[Array, Array]:
    lists = [(np.zeros((0, NUDGE + 1)), np.zeros(0), 0.0)]
    for pool, sheet in zip(pools, sheets, strict=True):
        for choice in pool.asked.preferences if pool.asked.fold == fold else ():
            rows, values = pool.marks(choice.values)
            lists.append((sheet[rows], values, choice.weight))
    return pairs_of(lists)
