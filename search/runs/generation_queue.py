"""How a search gets its answer from the generator's worker, so that torch stays out of the web process.

The queue is a table and not the broker: the broker would keep the passages on its disk, and may be down.
"""

import logging
import threading
import time
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import connection, transaction
from django.db.models import QuerySet
from django.utils import timezone
from pydantic import TypeAdapter

from search import workload
from search.inference import store
from search.inference.generation import GenerationRequest, GenerationResult
from search.jobs import Lock
from search.messages import Problem
from search.messages import gettext_noop as _
from search.models import Collection, GenerationJob

log = logging.getLogger(__name__)

WAIT = timedelta(seconds=60)
MOST_WAITING = 8  # for each worker
_WORKERS = """
SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND classid = %s AND granted
AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
"""
_first_wait_over = threading.Event()
_REQUEST, _RESULT = TypeAdapter(GenerationRequest), TypeAdapter(GenerationResult)


def write(request: GenerationRequest) -> GenerationResult:
    """With no worker running, a command does it itself. Raises Problem."""
    if not connection.in_atomic_block and (count := _await_workers()):
        return _send(request, count)
    if connection.pool:  # type: ignore[attr-defined]
        raise Problem(_("The local model is not running. An operator starts it with “whetstone generator”."))
    return _generate_here(request)


def collections_served() -> QuerySet[Collection]:
    return Collection.objects.filter(methods__answerer="local")


def workers() -> int:
    with connection.cursor() as cursor:
        cursor.execute(_WORKERS, [Lock.GENERATOR])
        return int(cursor.fetchone()[0])


def serve(ready: Callable[[], None]) -> None:
    """The worker's whole life. It ends when it loses the database, and with it the lock."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock_shared(%s, 0)", [Lock.GENERATOR])
        cursor.execute("LISTEN generation_jobs")
    ready()
    while True:
        while job := _claim_job():
            GenerationJob.objects.filter(pk=job.pk).update(reply=_reply(_REQUEST.validate_python(job.brief)))
        with connection.wrap_database_errors:
            list(connection.connection.notifies(timeout=5, stop_after=1))


def drop_abandoned() -> None:
    """Those of a web process that was killed."""
    GenerationJob.objects.filter(created__lt=timezone.now() - 2 * WAIT).delete()


def _await_workers() -> int:
    """`whetstone up` starts one when a collection first uses it, so the first questions wait for it. No others do."""
    deadline = time.monotonic() + settings.GENERATOR_START_SECONDS
    while not (count := workers()) and not _first_wait_over.is_set() and time.monotonic() < deadline:
        with workload.waiting():
            time.sleep(0.2)
    _first_wait_over.set()
    return count


def _send(request: GenerationRequest, count: int) -> GenerationResult:
    if GenerationJob.objects.filter(reply__isnull=True).count() >= MOST_WAITING * count:
        raise Problem(_("The local model is too busy just now."))
    job = GenerationJob.objects.create(brief=_REQUEST.dump_python(request, mode="json"))
    row = GenerationJob.objects.filter(pk=job.pk)
    try:
        with connection.cursor() as cursor:
            cursor.execute("NOTIFY generation_jobs")
        while not (reply := row.values_list("reply", flat=True).first()):
            if timezone.now() > job.created + WAIT or not workers():
                raise Problem(_("The local model did not answer in time. Its first start can take some minutes."))
            with workload.waiting():
                time.sleep(0.05)
    finally:
        row.delete()
    if "template" in reply:
        raise Problem(reply["template"], **reply["values"])
    return _RESULT.validate_python(reply)


@transaction.atomic
def _claim_job() -> GenerationJob | None:
    job = GenerationJob.objects.filter(taken=False).order_by("pk").select_for_update(skip_locked=True).first()
    if job:
        GenerationJob.objects.filter(pk=job.pk).update(taken=True)
    return job


def _reply(request: GenerationRequest) -> Any:
    try:
        return _RESULT.dump_python(_generate_here(request), mode="json")
    except Problem as problem:
        return problem.message.to_json()


def _generate_here(request: GenerationRequest) -> GenerationResult:
    from search.inference.local import model, readers

    try:
        return readers.write(model.load(request.model, store.adapter(request.adapter)), request)
    except Problem:
        raise
    except Exception as error:  # any model can be named, and each fails in its own way
        log.exception("The local model failed")
        raise Problem(_("The local model failed (%(kind)s)."), kind=type(error).__name__) from error
