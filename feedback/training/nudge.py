"""NUDGE-M (Zeighami et al., 2024): a passage's vector moves a bounded way towards the questions that it answered.

The shifts lie beside the index, which stays as it is; a ranker learns how far they go. A question counts by how
credible its judgment is, so one slip among good labels moves little.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, replace

import numpy as np
from django.db import connection
from django.db.models import Exists, OuterRef
from pgvector.django import MaxInnerProduct

from feedback.memory.credence import chances
from feedback.models import Nudge, Release
from feedback.training.examples import Asked, Choice
from search.index.corpus import PostgresCorpus
from search.inference.runtime import Floats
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


def credence(choice: Choice, scores: Mapping[int, float]) -> dict[int, float]:
    """The weight of each liked passage as an example."""
    marks = {pk: (2 * value - 1, scores[pk]) for pk, value in choice.values.items() if pk in scores}
    return {pk: each * choice.values[pk] * choice.weight for pk, each in chances(marks).items() if marks[pk][0] > 0}


@dataclass(frozen=True)
class Shifts:
    passages: list[int]
    pulls: Floats  # for each passage, the weighted sum of its questions' vectors
    weights: dict[str, dict[int, float]]  # by question, then by row
    events: dict[int, set[int]]  # by passage

    @classmethod
    def of(
        cls, asked: Sequence[Asked], vectors: Mapping[str, Floats], scores: Mapping[str, Mapping[int, float]], upto: int
    ) -> "Shifts":
        rows: dict[int, int] = {}
        weights, events = defaultdict[str, dict[int, float]](dict), defaultdict[int, set[int]](set)
        for question in asked:
            for choice in (each for each in question.preferences if each.events[0] <= upto):
                for pk, weight in credence(choice, scores[question.key]).items():
                    row, own = rows.setdefault(pk, len(rows)), weights[question.key]
                    own[row] = min(1, own.get(row, 0) + weight)
                    events[pk].add(choice.named[pk])
        pulls = np.zeros((len(rows), len(next(iter(vectors.values())))), np.float32)
        for key, own in weights.items():
            pulls[list(own)] += np.outer(list(own.values()), vectors[key])
        return cls(list(rows), pulls, dict(weights), dict(events))

    def only(self, passages: Set[int]) -> "Shifts":
        there = np.array([pk in passages for pk in self.passages], bool)
        weights = {key: {row: each for row, each in own.items() if there[row]} for key, own in self.weights.items()}
        return replace(self, pulls=self.pulls * there[:, None], weights=weights)

    def gains(self, vector: Floats, without: str = "") -> dict[int, float]:
        """What the shifts add to passages' products with a question. `without` names it, to leave out its own pull."""
        pulls, own = self.pulls, self.weights.get(without, {})
        products = bounded(pulls) @ vector
        for row, weight in own.items():
            products[row] = bounded(pulls[row] - weight * vector) @ vector
        best = np.argsort(-products)[:MOST]
        return {self.passages[row]: float(products[row]) - UNRELATED for row in best if products[row] > UNRELATED}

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
            for pk, shift in zip(self.passages, bounded(self.pulls), strict=True)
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
