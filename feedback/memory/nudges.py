"""NUDGE's stored shifts of passage vectors: the feature that they give, and their upkeep."""

from collections.abc import Iterable

from django.db import connection
from django.db.models import Exists, OuterRef
from pgvector.django import MaxInnerProduct

from feedback.models import Nudge, Release
from search.core.vectors import Floats
from search.index.corpus import PostgresCorpus
from search.models import Index, Passage

UNRELATED = 0.15  # a shift adds only as far as its product with the question exceeds this
_TOP_K = 30  # shifts that count for one question

_WITHDRAWN = """
DELETE FROM feedback_nudge WHERE release_id IN (SELECT id FROM feedback_release WHERE collection_id = %s) AND EXISTS (
    SELECT FROM unnest(events) AS used(id) WHERE NOT EXISTS (
        SELECT FROM feedback_event WHERE id = used.id AND NOT blanked
    ) OR EXISTS (SELECT FROM feedback_event WHERE retracts_id = used.id)
)
"""


def nudge_feature(products: Iterable[tuple[int, float]]) -> dict[int, float]:
    """By passage, from each passage's shift times the question's vector. For serving and for training."""
    largest = sorted(products, key=lambda pair: -pair[1])[:_TOP_K]
    return {passage: product - UNRELATED for passage, product in largest if product > UNRELATED}


def stored_products(release: Release, vector: Floats) -> Iterable[tuple[int, float]]:
    rows = release.nudges.annotate(distance=MaxInnerProduct("shift", vector)).order_by("distance")
    return ((passage, -distance) for passage, distance in rows.values_list("passage", "distance")[:_TOP_K])


def follow(index: Index) -> None:
    """Drop the shifts that rest on withdrawn feedback, and find the others' passages again in a changed index."""
    with connection.cursor() as cursor:
        cursor.execute(_WITHDRAWN, [index.collection_id])
    present, corpus = Passage.objects.filter(index=index, pk=OuterRef("passage")), PostgresCorpus(index)
    nudges = Nudge.objects.filter(~Exists(present), release__collection=index.collection_id)
    for nudge in nudges.filter(release__encoder=index.encoder).defer("shift"):
        row, successor = Nudge.objects.filter(pk=nudge.pk), corpus.successor(nudge.document_id, nudge.quote)
        row.update(passage=successor) if successor else row.delete()
