"""Replay: ask the log's questions again, and compute their candidates' features with the code that serves.

Nothing that was said about the question in hand takes part, and a leakage filter keeps out the votes that this can
have influenced. Other questions' fixes lift their passages, but none holds, since that is alike under any release.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from feedback.fixes import carrying
from feedback.fixes.carrying import Exemplar
from feedback.fixes.exemplars import bearing_on
from feedback.memory import lookup
from feedback.memory.judgments import JudgmentSet
from feedback.memory.leakage import LeakageFilter
from feedback.memory.nudges import nudge_feature
from feedback.memory.similarity import key_of
from feedback.schemas.features import FEEDBACK_FEATURES, FIX, NUDGE, MemoryFeatures
from feedback.stats import Array
from feedback.training.dataset import TrainingQuery
from search.core.conversation import own_words
from search.core.question import Question
from search.core.vectors import Floats
from search.inference import cache
from search.models import Index
from search.pipeline.evidence import EvidenceStage
from search.pipeline.resources import Resources

Columns = Mapping[str, Array]  # by feature, a value for each candidate

_RIVALS = 10


class VectorShifts(Protocol):
    def products(self, vector: Floats, leakage: LeakageFilter) -> Iterable[tuple[int, float]]: ...


@dataclass(frozen=True)
class Candidates:
    """One question's candidates."""

    asked: TrainingQuery
    passages: list[int]
    documents: list[int]
    columns: Columns  # without the nudge
    vector: Floats
    novelty: float  # one less its similarity to the nearest question that a person voted on
    raw: Sequence[Mapping[str, float]] = ()  # each passage's `Evidence.features`

    @property
    def scores(self) -> dict[int, float]:
        """By passage, with the default weights and no feedback."""
        search = (column for name, column in self.columns.items() if name not in FEEDBACK_FEATURES)
        return dict(zip(self.passages, sum(search, np.zeros(len(self.passages))).tolist(), strict=True))

    def features(self, shifts: VectorShifts | None) -> Columns:
        nudges = nudge_feature(shifts.products(self.vector, _leakage_filter(self.asked))) if shifts else {}
        return {**self.columns, NUDGE: np.array([nudges.get(pk, 0.0) for pk in self.passages])}

    def name_rivals(self) -> None:
        """Set each approved passage against the best others, as a pin is set against those that were shown."""
        scores = np.array(list(self.scores.values())) + self.columns.get(FIX, 0)
        rivals = [self.passages[row] for row in np.argsort(-scores)[:_RIVALS]]
        approved = {pk for choice in self.asked.choices for pk in choice.named if choice.values[pk] > 0.5}
        for choice in self.asked.choices:
            if len(choice.values) == 1:
                choice.values.update((pk, 0.0) for pk in rivals if pk not in approved)

    def marks(self, values: Mapping[int, float]) -> tuple[list[int], Array]:
        """The rows that have these values, and the values."""
        rows = [row for row, pk in enumerate(self.passages) if pk in values]
        return rows, np.array([values[self.passages[row]] for row in rows])


class _Recalled(NamedTuple):
    """What other questions' feedback says of one. It is the same for every candidate release."""

    memory: Mapping[int, MemoryFeatures]
    exemplars: Sequence[Exemplar]
    novelty: float


class Replay:
    def __init__(
        self,
        index: Index,
        base: Resources,
        judgments: JudgmentSet,
        trust: Mapping[int, float],
        exemplars: Sequence[Exemplar],
    ) -> None:
        """`base` has the live index's encoder, which the memory's vectors are from."""
        self._index, self._base, self._trust = index, base, trust
        self._judged = [judged for judged in judgments.ballots if trust.get(judged.voter)]
        self._keys = {topic: " ".join(sorted(terms)) for topic, terms in judgments.terms.items()}
        self._exemplars = [(key_of(one.question), one) for one in exemplars]
        self._recalled: dict[tuple[str, str], _Recalled] = {}

    def candidates(self, query: TrainingQuery, stage: EvidenceStage) -> Candidates:
        if (query.key, query.text) not in self._recalled:
            self._recalled[query.key, query.text] = self._recall(query)
        memory, exemplars, novelty = self._recalled[query.key, query.text]
        lifts = _lifts(stage.resources, query.text, exemplars)
        supported = sorted((pk for pk in memory if memory[pk].wide_support), key=lambda pk: -memory[pk].wide_support)
        labelled = {pk for choice in query.choices for pk in choice.values}
        also = [*supported[: lookup.MOST_BOOSTED], *lifts, *labelled]
        candidates = stage.candidates(query.text, Question(query.text), also=also)
        rows = [
            item.features
            | memory.get(item.passage.id, MemoryFeatures())._asdict()
            | {FIX: lifts.get(item.passage.id, 0)}
            for item in candidates
        ]
        names = dict.fromkeys(name for row in rows for name in row)
        return Candidates(
            query,
            passages=[item.passage.id for item in candidates],
            documents=[item.passage.document for item in candidates],
            columns={name: np.array([row.get(name, 0.0) for row in rows]) for name in names},
            vector=self._base.vector(query.text),
            novelty=novelty,
            raw=[item.features | item.raw for item in candidates],
        )

    def _recall(self, query: TrainingQuery) -> _Recalled:
        leakage = _leakage_filter(query)
        allowed = {
            (judged.voter, judged.topic)
            for judged in self._judged
            if leakage.allows(self._keys[judged.topic], judged.provenance)
        }
        memory, votes, similarities = lookup.compute_features(
            self._index, self._base, query.text, self._trust, allowed=allowed
        )
        key = key_of(query.text)
        exemplars = bearing_on(self._base, query.text, [one for its_key, one in self._exemplars if its_key != key])
        vector, calibration = self._base.vector(query.text), self._base.calibration
        likeness = [similarities[vote.topic].whole for vote in votes if vote.voter > 0]
        likeness += (calibration.similarity(float(one.vector @ vector)) ** 2 for one in exemplars[:1])
        return _Recalled(memory, exemplars, novelty=1 - max(likeness, default=0.0))


def _lifts(resources: Resources, question: str, exemplars: Sequence[Exemplar]) -> dict[int, float]:
    if not exemplars:
        return {}
    cache.prefetch(resources.encoder(), [one.question for one in exemplars])
    embedded = [one._replace(vector=resources.vector(one.question)) for one in exemplars]
    return carrying.lifts(resources, own_words(question), embedded)


def _leakage_filter(query: TrainingQuery) -> LeakageFilter:
    return LeakageFilter(query.key, query.provenance)
