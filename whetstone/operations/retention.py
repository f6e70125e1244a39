"""Delete what is older than the operator wants to keep.

The unit is a question with all the versions of its answer, and its age is that of the last thing done to it. So an
edit never goes without its undo, nor a child without its parent, and nothing that stays is rewritten.
"""

import logging
import time
from datetime import datetime, timedelta
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from feedback.log import erasing
from feedback.models import Actor, Event, Signal
from feedback.training import schedule
from search import jobs, signals
from search.models import Run

log = logging.getLogger("operations.retention")

_BATCH = 200


def enforce(seconds: float) -> bool:
    """Work for about that long. False if there is more to do. Safe to run twice, at once, or after a kill."""
    deadline, now = time.monotonic() + seconds, timezone.now()
    rules = (
        (settings.WHETSTONE_KEEP_FEEDBACK_DAYS, _erase_feedback),
        (settings.WHETSTONE_KEEP_RUNS_DAYS, _delete_runs),
    )
    with jobs.try_advisory_lock(jobs.Lock.RETENTION) as ours:
        for days, step in rules if ours else ():
            while days and step(now - timedelta(days=days)):
                if time.monotonic() > deadline:
                    return False
    return True


def _idle(before: datetime) -> Q:
    """For runs or events. A collection that is being trained waits, since the job reads both."""
    lately = {"family": OuterRef("family"), "created__gte": before}
    touched = Exists(Run.objects.filter(**lately)) | Exists(Event.objects.filter(**lately))
    return Q(~touched, created__lt=before) & ~Q(collection__in=schedule.due().values("collection"))


def _batch(rows: QuerySet[Run] | QuerySet[Event]) -> set[UUID]:
    """Some of their families, locked against new versions and feedback. Ask again whether each is still idle."""
    families = set(rows.order_by().values_list("family", flat=True)[:_BATCH])
    list(Run.objects.filter(family__in=families).order_by("pk").select_for_update().values_list("pk"))
    return families


@transaction.atomic
def _erase_feedback(before: datetime) -> bool:
    old = Event.objects.filter(_idle(before))
    if not (doomed := list(old.filter(family__in=_batch(old)).values_list("pk", flat=True))):
        return False
    erasing.erase(Event.objects.filter(pk__in=doomed))
    log.info("expired", extra={"facts": {"events": len(doomed)}})
    return True


@transaction.atomic
def _delete_runs(before: datetime) -> bool:
    """A question that somebody corrected stays for as long as that feedback does: the log and training need it."""
    corrections = Event.objects.filter(family=OuterRef("family")).exclude(actor=Actor.AGENT)
    weak = [kind for kind in Signal.values if kind != Signal.TEMPLATE]  # which stands for a template's edits
    old = Run.objects.filter(_idle(before), ~Exists(corrections.exclude(kind__in=weak)))
    if not (doomed := dict(old.filter(family__in=_batch(old)).values_list("pk", "collection"))):
        return False
    Run.objects.filter(pk__in=doomed).only("pk").delete()
    for collection_id in sorted(set(doomed.values())):
        signals.runs_deleted.send(Run, collection_id=collection_id)
    log.info("expired", extra={"facts": {"runs": len(doomed)}})
    return True
