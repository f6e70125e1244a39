"""Take documents out of search without losing them. Indexing a new version brings one back."""

from collections.abc import Collection as Names

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from search import signals
from search.index import writing
from search.models import Document, Job
from search.models.documents import GRACE_PERIOD


def from_files(collection_id: int, names: Names[str]) -> QuerySet[Document]:
    """The documents of those names, and those inside files of those names."""
    return Document.objects.filter(Q(source__in=names) | Q(origin__in=names), collection=collection_id)


@transaction.atomic
def withdraw(collection_id: int, documents: QuerySet[Document], reason: Document.Withdrawal) -> None:
    writing.lock(collection_id)
    if reason == Document.Withdrawal.UNREADABLE:  # which must not make a vanished one stay for ever
        documents = documents.filter(withdrawn=None)
    if documents.exclude(withdrawal=reason).update(withdrawn=timezone.now(), withdrawal=reason):
        signals.passages_replaced.send(Document, collection_id=collection_id)


@transaction.atomic
def put_back(collection_id: int, documents: QuerySet[Document]) -> int:
    """As they were last read. Returns how many."""
    writing.lock(collection_id)
    if count := documents.update(withdrawn=None, withdrawal=""):
        signals.passages_replaced.send(Document, collection_id=collection_id)
    return count


def expired() -> QuerySet[Document]:
    """Those whose grace period is over, unless they are just coming back."""
    returning = Job.objects.filter(collection=OuterRef("collection"), source=OuterRef("source"), status__in=Job.PENDING)
    return Document.objects.filter(
        ~Exists(returning), withdrawal=Document.Withdrawal.VANISHED, withdrawn__lt=timezone.now() - GRACE_PERIOD
    )
