"""NUDGE-M (Zeighami et al., 2024): a passage's vector moves a bounded way towards the questions that it answered.

The shifts lie beside the index, which stays as it is; a ranker learns how far they go. A question counts by how
credible its judgment is, so one slip among good labels moves little.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from django.db import connection
from django.db.models import Exists, OuterRef
from pgvector.django import MaxInnerProduct

from feedback.memory.label_noise import chances
from feedback.models import Nudge, Release
from feedback.training.dataset import Judgments, TrainingQuery
from search.core.vectors import Floats
from search.index.corpus import PostgresCorpus
from search.models import Index, Passage

UNRELATED = 0.15  # a shift adds only as far as its product with the question exceeds this
MOST = 30  # shifts that count for one question

_WITHDRAWN = """
DELETE FROM feedback_nudge WHERE release_id IN (SELECT id FROM feedback_release WHERE collection_id = %s) AND EXISTS (
    SELECT FROM unnest(events) AS used(id) WHERE NOT EXISTS (
        SELECT FROM feedback_event WHERE id = used.id AND NOT blanked
    ) OR EXISTS (SELECT FROM feedback_event WHERE retracts_id = used.id)
)
"""


def credence(choice: Judgments, scores: Mapping[int, float]) -> dict[int, float]:
    """The weight of each liked passage as an example."""
    marks = {pk: (2 * value - 1, scores[pk]) for pk, value in choice.values.items() if pk in scores}
    return {pk: each * choice.values[pk] * choice.weight for pk, each in chances(marks).items() if marks[pk][0] > 0}


@dataclass(frozen=True)
class Shifts:
    passages: list[int]
    questions: Sequence[TrainingQuery]
    vectors: Floats  # theirs
    weights: Any  # a sparse matrix of passages by questions
    events: dict[int, set[int]]  # by passage

    @classmethod
    def of(
        cls,
        asked: Sequence[TrainingQuery],
        vectors: Mapping[str, Floats],
        scores: Mapping[str, Mapping[int, float]],
        upto: int,
    ) -> "Shifts":
        from scipy.sparse import dok_array

        cells, events = defaultdict[tuple[int, int], float](float), defaultdict[int, set[int]](set)
        for column, question in enumerate(asked):
            for choice in (each for each in question.preferences if each.events[0] <= upto):
                for pk, weight in credence(choice, scores[question.key]).items():
                    cells[pk, column] += weight
                    events[pk].add(choice.named[pk])
        rows, weights = (
            {pk: row for row, pk in enumerate(events)},
            dok_array((len(events), len(asked)), dtype=np.float32),
        )
        for (pk, column), weight in cells.items():
            weights[rows[pk], column] = min(1, weight)
        return cls(list(rows), asked, np.array([vectors[each.key] for each in asked]), weights.tocsr(), dict(events))

    def only(self, passages: Set[int]) -> "Shifts":
        rows = [row for row, pk in enumerate(self.passages) if pk in passages]
        return replace(self, passages=[self.passages[row] for row in rows], weights=self.weights[rows])

    def gains(self, vector: Floats, asked: TrainingQuery | None = None) -> dict[int, float]:
        """What the shifts add to passages' products with a question, from the pulls that may predict `asked`."""
        fair = [not asked or (q.key != asked.key and q.occasion.may_predict(asked.occasion)) for q in self.questions]
        # A shift is no longer than its pull, so only passages whose pulls reach that far need to be worked out.
        rows = np.flatnonzero(self.weights @ (self.vectors @ vector * fair) > UNRELATED)
        products = bounded(self.weights[rows].multiply(fair) @ self.vectors) @ vector
        best = (at for at in np.argsort(-products)[:MOST] if products[at] > UNRELATED)
        return {self.passages[rows[at]]: float(products[at]) - UNRELATED for at in best}

    def store(self, release: Release, index: Index) -> None:
        found = {each.id: each for each in PostgresCorpus(index).passages(self.passages)}
        rows = (
            Nudge(
                release=release,
                document_id=p.document,
                passage=pk,
                quote=p.text,
                events=sorted(self.events[pk]),
                shift=shift,
            )
            for pk, shift in zip(self.passages, bounded(self.weights @ self.vectors), strict=True)
            if (p := found.get(pk))
        )
        Nudge.objects.bulk_create(rows, 500)


def bounded(pulls: Floats) -> Floats:
    return pulls / np.maximum(1, np.sqrt(np.einsum("...i,...i", pulls, pulls)))[..., None]


def served(release: Release, vector: Floats) -> dict[int, float]:
    """As `Shifts.gains`, from what was stored."""
    rows = release.nudges.annotate(distance=MaxInnerProduct("shift", vector)).order_by("distance")
    return {pk: -far - UNRELATED for pk, far in rows.values_list("passage", "distance")[:MOST] if -far > UNRELATED}


def follow(index: Index) -> None:
    """Drop the shifts that rest on withdrawn feedback, and find the others' passages again in a changed index."""
    with connection.cursor() as cursor:
        cursor.execute(_WITHDRAWN, [index.collection_id])
    present, corpus = Passage.objects.filter(index=index, pk=OuterRef("passage")), PostgresCorpus(index)
    nudges = Nudge.objects.filter(~Exists(present), release__collection=index.collection_id)
    for nudge in nudges.filter(release__encoder=index.encoder).defer("shift"):
        row, successor = Nudge.objects.filter(pk=nudge.pk), corpus.successor(nudge.document_id, nudge.quote)
        row.update(passage=successor) if successor else row.delete()
