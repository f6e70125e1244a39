"""Listwise training of the linear ranker, on labels that may be slips: one weight for each feature.

No weight may be negative. People mostly speak up where a ranking is wrong, and a free fit would turn it round.
"""

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from feedback.memory.label_noise import likelihood_ratio
from feedback.memory.validation import MemoryWeights
from feedback.schemas.features import FEEDBACK_FEATURES, FIX, NUDGE
from feedback.schemas.release_config import BUILT_IN_FEATURES, ReleaseConfig
from feedback.stats import Array, fit_noisy_choices
from feedback.training.dataset import FOLDS
from feedback.training.replay import Candidates, Columns
from search.pipeline.rank.linear import LinearRanker

_LOG_ODDS = 3.0  # for each unit of the base score
_STRENGTH = 2.0  # of the pull towards the start. A weaker one fits the log better, and new subjects worse
_LEAST = 0.1  # of their default weights that these keep, for the questions that nobody has asked yet
_NEVER_DROPPED = ("keyword", "dense")
_LEAST_FOR_FIXES = 0.7  # those that are made tomorrow must still carry
# A trained ranker's memory weights take the place of the two that the memory's validation fits.
_REPLACED_BY = {"support": "close_support", "objection": "close_objection"}


@dataclass(frozen=True)
class Fitted:
    ranker: LinearRanker
    by_fold: Sequence[LinearRanker]  # as fitted without each fold


class _List(NamedTuple):
    """The candidates that someone judged for one question."""

    features: Array
    ratios: Array  # see `fit_noisy_choices`
    weight: float
    fold: int


def fit(pools: Sequence[Candidates], features: Sequence[Columns], start: Fitted, parts: Set[str]) -> Fitted:
    """Trains the weights of these parts. The rest keep their proportions to one another."""
    names = [
        *BUILT_IN_FEATURES,
        *sorted(set(start.ranker.weights).union(*features, [FIX]).difference(BUILT_IN_FEATURES)),
    ]
    matrices = [_feature_matrix(columns, names) for columns in features]
    lists = [one for pool, matrix in zip(pools, matrices, strict=True) for one in _lists(pool, matrix)]
    free = np.array([name not in _REPLACED_BY and ("nudge" if name == NUDGE else "ranker") in parts for name in names])
    least = np.r_[_LEAST, np.where(np.isin(names, _NEVER_DROPPED), _LEAST, 0)[free]]
    of_search = ~np.isin(names, FEEDBACK_FEATURES)
    spread = np.concatenate([matrix[:10] - matrix[:10].mean(0) for matrix in matrices if len(matrix)])[:, of_search]
    has_fixes = any(matrix[:, names.index(FIX)].any() for matrix in matrices)

    def train(ranker: LinearRanker, some: Sequence[_List]) -> LinearRanker:
        by_name = {name: ranker.weight(name) for name in names}
        if "ranker" in parts:
            for old, new in _REPLACED_BY.items():
                by_name |= {old: 0.0, new: by_name[new] + by_name[old]}
        if not (spread.any() and some):
            return LinearRanker(by_name)
        initial = np.array(list(by_name.values()))
        # The first coefficient scales all that is not free.
        basis = np.c_[np.where(free, 0, initial), np.eye(len(free))[:, free]]
        (sharpness,) = _fit(some, initial[:, None], np.array([_LOG_ODDS]), np.ones(1))
        weights = basis @ _fit(some, basis, sharpness * np.r_[1, initial[free]], sharpness * least)
        # Back to the scale of the base score, on which the cut-off and the answerer's choices are set.
        weights *= spread.sum(1).std() / max((spread @ weights[of_search]).std(), 1e-9)
        fitted = dict(zip(names, weights.tolist(), strict=True))
        return LinearRanker(fitted | {FIX: max(fitted[FIX], _LEAST_FOR_FIXES) if has_fixes else by_name[FIX]})

    without = [train(start.by_fold[fold], [one for one in lists if one.fold != fold]) for fold in range(FOLDS)]
    return Fitted(train(start.ranker, lists), without)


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


def _lists(pool: Candidates, matrix: Array) -> Iterator[_List]:
    for choice in pool.asked.preferences:
        rows, values = pool.marks(choice.values)
        if len(set(values)) > 1:
            ratios = np.array([likelihood_ratio(2 * value - 1) for value in values])
            yield _List(matrix[rows], ratios, choice.weight * pool.asked.stands_for, pool.asked.fold)


def _fit(lists: Sequence[_List], basis: Array, prior: Array, least: Array) -> Array:
    """The coefficients of the basis's columns."""
    features, ratios, shares, _ = zip(*lists, strict=True)
    rows, sizes = np.concatenate(features) @ basis, [len(own) for own in ratios]
    return fit_noisy_choices(rows, np.concatenate(ratios), sizes, np.array(shares), prior, _STRENGTH, least)
