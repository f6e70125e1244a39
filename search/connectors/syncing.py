"""Take a turn at a source's sync. Safe to run twice, at once, or after a kill at any point."""

import logging
from contextlib import suppress
from datetime import timedelta

from django.db import InterfaceError, OperationalError
from django.db.models import F
from django.utils import timezone

from search import jobs
from search.connectors import crawling, folders, sync_documents
from search.connectors.models import Source, due_sources
from search.messages import Problem
from search.messages import gettext_noop as _

log = logging.getLogger(__name__)

LOCK_SPACE = 0x5748_0501
MOST_INTERRUPTIONS = 5
_RETRY_MINUTES = 60  # at most, after a sync that was broken off


def wake(source_id: int) -> None:
    jobs.enqueue("search.sources.tasks.sync", source_id)


def take_turn(source_id: int, seconds: float) -> float | None:
    """The seconds until another turn can go on. None if the sync has ended, is not due, or is someone else's."""
    with jobs.try_advisory_lock(LOCK_SPACE, source_id) as ours, suppress(sync_documents.Stopped):
        if ours and (source := due_sources().filter(pk=source_id).select_related("collection").first()):
            return _turn(source, seconds)
    return None


def _turn(source: Source, seconds: float) -> float | None:
    with sync_documents.changing(source) as row:
        if source.state is None:
            row.update(state={}, round=F("round") + 1, changed=0, removed=0, again=False)
        row.update(interruptions=F("interruptions") + 1)  # until the turn returns
        source.refresh_from_db()
    failure = None
    try:
        if source.interruptions > MOST_INTERRUPTIONS:
            raise Problem(_("The worker stopped again and again on this source. It may need more memory."))
        wait = (folders if source.kind == Source.Kind.FOLDER else crawling).sync(source, seconds)
        if wait is not None:
            row.update(interruptions=0)
            return wait
    except Problem as problem:
        failure = problem
    except (sync_documents.Stopped, OperationalError, InterfaceError):
        raise
    except Exception as error:
        log.exception("Source %s could not be synced", source.pk)
        failure = Problem(_("An unexpected error (%(kind)s); the server's log has more."), kind=type(error).__name__)
    with sync_documents.changing(source) as row:
        now, (again, minutes) = timezone.now(), row.values_list("again", "minutes").get()
        if failure and not isinstance(failure, crawling.CutShort):
            minutes = min(minutes, _RETRY_MINUTES)
        due = now if again else now + timedelta(minutes=minutes)
        row.update(state=None, interruptions=0, synced=now, due=due, problem=failure and failure.message.to_json())
    return 0 if again else None
