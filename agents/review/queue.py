"""The review job. One worker does all collections' reviews, so that the others stay free; its subject is 0."""

import logging
import time
from collections.abc import Iterator
from datetime import datetime, timedelta

from django.core.cache import cache
from django.db import DatabaseError, InterfaceError, OperationalError
from django.db.models import F, Max, QuerySet
from django.utils import timezone

from agents.models import Agent, Baseline, Review, ReviewSuperseded
from agents.profile import learning
from agents.review import reviewer
from search import jobs, lulls, races, table_cache
from search.models import Run

log = logging.getLogger(__name__)

SOON = timedelta(seconds=2)  # so that a burst of clicks or edits is reviewed once
READING = timedelta(seconds=90)  # in which someone who wants to open a source has done so
IF_LOST = timedelta(minutes=5)  # by then a run has ended, even if its process was killed
_MOMENT = 0.5  # seconds


def ask_for(reviews: QuerySet[Review]) -> None:
    """One message wakes the worker for all that this process asks for in a moment."""
    asked = reviews.update(due=timezone.now() + SOON, changes=F("changes") + 1)
    if asked and cache.add("reviews-asked-for", True, _MOMENT):
        wake(SOON.total_seconds() + _MOMENT)


def wake(delay: float | None = None) -> None:
    work.enqueue(0, delay)


def waiting(ahead: timedelta = SOON) -> QuerySet[Review]:
    return Review.objects.filter(due__lte=timezone.now() + ahead)


def _due() -> list[int]:
    stale = (model.objects.filter(stale=True) for model in (Agent, Baseline))
    return [0] if any(rows.exists() for rows in (waiting(timedelta()), *stale)) else []


@jobs.job_kind("agents.tasks.review", jobs.Lock.REVIEWS, due=_due, priority=jobs.LOWEST_PRIORITY)
def work(_subject: int, seconds: float, yielding: bool = False) -> bool:
    """False if it has given way to searches. The last of them wakes it again, or else the sweep does."""
    deadline = time.monotonic() + seconds
    _refit_stale_profiles()
    for row in _in_turn(Review.objects.all(), timedelta()):
        if yielding and row.due and lulls.should_wait(row.due):
            return False
        if time.monotonic() >= deadline:
            break
        _attempt(row, timezone.now())
    return True


def hurry(collection_id: int, ahead: timedelta) -> None:
    """Do now what would be done in this collection within that time, but not for searches that come meanwhile."""
    own = Review.objects.filter(collection=collection_id)
    own = own.filter(pk__lte=own.aggregate(last=Max("pk", default=0))["last"])
    while (waiting(ahead) & own).exists():
        with jobs.try_advisory_lock(jobs.Lock.REVIEWS) as ours:
            if ours:
                for row in _in_turn(own, ahead):
                    _attempt(row, timezone.now() + ahead)
                return
        time.sleep(0.05)


def _in_turn(reviews: QuerySet[Review], ahead: timedelta) -> Iterator[Review]:
    reviews = reviews.select_related("run__collection", "collection", "user").order_by("due")
    while row := reviews.filter(due__lte=timezone.now() + ahead).first():
        yield row


def _refit_stale_profiles() -> None:
    for baseline in Baseline.objects.filter(stale=True).select_related("collection"):
        with races.suppressed():
            learning.relearn_baseline(baseline.collection)
    for user in Agent.objects.filter(stale=True).values_list("pk", flat=True):
        with races.suppressed():
            learning.relearn(user)


def _attempt(row: Review, now: datetime) -> None:
    unchanged = Review.objects.filter(pk=row.pk, changes=row.changes)
    if row.run.status == Run.Status.RUNNING:
        unchanged.update(due=now + IF_LOST)
        return
    over = now >= row.created + READING
    try:
        with table_cache.reading():
            reviewer.review(row, over)
    except ReviewSuperseded:
        return
    except Exception as error:
        if isinstance(error, DatabaseError) and races.is_lost(error):
            unchanged.update(due=now + SOON)
            return
        if isinstance(error, OperationalError | InterfaceError):
            raise
        if unchanged.exists():  # or else the run has been deleted
            log.exception("The review of run %s failed", row.run_id)
        unchanged.filter(outcome=Review.Outcome.WAITING).update(outcome=Review.Outcome.FAILED)
    # With nothing opened yet it is looked at once more, since that will then say something.
    unchanged.update(due=None if over or row.changes > 1 else row.created + READING)
