"""The questions that fixes are for."""

from collections.abc import Iterable

from django.db.models import Exists, OuterRef, Q, QuerySet

from feedback.memory.similarity import wording_key
from feedback.memory.topics import topic_of
from feedback.models import Fix, Wording
from search.models import Index

OWN = Q(event=None, fits=True)  # those that a fix was made for. The others are learned


def add_wordings(index: Index, fix: Fix, questions: Iterable[str], **fields: object) -> None:
    by_key = {wording_key(question): question for question in questions}
    Wording.objects.bulk_create(
        Wording(collection_id=fix.collection_id, fix=fix, topic=topic_of(index, question), key=key, **fields)
        for key, question in by_key.items()
    )


def learned(fix: Fix) -> QuerySet[Wording]:
    """Those that count for everyone, for the fix or against it."""
    return Wording.objects.filter(fix=fix, shared=True).exclude(OWN)


def vetoes() -> QuerySet[Wording]:
    """Rejections that keep a verified answer from one of its own wordings, for everyone."""
    own = Wording.objects.filter(OWN, fix=OuterRef("fix"), key=OuterRef("key"))
    return Wording.objects.filter(Exists(own), fits=False, shared=True, fix__in=Fix.objects.verified())
