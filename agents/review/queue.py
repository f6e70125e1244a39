"""Which reviews are due. That is state in PostgreSQL; a Celery message only says "look now"."""

import logging
import time
from datetime import timedelta

from django.db import InterfaceError, OperationalError
from django.db.models import F, QuerySet
from django.utils import timezone

from agents.models import Agent, Baseline, Review
from agents.profile import learning
from agents.review import reviewing
from search import background
from search.models import Run

log = logging.getLogger(__name__)

TASK = "agents.tasks.review"
DELAY = 2  # seconds, so that a burst of clicks or edits is reviewed once
IF_LOST = timedelta(minutes=5)  # by then a run has ended, even if its process was killed
_LOCK_SPACE = 0x5748_0004


def ask_for(reviews: QuerySet[Review]) -> None:
    if reviews.update(due=timezone.now() + timedelta(seconds=DELAY), changes=F("changes") + 1):
        wake(DELAY)


def wake(delay: float | None = None) -> None:
    background.wake(TASK, 0, delay, background.LOWEST)


def waiting() -> QuerySet[Review]:
    return Review.objects.filter(due__isnull=False)


def has_work() -> bool:
    stale = (model.objects.filter(stale=True) for model in (Agent, Baseline))
    return any(some.exists() for some in (waiting().filter(due__lte=timezone.now()), *stale))


def work(seconds: float, early: int | None = None) -> bool:
    """False if someone else is at it: one worker does all reviews, so that the others stay free.

    `early` names a collection, whose reviews are then done without their delay, and no others.
    """
    deadline = time.monotonic() + seconds
    with background.alone(_LOCK_SPACE, 0) as ours:
        if ours and not early:
            _refresh()
        while ours and time.monotonic() < deadline:
            due = waiting().filter(collection=early) if early else waiting().filter(due__lte=timezone.now())
            if not (row := due.select_related("run__collection", "collection", "user").order_by("due").first()):
                break
            _attempt(row)
        return ours


def _refresh() -> None:
    for baseline in Baseline.objects.filter(stale=True).select_related("collection"):
        learning.relearn_baseline(baseline.collection)
    for user in Agent.objects.filter(stale=True).values_list("pk", flat=True):
        learning.relearn(user)


def _attempt(row: Review) -> None:
    unchanged = Review.objects.filter(pk=row.pk, changes=row.changes)
    if row.run.status == Run.Status.RUNNING:
        unchanged.update(due=timezone.now() + IF_LOST)
        return
    try:
        reviewing.review(row)
    except reviewing.Overtaken:
        return
    except (OperationalError, InterfaceError):
        raise
    except Exception:
        if unchanged.exists():  # or else the run has been deleted
            log.exception("The review of run %s failed", row.run_id)
        unchanged.filter(outcome=Review.Outcome.WAITING).update(outcome=Review.Outcome.FAILED)
    unchanged.update(due=None)
