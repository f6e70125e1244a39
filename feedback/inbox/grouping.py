"""Online clustering of the inbox's questions by need. Its functions raise Unavailable while the encoder is down."""

from django.db.models import QuerySet
from pgvector.django import CosineDistance

from feedback.fixes.need import SAME_NEED, Need
from feedback.memory.similarity import wording_key
from feedback.models import InboxEntry
from search.core.conversation import MARK
from search.models import Index
from search.pipeline.resources import Resources

_NEIGHBOURS = 8  # wordings
_MEMBERS = 30  # of an item's wordings, which a new one must not contrast with


def find_item(resources: Resources, entries: QuerySet[InboxEntry], question: str) -> int | None:
    """The item with the same words, or else the nearest with the same need and no wording that contrasts."""
    if same := entries.filter(key=wording_key(question)).values_list("item", flat=True).last():
        return same
    need = Need(resources, question)
    for wording, item in nearest(resources, question, entries, _NEIGHBOURS):
        both_ways = (need, wording), (Need(resources, wording), question)
        if not all(one.could_reach(SAME_NEED, other) for one, other in both_ways):
            continue
        if not all(one.chance(other) >= SAME_NEED for one, other in both_ways):
            continue
        members = entries.filter(item=item).values_list("question", flat=True).distinct()
        if not any(map(need.contrasts_with, members[:_MEMBERS])):
            return item
    return None


def nearest(resources: Resources, question: str, entries: QuerySet[InboxEntry], most: int) -> list[tuple[str, int]]:
    """The `most` nearest wordings, each with its item. A follow-up is like no other."""
    if MARK in question or not resources.encoder().reads(question):
        return []
    distance = CosineDistance("vector", resources.vector(question))
    rows = entries.exclude(question__contains=MARK).values_list("question", "item").annotate(distance=distance)
    return [(wording, item) for wording, item, _ in rows.distinct().order_by("distance", "item")[:most]]


def renew_vectors(index: Index, resources: Resources) -> None:
    """For a new encoder."""
    outdated = InboxEntry.objects.filter(collection=index.collection_id).exclude(encoder=index.encoder)
    for question in outdated.values_list("question", flat=True).distinct():
        outdated.filter(question=question).update(encoder=index.encoder, vector=resources.vector(question))
