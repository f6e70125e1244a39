"""How far grades move other people's results: the worth of support and of objection, in units of the search's score.

They start from a prior that they help. Each person's ballot is then predicted from the others that it cannot have
influenced (see `leakage`), and a logistic model of which passage they preferred moves the weights from there. So
grades at random soon weigh nothing. Agents' ballots help to predict, and are never the test.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from feedback.memory.aggregate import noisy_or
from feedback.memory.judgments import JudgmentSet, QueryJudgments
from feedback.schemas.features import MemoryFeatures
from feedback.stats import fit_choices, mean_and_error, ndcg

_PRIOR = np.array([2.0, 2.0, 0.5])  # log-odds for the score, support and objection
_VARIANCE = np.array([4.0, 9.0, 9.0])
_SLIPS = 0.1  # the share of ballots that are taken to be at random
_LEAST_FOR_SCORE = 2.0  # people mostly speak up where the score is wrong, which makes it look worthless
_MOST_WEIGHT = 4.0
_FULL_GAIN = 0.02  # in nDCG, which earns the fitted weights in full
_PRIOR_GAIN, _PRIOR_BALLOTS = 0.04, 50


@dataclass(frozen=True)
class MemoryWeights:
    support: float = float(_PRIOR[1] / _PRIOR[0])
    objection: float = float(_PRIOR[2] / _PRIOR[0])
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
    if len(tests) < 2:
        return MemoryWeights()
    fitted = _fit(tests)
    worth = np.minimum(fitted[1:3] / max(fitted[0], _LEAST_FOR_SCORE), _MOST_WEIGHT)
    gains = np.array([_ndcg(test, worth) - _ndcg(test, np.zeros(2)) for test in tests])
    gain, error = mean_and_error(gains, np.array([test.weight for test in tests]))
    support, objection = (worth * _earned_share(gain, error, len(tests))).round(3).tolist()
    return MemoryWeights(support, objection, len(tests), round(gain, 4), round(error, 4))


def _earned_share(gain: float, error: float, ballots: int) -> float:
    """Ballots cannot show the harm to questions that are unlike them, so a slight gain on many is not worth much."""
    if gain < -error:
        return 0.0
    expected = (ballots * gain + _PRIOR_BALLOTS * _PRIOR_GAIN) / (ballots + _PRIOR_BALLOTS)
    return min(1.0, max(0.0, expected / _FULL_GAIN))


def _fit(tests: Sequence[_Test]) -> NDArray[np.float64]:
    """The likeliest log-odds, given the passage that each ballot prefers."""
    sizes, features = np.array([len(test.values) for test in tests]), np.concatenate([test.features for test in tests])
    most = max(test.weight for test in tests)
    liked = [test.values - test.values.min() for test in tests]
    shares = np.concatenate([test.weight / most * row / row.sum() for test, row in zip(tests, liked, strict=True)])
    return fit_choices(features, sizes, shares, _PRIOR, _VARIANCE, _SLIPS)


def _test(judgments: JudgmentSet, judged: QueryJudgments, trust: Mapping[int, float]) -> _Test | None:
    """Passages that were left alone stand in only where the votes have nothing else to be compared with."""
    marks = {passage: mark for passage, mark in judged.marks.items() if mark.value}
    if len({mark.value for mark in marks.values()}) < 2:
        marks = judged.marks
    if len({mark.value for mark in marks.values()}) < 2:
        return None
    rows = []
    for passage, mark in marks.items():
        others = judgments.others(judged, passage, predicting=True)
        support, objection = noisy_or(((voter, alike.reach * value) for voter, alike, value in others), trust)
        rows.append((mark.score, support, -objection))
    return _Test(np.array(rows), np.array([mark.value for mark in marks.values()]), trust[judged.voter])


def _ndcg(test: _Test, weights: NDArray[np.float64]) -> float:
    gains = test.values - test.values.min()
    order = np.argsort(-(test.features @ np.r_[1, weights]), kind="stable")
    return ndcg(gains[order])
