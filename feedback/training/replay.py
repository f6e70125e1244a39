"""Replay: ask the log's questions again, and compute their candidates' features with the code that serves.

A leakage filter keeps out all that was said about the question in hand, and anything that this can have influenced.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from feedback.memory import lookup
from feedback.memory.judgments import JudgmentSet
from feedback.memory.leakage import LeakageFilter
from feedback.memory.nudges import nudge_feature
from feedback.schemas.features import FEEDBACK_FEATURES, NUDGE, MemoryFeatures
from feedback.stats import Array
from feedback.training.dataset import TrainingQuery
from search.core.question import Question
from search.core.vectors import Floats
from search.models import Index
from search.pipeline.evidence import EvidenceStage
from search.pipeline.resources import Resources

Columns = Mapping[str, Array]  # by feature, a value for each candidate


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

    def marks(self, values: Mapping[int, float]) -> tuple[list[int], Array]:
        """The rows that have these values, and the values."""
        rows = [row for row, pk in enumerate(self.passages) if pk in values]
        return rows, np.array([values[self.passages[row]] for row in rows])


class Replay:
    def __init__(self, index: Index, base: Resources, judgments: JudgmentSet, trust: Mapping[int, float]) -> None:
        """`base` has the live index's encoder, which the memory's vectors are from."""
        self._index, self._base, self._trust = index, base, trust
        self._judged = [judged for judged in judgments.ballots if trust.get(judged.voter)]
        self._keys = {topic: " ".join(sorted(terms)) for topic, terms in judgments.terms.items()}

    def candidates(self, query: TrainingQuery, stage: EvidenceStage) -> Candidates:
        vector, leakage = self._base.vector(query.text), _leakage_filter(query)
        allowed = {
            (judged.voter, judged.topic)
            for judged in self._judged
            if leakage.allows(self._keys[judged.topic], judged.provenance)
        }
        memory, votes, similarities = lookup.compute_features(
            self._index, self._base, query.text, self._trust, allowed=allowed
        )
        supported = sorted((pk for pk in memory if memory[pk].wide_support), key=lambda pk: -memory[pk].wide_support)
        labelled = {pk for choice in query.choices for pk in choice.values}
        also = [*supported[: lookup.MOST_BOOSTED], *labelled]
        candidates = stage.candidates(query.text, Question(query.text), also=also)
        rows = [item.features | memory.get(item.passage.id, MemoryFeatures())._asdict() for item in candidates]
        names = dict.fromkeys(name for row in rows for name in row)
        return Candidates(
            query,
            passages=[item.passage.id for item in candidates],
            documents=[item.passage.document for item in candidates],
            columns={name: np.array([row.get(name, 0.0) for row in rows]) for name in names},
            vector=vector,
            novelty=1 - max((similarities[vote.topic].whole for vote in votes if vote.voter > 0), default=0.0),
            raw=[item.features | item.raw for item in candidates],
        )


def _leakage_filter(query: TrainingQuery) -> LeakageFilter:
    return LeakageFilter(query.key, query.provenance)
