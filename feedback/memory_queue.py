"""Say that a collection's memory and insights must catch up with its log. `refresh` does it, within seconds."""

from django.db.models import F, QuerySet

from feedback.models import Memory
from search import jobs

TASK = "feedback.tasks.catch_up"
DELAY = 2  # seconds, so that a burst of edits causes one refresh


def mark_stale(collection_id: int, first_feedback: bool = False, votes: bool = True) -> None:
    """In a transaction, this also takes the turn to write the collection's feedback until it ends."""
    if first_feedback:
        Memory.objects.bulk_create([Memory(collection_id=collection_id)], ignore_conflicts=True)
    row, counts = Memory.objects.filter(collection=collection_id), ("changes", "voted") if votes else ("changes",)
    raised = dict.fromkeys(counts, F("changes") + 1)
    if not row.filter(changes__gt=F("digested")).update(**raised) and row.update(**raised):
        jobs.enqueue(TASK, collection_id, DELAY)


def due() -> QuerySet[Memory]:
    return Memory.objects.filter(changes__gt=F("digested"))
