"""Say that a collection's memory and insights must catch up with its log. `refresh` does it, within seconds."""

from django.db import connection
from django.db.models import F, QuerySet

from feedback.models import Memory
from search import jobs

TASK = "feedback.tasks.catch_up"
DELAY = 2  # seconds, so that a burst of edits causes one refresh

_COUNT_CHANGE = """
UPDATE feedback_memory SET changes = changes + 1, voted = CASE WHEN %(votes)s THEN changes + 1 ELSE voted END
WHERE collection_id = %(collection)s RETURNING changes - digested
"""


def mark_stale(collection_id: int, first_feedback: bool = False, votes: bool = True) -> None:
    """In a transaction, this also takes the turn to write the collection's feedback until it ends."""
    with connection.cursor() as cursor:
        undigested = cursor.execute(_COUNT_CHANGE, {"collection": collection_id, "votes": votes}).fetchone()
    if undigested == (1,):
        jobs.enqueue(TASK, collection_id, DELAY)
    elif not undigested and first_feedback:
        Memory.objects.bulk_create([Memory(collection_id=collection_id)], ignore_conflicts=True)
        mark_stale(collection_id, votes=votes)


def due() -> QuerySet[Memory]:
    return Memory.objects.filter(changes__gt=F("digested"))
