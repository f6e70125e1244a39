"""Heartbeats tell a slow run from one whose process has died: while a run is executed, its `updated` moves."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from uuid import UUID

from django.db import DatabaseError, connection
from django.utils import timezone

from search import tracing
from search.models import Run

BEAT_SECONDS = 4.0
ORPHANED_AFTER = timedelta(seconds=15)  # then a repeat of its request takes it over
ABANDONED_AFTER = timedelta(seconds=60)  # then it fails

_saves: dict[UUID, int] = {}


@contextmanager
def keep_alive(run: Run) -> Iterator[None]:
    """Within the block the run is kept alive, and log lines carry its id."""
    left = threading.Event()

    def beat() -> None:
        while not left.wait(BEAT_SECONDS):
            with suppress(DatabaseError):
                Run.objects.filter(pk=run.pk, status=Run.Status.RUNNING).update(updated=timezone.now())
            connection.close()

    _saves[run.pk] = 0
    threading.Thread(target=beat, name="heartbeat", daemon=True).start()
    try:
        with tracing.bound(run_id=run.pk):
            yield
    finally:
        left.set()
        _saves.pop(run.pk, None)


def count_save(run: Run) -> None:
    if run.pk in _saves:
        _saves[run.pk] += 1


def saves(run_id: UUID) -> int | None:
    """How often this process has saved the run. None unless it is carrying it out."""
    return _saves.get(run_id)


def adopt(run: Run) -> bool:
    """Whether the run has lost its process and is now the caller's to carry out. Of several callers, one gets it."""
    now = timezone.now()
    orphan = Run.objects.filter(pk=run.pk, status=Run.Status.RUNNING, updated__lt=now - ORPHANED_AFTER)
    return bool(orphan.update(updated=now))
