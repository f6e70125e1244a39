"""Whether the memory predicts feedback that it has not seen, and so how far it may move other people's results.

Each person's ballot is predicted from the others that it cannot have influenced (see `occasions`). A logistic model of
which passage a person preferred gives the worth of support and of objection in units of the search's own score. They
are used as far as they then order the ballots better. Agents' ballots help to predict, and are never the test.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from feedback.memory.ballots import Ballot, Box
from feedback.memory.signals import Signals
from feedback.memory.tally import tally
from feedback.statistics import fit_pairs, mean_and_error, pairs_of

FEWEST_BALLOTS = 8
_PRIOR = np.array([2.0, 0.0, 0.0])  # log-odds for the score, support and objection
_LEAST_FOR_SCORE = 1.0  # people mostly speak up where the score is wrong, which makes it look worthless
_MOST_WEIGHT = 2.0
_SCALES = (0.5, 1.0, 1.5)
_SURE = 2.0  # standard errors


@dataclass(frozen=True)
class Proof:
    support: float = 0.0
    objection: float = 0.0
    ballots: int = 0  # that it was tested on
    gain: float = 0.0  # in nDCG over those ballots
    error: float = 0.0  # the standard error of the gain

    @property
    def holds(self) -> bool:
        return bool(self.support or self.objection)

    @property
    def weights(self) -> Signals:
        return Signals(self.support, self.objection)


@dataclass(frozen=True)
class _Test:
    features: NDArray[np.float64]  # a row for each passage: its score, its support and minus its objection
    values: NDArray[np.float64]
    weight: float


def prove(box: Box, trust: Mapping[int, float]) -> Proof:
    peoples = (ballot for ballot in box.ballots if ballot.voter > 0 and trust.get(ballot.voter))
    tests = [test for ballot in peoples if (test := _test(box, ballot, trust))]
    if len(tests) < FEWEST_BALLOTS:
        return Proof(ballots=len(tests))
    fitted = fit_pairs(*pairs_of([(test.features, test.values, test.weight) for test in tests]), _PRIOR)
    worth = np.maximum(fitted[1:], 0) / max(fitted[0], _LEAST_FOR_SCORE)
    before, tried = np.array([_ndcg(test, np.zeros(2)) for test in tests]), []
    for scale in _SCALES:
        weights = np.minimum(scale * worth, _MOST_WEIGHT)
        gains = np.array([_ndcg(test, weights) for test in tests]) - before
        gain, error = mean_and_error(gains, np.array([test.weight for test in tests]))
        tried.append((gain - _SURE * error, gain, error, weights.round(3).tolist()))
    surely, gain, error, (support, objection) = max(tried)
    return Proof(support * (surely > 0), objection * (surely > 0), len(tests), round(gain, 4), round(error, 4))


def _test(box: Box, ballot: Ballot, trust: Mapping[int, float]) -> _Test | None:
    """Passages that were left alone stand in only where the votes have nothing else to be compared with."""
    marks = {passage: mark for passage, mark in ballot.marks.items() if mark.value}
    if len({mark.value for mark in marks.values()}) < 2:
        marks = ballot.marks
    if len({mark.value for mark in marks.values()}) < 2:
        return None
    rows = []
    for passage, mark in marks.items():
        others = box.others(ballot, passage, predicting=True)
        support, objection = tally(((voter, like * value) for voter, like, value in others), trust)
        rows.append((mark.score, support, -objection))
    return _Test(np.array(rows), np.array([mark.value for mark in marks.values()]), trust[ballot.voter])


def _ndcg(test: _Test, weights: NDArray[np.float64]) -> float:
    gains = test.values - test.values.min()
    discounts = np.array([1 / math.log2(rank + 2) for rank in range(len(gains))])
    order = np.argsort(-(test.features @ np.r_[1, weights]), kind="stable")
    return float(gains[order] @ discounts / (np.sort(gains)[::-1] @ discounts))
