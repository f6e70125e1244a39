from typing import TypeVar

from django.db.models import QuerySet

from search.models.documents import Content

C = TypeVar("C", bound=Content)

BATCH_DOCUMENTS, BATCH_CHARACTERS = 100, 150_000


def next_batch(waiting: QuerySet[C]) -> list[C]:
    """The oldest few that make some seconds of work together, or one large one alone."""
    chosen: list[int] = []
    total = 0
    for pk, characters in waiting.order_by("pk").values_list("pk", "characters")[:BATCH_DOCUMENTS]:
        total += characters
        if chosen and total > BATCH_CHARACTERS:
            break
        chosen.append(pk)
    return list(waiting.filter(pk__in=chosen).order_by("pk"))
