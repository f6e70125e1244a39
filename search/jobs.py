"""Background work on a collection. What is due is state in PostgreSQL; a Celery message only says "look now"."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from celery import current_app
from django.db import connection, transaction
from kombu.exceptions import OperationalError

log = logging.getLogger(__name__)

LOWEST = 9  # the broker hands out a message of this priority after all others
BACKUP_LOCK = (0x5748_0010, 0)  # a backup holds it from start to end


def enqueue(task: str, subject: int, delay: float | None = None, priority: int | None = None) -> None:
    def send() -> None:
        try:
            # It may expire unread behind a long job; a sweep sends another for as long as work is due.
            current_app.send_task(task, [subject], countdown=delay, expires=60, priority=priority)
        except OperationalError as error:
            log.warning("The broker is unreachable (%s). Queued work is done when it is back.", error)

    transaction.on_commit(send)


@contextmanager
def try_advisory_lock(space: int, collection_id: int) -> Iterator[bool]:
    """Whether nobody else is at this kind of work. PostgreSQL frees the lock when its holder dies."""
    key = [space, collection_id]
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_try_advisory_lock(%s, %s::integer)", key)
        (ours,) = cursor.fetchone()
        try:
            yield ours
        finally:
            if ours:
                cursor.execute("SELECT pg_advisory_unlock(%s, %s::integer)", key)


@contextmanager
def between_backups() -> Iterator[bool]:
    """Whether no backup is being made. If so, none starts before the block, which is a transaction, has ended."""
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SELECT pg_try_advisory_xact_lock_shared(%s, %s)", BACKUP_LOCK)
        yield cursor.fetchone()[0]
