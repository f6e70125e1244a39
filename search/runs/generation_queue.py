"""How a search gets its answer from the generator's worker, so that torch stays out of the web process.

The queue is a table and not the broker: the broker would keep the passages on its disk, and may be down.
"""

import logging
import time
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django.db import connection, transaction
from django.utils import timezone
from pydantic import TypeAdapter

from search import workload
from search.core.generation import GenerationRequest, GenerationResult
from search.inference import store
from search.jobs import Lock
from search.messages import Problem
from search.messages import gettext_noop as _
from search.models import GenerationJob

log = logging.getLogger(__name__)

WAIT = timedelta(seconds=60)
MOST_WAITING = 8  # for each worker
_WORKERS = """
SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND classid = %s AND granted
AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
"""
_BRIEF, _WRITTEN = TypeAdapter(GenerationRequest), TypeAdapter(GenerationResult)


def write(brief: GenerationRequest) -> GenerationResult:
    """With no worker running, a command does it itself. Raises Problem."""
    if (count := workers()) and not connection.in_atomic_block:
        return _sent(brief, count)
    if connection.pool:  # type: ignore[attr-defined]
        raise Problem(_("The local model is not running. An operator starts it with “whetstone generator”."))
    return _here(brief)


def workers() -> int:
    with connection.cursor() as cursor:
        cursor.execute(_WORKERS, [Lock.GENERATOR])
        return int(cursor.fetchone()[0])


def serve(ready: Callable[[], None]) -> None:
    """The worker's whole life. It ends when it loses the database, and with it the lock."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock_shared(%s, 0)", [Lock.GENERATOR])
        cursor.execute("LISTEN errands")
    ready()
    while True:
        while errand := _taken():
            GenerationJob.objects.filter(pk=errand.pk).update(reply=_reply(_BRIEF.validate_python(errand.brief)))
        with connection.wrap_database_errors:
            list(connection.connection.notifies(timeout=5, stop_after=1))


def drop_abandoned() -> None:
    """Those of a web process that was killed."""
    GenerationJob.objects.filter(created__lt=timezone.now() - 2 * WAIT).delete()


def _sent(brief: GenerationRequest, count: int) -> GenerationResult:
    if GenerationJob.objects.filter(reply__isnull=True).count() >= MOST_WAITING * count:
        raise Problem(_("The local model is too busy just now."))
    errand = GenerationJob.objects.create(brief=_BRIEF.dump_python(brief, mode="json"))
    row = GenerationJob.objects.filter(pk=errand.pk)
    try:
        with connection.cursor() as cursor:
            cursor.execute("NOTIFY errands")
        while not (reply := row.values_list("reply", flat=True).first()):
            if timezone.now() > errand.created + WAIT or not workers():
                raise Problem(_("The local model did not answer in time. Its first start can take some minutes."))
            with workload.waiting():
                time.sleep(0.05)
    finally:
        row.delete()
    if "template" in reply:
        raise Problem(reply["template"], **reply["values"])
    return _WRITTEN.validate_python(reply)


@transaction.atomic
def _taken() -> GenerationJob | None:
    errand = GenerationJob.objects.filter(taken=False).order_by("pk").select_for_update(skip_locked=True).first()
    if errand:
        GenerationJob.objects.filter(pk=errand.pk).update(taken=True)
    return errand


def _reply(brief: GenerationRequest) -> Any:
    try:
        return _WRITTEN.dump_python(_here(brief), mode="json")
    except Problem as problem:
        return problem.message.to_json()


def _here(brief: GenerationRequest) -> GenerationResult:
    from search.inference.local import model, readers

    try:
        return readers.write(model.load(brief.model, store.adapter(brief.adapter)), brief)
    except Problem:
        raise
    except Exception as error:  # any model can be named, and each fails in its own way
        log.exception("The local model failed")
        raise Problem(_("The local model failed (%(kind)s)."), kind=type(error).__name__) from error
