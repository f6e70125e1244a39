"""Pairwise training of the linear ranker: one weight for each feature that the candidates have.

No weight may be negative. People mostly speak up where a ranking is wrong, and a free fit would turn it round.
"""

from collections.abc import Sequence, Set
from dataclasses import dataclass

import numpy as np

from feedback.memory.validation import MemoryWeights
from feedback.schemas.features import FEEDBACK_FEATURES, FIX, NUDGE
from feedback.schemas.release_config import BUILT_IN_FEATURES, ReleaseConfig
from feedback.stats import Array, fit_pairs, pairs_of, surprise
from feedback.training.dataset import FOLDS
from feedback.training.measures import SLIPS
from feedback.training.replay import Candidates, Columns
from search.pipeline.rank.linear import LinearRanker

_LOG_ODDS = 3.0  # for each unit of the base score
_STRENGTHS = (3.0, 0.2, 0.01)  # of the pull towards the start: little feedback needs a strong one
_LEAST = 0.1  # of their default weights that these keep, for the questions that nobody has asked yet
_NEVER_DROPPED = ("keyword", "dense")
_LEAST_FOR_FIXES = 0.7  # those that are made tomorrow must still carry
# A trained ranker's memory weights take the place of the two that the memory's validation fits.
_REPLACED_BY = {"support": "wide_support", "objection": "wide_objection"}


@dataclass(frozen=True)
class Fitted:
    ranker: LinearRanker
    by_fold: Sequence[LinearRanker]  # as fitted without each fold


def fit(pools: Sequence[Candidates], features: Sequence[Columns], start: Fitted, parts: Set[str]) -> Fitted:
    """Trains the weights of these parts. The rest keep their proportions to one another."""
    names = [
        *BUILT_IN_FEATURES,
        *sorted(set(start.ranker.weights).union(*features, [FIX]).difference(BUILT_IN_FEATURES)),
    ]
    matrices = [_feature_matrix(columns, names) for columns in features]
    by_fold = [_pairs(pools, matrices, fold) for fold in range(FOLDS)]
    free = np.array([name not in _REPLACED_BY and ("nudge" if name == NUDGE else "ranker") in parts for name in names])
    least = _LOG_ODDS * np.r_[_LEAST, np.where(np.isin(names, _NEVER_DROPPED), _LEAST, 0)[free]]
    of_search = ~np.isin(names, FEEDBACK_FEATURES)
    spread = np.concatenate([matrix[:10] - matrix[:10].mean(0) for matrix in matrices if len(matrix)])[:, of_search]
    has_fixes = any(matrix[:, names.index(FIX)].any() for matrix in matrices)

    def train(ranker: LinearRanker, folds: Sequence[int]) -> LinearRanker:
        by_name = {name: ranker.weight(name) for name in names}
        if "ranker" in parts:
            for old, new in _REPLACED_BY.items():
                by_name |= {old: 0.0, new: by_name[new] + by_name[old]}
        if not spread.any():
            return LinearRanker(by_name)
        initial = np.array(list(by_name.values()))
        # The first coefficient scales all that is not free.
        basis = np.c_[np.where(free, 0, initial), np.eye(len(free))[:, free]]
        prior = _LOG_ODDS * np.r_[1, initial[free]]

        def fit_on(some: Sequence[int], strength: float) -> Array:
            pairs, share = (np.concatenate([by_fold[fold][at] for fold in some]) for at in (0, 1))
            return basis @ fit_pairs(pairs @ basis, share, prior, strength, SLIPS, least)

        def loss(strength: float) -> float:
            fits = ((fold, fit_on([other for other in folds if other != fold], strength)) for fold in folds)
            return sum(float(by_fold[fold][1] @ surprise(by_fold[fold][0] @ fit, SLIPS)) for fold, fit in fits)

        weights = fit_on(folds, min(_STRENGTHS, key=loss))
        # Back to the scale of the base score, on which the cut-off and the answerer's choices are set.
        weights *= spread.sum(1).std() / max((spread @ weights[of_search]).std(), 1e-9)
        fitted = dict(zip(names, weights.tolist(), strict=True))
        return LinearRanker(fitted | {FIX: max(fitted[FIX], _LEAST_FOR_FIXES) if has_fixes else by_name[FIX]})

    without = [train(start.by_fold[fold], [other for other in range(FOLDS) if other != fold]) for fold in range(FOLDS)]
    return Fitted(train(start.ranker, range(FOLDS)), without)


def from_config(config: ReleaseConfig, validated: MemoryWeights) -> Fitted:
    ranker = config.ranker(validated.weights)
    return Fitted(ranker, [LinearRanker(weights) for weights in config.by_fold] or [ranker] * FOLDS)


def scores(pools: Sequence[Candidates], features: Sequence[Columns], fitted: Fitted) -> list[Array]:
    """Out of fold: a question is scored by weights that were fitted without it."""
    return [fitted.by_fold[pool.asked.fold].score(columns) for pool, columns in zip(pools, features, strict=True)]


def with_weights(config: ReleaseConfig, fitted: Fitted) -> ReleaseConfig:
    return config.with_ranker(fitted.ranker, fitted.by_fold)


def _feature_matrix(columns: Columns, names: Sequence[str]) -> Array:
    absent = np.zeros_like(columns[NUDGE])
    return np.column_stack([columns.get(name, absent) for name in names])


def _pairs(pools: Sequence[Candidates], matrices: Sequence[Array], fold: int) -> tuple[Array, Array]:
    lists = [(matrices[0][:0], np.zeros(0), 0.0)]  # a fold may be empty
    for pool, matrix in zip(pools, matrices, strict=True):
        for choice in pool.asked.preferences if pool.asked.fold == fold else ():
            rows, values = pool.marks(choice.values)
            lists.append((matrix[rows], values, choice.weight * pool.asked.stands_for))
    return pairs_of(lists)
