"""Finding a collection's documents by name."""

from collections.abc import Sequence

from django.db.models import Q, QuerySet

from search import access
from search.models import Collection, Document

OFFERED = 30


def matching_documents(user: access.Viewer, collection: Collection, words: str) -> QuerySet[Document]:
    documents = access.documents(user, collection).defer("text", "layout")
    for word in words.split()[:10]:
        documents = documents.filter(Q(title__icontains=word) | Q(source__icontains=word))
    return documents


def choices(
    user: access.Viewer, collections: Sequence[Collection], chosen: Sequence[str], words: str = ""
) -> list[tuple[str, bool]]:
    """For the source filter: what is ticked already, then other sources that match."""
    others: list[str] = []
    for collection in collections:
        matching = matching_documents(user, collection, words).exclude(source__in=chosen)
        others += matching.order_by("source").values_list("source", flat=True)[:OFFERED]
    offered = list(dict.fromkeys(others))[:OFFERED]
    return [*((source, True) for source in chosen), *((source, False) for source in offered)]
