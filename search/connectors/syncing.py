"""The sync job: turns of a source's connector, until it has seen everything."""

from datetime import timedelta

from django.db.models import F
from django.utils import timezone

from search import jobs
from search.connectors import registry, sync_documents
from search.connectors.models import Source
from search.connectors.protocol import CutShort
from search.messages import Problem
from search.messages import gettext_noop as _

MOST_INTERRUPTIONS = 5
_RETRY_MINUTES = 60  # at most, after a sync that was broken off
_KILLED = _("The worker stopped again and again on this source. It may need more memory.")


def _end_sync(source_id: int, failure: Problem | None = None) -> float | None:
    if not (source := Source.objects.filter(pk=source_id).first()):
        raise jobs.Stopped
    with sync_documents.changing(source) as row:
        now, (again, minutes) = timezone.now(), row.values_list("again", "minutes").get()
        if failure and not isinstance(failure, CutShort):
            minutes = min(minutes, _RETRY_MINUTES)
        due = now if again else now + timedelta(minutes=minutes)
        row.update(state=None, interruptions=0, synced=now, due=due, problem=failure and failure.message.to_json())
    return 0 if again else None


@jobs.job_kind(
    "search.sources.tasks.sync",
    jobs.Lock.SYNC,
    due=lambda: Source.objects.due().values_list("pk", flat=True),
    give_up=_end_sync,
)
def take_turn(source_id: int, seconds: float) -> float | None:
    """The seconds until another turn can go on. None if the sync has ended or is not due."""
    if not (source := Source.objects.due().filter(pk=source_id).select_related("collection").first()):
        return None
    with sync_documents.changing(source) as row:
        if source.state is None:
            row.update(state={}, round=F("round") + 1, changed=0, removed=0, again=False)
        jobs.count_attempt(row, "interruptions", MOST_INTERRUPTIONS, _KILLED)
        source.refresh_from_db()
    wait = registry.by_kind(source.kind).sync(source, seconds)
    if wait is None:
        return _end_sync(source_id)
    row.update(interruptions=0)
    return wait
