"""Tell a slow run from one whose process has died: while someone is at a run, its `updated` moves."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from django.db import DatabaseError, connection
from django.utils import timezone

from search import tracing
from search.models import Run

BEAT_SECONDS = 4.0
ORPHANED_AFTER = timedelta(seconds=15)  # then a repeat of its request takes it over
ABANDONED_AFTER = timedelta(seconds=60)  # then it fails


def attend(run: Run) -> Callable[[], None]:
    """Keep the run alive until the returned function is called."""
    left = threading.Event()

    def beat() -> None:
        while not left.wait(BEAT_SECONDS):
            with suppress(DatabaseError):
                Run.objects.filter(pk=run.pk, status=Run.Status.RUNNING).update(updated=timezone.now())
            connection.close()

    threading.Thread(target=beat, name="attend", daemon=True).start()
    return left.set


@contextmanager
def attended(run: Run) -> Iterator[None]:
    """Within the block, log lines carry the run's id too."""
    leave = attend(run)
    try:
        with tracing.bound(run_id=run.pk):
            yield
    finally:
        leave()


def adopt(run: Run) -> bool:
    """Whether the run has lost its process and is now the caller's to carry out. Of several callers, one gets it."""
    now = timezone.now()
    orphan = Run.objects.filter(pk=run.pk, status=Run.Status.RUNNING, updated__lt=now - ORPHANED_AFTER)
    return bool(orphan.update(updated=now))
