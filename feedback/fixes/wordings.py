"""The questions that fixes are for."""

from collections.abc import Iterable

from feedback.memory.similarity import wording_key
from feedback.memory.topics import topic_of
from feedback.models import Fix, Wording
from search.models import Index


def add_wordings(index: Index, fix: Fix, questions: Iterable[str], **fields: object) -> None:
    by_key = {wording_key(question): question for question in questions}
    Wording.objects.bulk_create(
        Wording(collection_id=fix.collection_id, fix=fix, topic=topic_of(index, question), key=key, **fields)
        for key, question in by_key.items()
    )
