"""Ask the log's questions again, through the real search, and lay out the numbers that a ranker weighs.

The memory and the nudges are blind to the question in hand: nothing that was said about it helps to rank it, nor
anything that this can have influenced.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from feedback.memory import features
from feedback.memory.features import MemoryFeatures, Siblings, WeightedVote
from feedback.memory.judgments import JudgmentSet
from feedback.memory.lookup import MOST_LIFTED, NEIGHBOURS
from feedback.memory.similarity import Similarity, similarity, weighted_terms
from feedback.stats import Array
from feedback.training.dataset import TrainingQuery
from feedback.training.trainers.nudge import Shifts
from search.core.question import Question
from search.core.vectors import Floats
from search.pipeline.evidence import EvidenceStage
from search.pipeline.rank import fusion

# A sheet's columns: the parts of the search's score, the memory's signals, and the nudge.
FUSION, MEMORY, NUDGE = slice(0, 5), slice(5, 12), 12


@dataclass(frozen=True)
class Candidates:
    """One question's candidates."""

    asked: TrainingQuery
    passages: list[int]
    documents: list[int]
    columns: Array  # a row for each passage, without the nudge
    vector: Floats
    novelty: float  # one less its likeness to the most similar question with feedback
    signals: Sequence[Mapping[str, float]] = ()  # the raw ones, for each passage

    @property
    def scores(self) -> dict[int, float]:
        return dict(zip(self.passages, self.columns[:, FUSION].sum(1).tolist(), strict=True))

    def sheet(self, shifts: Shifts | None) -> Array:
        gains = shifts.gains(self.vector, self.asked) if shifts else {}
        return np.c_[self.columns, [gains.get(pk, 0) for pk in self.passages]]

    def marks(self, values: Mapping[int, float]) -> tuple[list[int], Array]:
        """The rows that have these values, and the values."""
        rows = [row for row, pk in enumerate(self.passages) if pk in values]
        return rows, np.array([values[self.passages[row]] for row in rows])


class BlindMemory:
    def __init__(self, box: JudgmentSet, trust: Mapping[int, float], siblings: Siblings) -> None:
        self._box, self._trust, self._siblings = box, trust, siblings
        self._ballots = [each for each in box.ballots if trust.get(each.voter)]
        self._votes = [features.cast(each.voter, each.topic, each.marks) for each in self._ballots]
        self._keys = [" ".join(sorted(box.terms[each.topic])) for each in self._ballots]
        self._vectors = np.array([box.vectors[each.topic] for each in self._ballots])

    def about(
        self, asked: TrainingQuery, vector: Floats, terms: Mapping[str, float]
    ) -> tuple[dict[int, MemoryFeatures], float]:
        """The signals for a question, and the likeness of the most similar one that a person judged."""
        if not self._ballots:
            return {}, 0.0
        cosines = self._vectors @ vector
        nearest: dict[bool, dict[int, Similarity]] = {False: {}, True: {}}  # people and agents each bring their own
        votes: list[WeightedVote] = []
        for at in np.argsort(-cosines).tolist():
            ballot = self._ballots[at]
            topic, own = ballot.topic, nearest[ballot.voter < 0]
            room = topic in own or len(own) < NEIGHBOURS
            if room and self._keys[at] != asked.key and ballot.occasion.may_predict(asked.occasion):
                own[topic] = similarity(float(cosines[at]), terms, self._box.terms[topic])
                votes += self._votes[at]
        closest = max((each.whole for each in nearest[False].values()), default=0.0)
        return features.memory_features(votes, nearest[True] | nearest[False], self._trust, self._siblings), closest


def pool(asked: TrainingQuery, finder: EvidenceStage, memory: BlindMemory, vector: Floats) -> Candidates:
    """`vector` is the question's, by the live index's encoder."""
    heard, closest = memory.about(asked, vector, weighted_terms(finder.resources.corpus, asked.text))
    liked = sorted((pk for pk in heard if heard[pk].wide_support), key=lambda pk: -heard[pk].wide_support)[:MOST_LIFTED]
    found = finder.ranked(asked.text, Question(asked.text), 1, [*liked, *_named(asked)])
    rows = [(*fusion.parts(item), *heard.get(item.passage.id, MemoryFeatures())) for item in found]
    ids, documents = [item.passage.id for item in found], [item.passage.document for item in found]
    return Candidates(
        asked,
        ids,
        documents,
        np.array(rows).reshape(len(found), NUDGE),
        vector,
        1 - closest,
        [item.signals for item in found],
    )


def shifts_of(pools: Sequence[Candidates], upto: int) -> Shifts:
    vectors, scores = {p.asked.key: p.vector for p in pools}, {p.asked.key: p.scores for p in pools}
    return Shifts.of([each.asked for each in pools], vectors, scores, upto)


def _named(asked: TrainingQuery) -> Iterable[int]:
    return {pk for choice in asked.choices for pk in choice.values}
