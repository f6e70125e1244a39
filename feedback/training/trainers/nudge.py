"""NUDGE-M (Zeighami et al., 2024): a passage's vector moves a bounded way towards the questions that it answered.

The shifts lie beside the index, which stays as it is; a ranker learns how far they go. A question counts by how
credible its judgment is, so one slip among good labels moves little.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from feedback.memory.label_noise import chances
from feedback.memory.leakage import LeakageFilter
from feedback.memory.nudges import UNRELATED
from feedback.models import Nudge, Release
from feedback.training.dataset import Judgments, TrainingQuery
from feedback.training.replay import Candidates
from search.core.vectors import Floats
from search.index.corpus import PostgresCorpus
from search.models import Index

_CREDIBLE = 0.1


def credence(choice: Judgments, scores: Mapping[int, float]) -> dict[int, float]:
    """The weight of each liked passage as an example."""
    marks = {pk: (2 * value - 1, scores[pk]) for pk, value in choice.values.items() if pk in scores}
    return {pk: chance * choice.values[pk] * choice.weight for pk, chance in chances(marks).items() if marks[pk][0] > 0}


def credible(choice: Judgments, scores: Mapping[int, float]) -> dict[int, float]:
    """The same, without those that are likely slips."""
    return {pk: weight for pk, weight in credence(choice, scores).items() if weight >= _CREDIBLE * choice.weight}


@dataclass(frozen=True)
class Shifts:
    passages: list[int]
    questions: Sequence[TrainingQuery]
    vectors: Floats  # theirs
    weights: Any  # a sparse matrix of passages by questions
    events: dict[int, set[int]]  # by passage

    def only(self, passages: Set[int]) -> "Shifts":
        rows = [row for row, pk in enumerate(self.passages) if pk in passages]
        return replace(self, passages=[self.passages[row] for row in rows], weights=self.weights[rows])

    def products(self, vector: Floats, leakage: LeakageFilter) -> Iterable[tuple[int, float]]:
        """Passages' shifts times a question's vector, as the shifts would be with only the allowed feedback."""
        allowed = [leakage.allows(query.key, query.provenance) for query in self.questions]
        # A shift is no longer than its pull, so only passages whose pulls reach that far need to be worked out.
        rows = np.flatnonzero(self.weights @ np.where(allowed, self.vectors @ vector, 0) > UNRELATED)
        products = _clip_norm(self.weights[rows].multiply(allowed) @ self.vectors) @ vector
        return zip((self.passages[row] for row in rows), products.tolist(), strict=True)

    def store(self, release: Release, index: Index) -> None:
        passages = {passage.id: passage for passage in PostgresCorpus(index).passages(self.passages)}
        rows = (
            Nudge(
                release=release,
                document_id=p.document,
                passage=pk,
                quote=p.text,
                events=sorted(self.events[pk]),
                shift=shift,
            )
            for pk, shift in zip(self.passages, _clip_norm(self.weights @ self.vectors), strict=True)
            if (p := passages.get(pk))
        )
        Nudge.objects.bulk_create(rows, 500)


def fit(pools: Sequence[Candidates], upto: int) -> Shifts:
    """From the feedback up to that event."""
    from scipy.sparse import dok_array

    cells, events = defaultdict[tuple[int, int], float](float), defaultdict[int, set[int]](set)
    for column, pool in enumerate(pools):
        for choice in pool.asked.preferences:
            if choice.events and choice.events[0] <= upto:
                for pk, weight in credence(choice, pool.scores).items():
                    cells[pk, column] += weight
                    events[pk].add(choice.named[pk])
    rows = {pk: row for row, pk in enumerate(events)}
    weights = dok_array((len(rows), len(pools)), dtype=np.float32)
    for (pk, column), weight in cells.items():
        weights[rows[pk], column] = min(1, weight)
    queries, vectors = [pool.asked for pool in pools], np.array([pool.vector for pool in pools])
    return Shifts(list(rows), queries, vectors, weights.tocsr(), dict(events))


def _clip_norm(pulls: Floats) -> Floats:
    return pulls / np.maximum(1, np.sqrt(np.einsum("...i,...i", pulls, pulls)))[..., None]
