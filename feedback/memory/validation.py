"""Held-out validation: whether the memory predicts unseen feedback, and so how far it may move others' results.

Each person's ballot is predicted from the others that it cannot have influenced (see `leakage`). A logistic model of
which passage a person preferred gives the worth of support and of objection in units of the search's own score. They
are used if a likelihood-ratio test supports them and they order the ballots better. That needs far fewer ballots than
a test of the order alone, since a vote that confirms the best passage counts too.

What people read for a while is tested in the same way, with an allowance for its place in the list, which tells far
more where few correct anything. Agents' ballots help to predict, and are never the test.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from feedback.memory.aggregate import noisy_or
from feedback.memory.judgments import JudgmentSet, QueryJudgments
from feedback.schemas.features import MemoryFeatures
from feedback.stats import mean_and_error, ndcg

FEWEST_BALLOTS = 8
_PRIOR = np.array([2.0, 0.0, 0.0, 1.0])  # log-odds for the score, support, objection, and a reading's log of 1/place
_VARIANCE = np.array([4.0, 64.0, 64.0, 0.25])
_SLIPS = 0.1  # the share of ballots that are taken to be at random
_LEAST_FOR_SCORE = 2.0  # people mostly speak up where the score is wrong, which makes it look worthless
_MOST_WEIGHT = 4.0
_SURE = 2.5  # nats: the ballots are twelve times as likely with the memory, which chance gives about once in thirty


@dataclass(frozen=True)
class MemoryWeights:
    support: float = 0.0
    objection: float = 0.0
    ballots: int = 0  # that it was tested on
    gain: float = 0.0  # in nDCG over those ballots
    error: float = 0.0  # the standard error of the gain

    @property
    def holds(self) -> bool:
        return bool(self.support or self.objection)

    @property
    def weights(self) -> MemoryFeatures:
        return MemoryFeatures(self.support, self.objection)


@dataclass(frozen=True)
class _Test:
    features: NDArray[np.float64]  # a row for each passage: as in `_PRIOR`, with minus its objection
    values: NDArray[np.float64]
    weight: float


def fit_and_test(judgments: JudgmentSet, trust: Mapping[int, float]) -> MemoryWeights:
    peoples = (judged for judged in judgments.ballots if judged.voter > 0 and trust.get(judged.voter))
    tests = [test for judged in peoples if (test := _test(judgments, judged, trust))]
    if len(tests) < FEWEST_BALLOTS:
        return MemoryWeights(ballots=len(tests))
    readings = (reading for reading in judgments.readings if trust.get(reading.voter))
    read = [test for reading in readings if (test := _test(judgments, reading, trust, read=True))]
    (_, without), (fitted, loss) = (_fit([*tests, *read], memory) for memory in (False, True))
    worth = np.minimum(fitted[1:3] / max(fitted[0], _LEAST_FOR_SCORE), _MOST_WEIGHT).round(3)
    gains = np.array([_ndcg(test, worth) - _ndcg(test, np.zeros(2)) for test in tests])
    gain, error = mean_and_error(gains, np.array([test.weight for test in tests]))
    holds = without - loss >= _SURE and gain > (-error if len(read) > len(tests) else 0)
    support, objection = worth.tolist() if holds else (0.0, 0.0)
    return MemoryWeights(support, objection, len(tests), round(gain, 4), round(error, 4))


def _fit(tests: Sequence[_Test], memory: bool) -> tuple[NDArray[np.float64], float]:
    """Conditional logit (McFadden, 1974) of the passage that each ballot prefers: its log-odds, and their loss."""
    from scipy.optimize import minimize

    sizes = np.array([len(test.values) for test in tests])
    starts, features = sizes.cumsum() - sizes, np.concatenate([test.features for test in tests])
    most = max(test.weight for test in tests)
    liked = [test.values - test.values.min() for test in tests]
    shares = np.concatenate([test.weight / most * row / row.sum() for test, row in zip(tests, liked, strict=True)])

    def loss(weights: NDArray[np.float64]) -> float:
        logits = features @ weights
        odds = np.exp(logits - np.maximum.reduceat(logits, starts).repeat(sizes))
        chances = (1 - _SLIPS) * odds / np.add.reduceat(odds, starts).repeat(sizes) + _SLIPS / sizes.repeat(sizes)
        return float(((weights - _PRIOR) ** 2 / _VARIANCE).sum() / 2 - shares @ np.log(chances))

    best = minimize(loss, _PRIOR, bounds=[(0, None), *[(0, None if memory else 0)] * 2, (0, None)])
    return best.x, float(best.fun)


def _test(
    judgments: JudgmentSet, judged: QueryJudgments, trust: Mapping[int, float], read: bool = False
) -> _Test | None:
    """Passages that were left alone stand in only where the votes have nothing else to be compared with."""
    marks = {passage: mark for passage, mark in judged.marks.items() if mark.value}
    if len({mark.value for mark in marks.values()}) < 2:
        marks = judged.marks
    if len({mark.value for mark in marks.values()}) < 2:
        return None
    rows = []
    for place, (passage, mark) in enumerate(marks.items(), 1):
        others = judgments.others(judged, passage, predicting=True)
        support, objection = noisy_or(((voter, like * value) for voter, like, value in others), trust)
        rows.append((mark.score, support, -objection, -math.log(place) if read else 0.0))
    return _Test(np.array(rows), np.array([mark.value for mark in marks.values()]), trust[judged.voter])


def _ndcg(test: _Test, weights: NDArray[np.float64]) -> float:
    gains = test.values - test.values.min()
    order = np.argsort(-(test.features @ np.r_[1, weights, 0]), kind="stable")
    return ndcg(gains[order])
