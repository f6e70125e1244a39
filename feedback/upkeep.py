"""Say that a collection's memory and insights must catch up with its log. `digest` does it, within seconds."""

from django.db.models import F, QuerySet

from feedback.models import Memory
from search import background

TASK = "feedback.tasks.catch_up"
DELAY = 2  # seconds, so that a burst of edits is digested once


def ask_for(collection_id: int, first_feedback: bool = False) -> None:
    """In a transaction, this also takes the turn to write the collection's feedback until it ends."""
    if first_feedback:
        Memory.objects.bulk_create([Memory(collection_id=collection_id)], ignore_conflicts=True)
    row = Memory.objects.filter(collection=collection_id)
    if not row.filter(changes__gt=F("digested")).update(changes=F("changes") + 1) and row.update(
        changes=F("changes") + 1
    ):
        background.wake(TASK, collection_id, DELAY)


def due() -> QuerySet[Memory]:
    return Memory.objects.filter(changes__gt=F("digested"))
