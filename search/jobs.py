"""The job loop. What is due is state in PostgreSQL; a Celery message only says "look now".

Whoever makes work due calls `enqueue`. A worker then takes the job's lock and does one turn of it. Whatever a lost
message or a killed worker leaves behind, `sweep` enqueues again. So a job must be safe to run twice, or after a kill.
"""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from enum import IntEnum, unique
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar

from celery import current_app
from django.db import InterfaceError, OperationalError, connection, transaction
from django.db.models import F, QuerySet
from kombu.exceptions import OperationalError as BrokerError

from search.messages import Problem
from search.messages import gettext_noop as _

log = logging.getLogger(__name__)

Options = ParamSpec("Options")
Result = TypeVar("Result")

LOWEST_PRIORITY = 9  # the broker hands out such a message after all others


@unique
class Lock(IntEnum):
    """The first keys of all advisory locks. The second is the id of what is locked, or 0."""

    INGESTION = 0x5748_0001
    MEMORY = 0x5748_0002
    TRAINING = 0x5748_0003
    REVIEWS = 0x5748_0004
    SENTENCES = 0x5748_0005
    LEDGER = 0x5748_0007
    GLOSSARY = 0x5748_0008
    BACKUP = 0x5748_0010  # held from a backup's start to its end
    RETENTION = 0x5748_0011
    GENERATOR = 0x5748_0020  # shared by the local generator's processes
    SYNC = 0x5748_0501
    MIGRATION = 0x5748_4554


class Stopped(Exception):
    """Cancellation: what the job works on has been stopped, paused or deleted. The turn ends, and nothing fails."""


@dataclass(frozen=True)
class JobKind(Generic[Options, Result]):
    """A kind of background work. Its subject is the id of what it works on, such as a collection."""

    name: str  # of its Celery task
    lock: Lock
    work: Callable[Concatenate[int, Options], Result]  # one turn
    due: Callable[[], Iterable[int]]  # the subjects that have work
    give_up: Callable[[int, Problem], Result] | None = None  # records a failure; without it, the work stays due
    exclusive: bool = False  # one subject at a time, so that workers stay free for other work
    priority: int | None = None

    def __call__(self, subject: int, *args: Options.args, **kwargs: Options.kwargs) -> Result | None:
        """Take a turn in this process. None if another has the lock, or if the job was stopped."""
        with try_advisory_lock(self.lock, 0 if self.exclusive else subject) as ours, suppress(Stopped):
            if not ours:
                return None
            if self.give_up is None:
                return self.work(subject, *args, **kwargs)
            try:
                with errors_as_problems(f"{self.name}({subject})"):
                    return self.work(subject, *args, **kwargs)
            except Problem as problem:
                return self.give_up(subject, problem)
        return None

    def enqueue(self, subject: int, delay: float | None = None) -> None:
        enqueue(self.name, subject, delay, self.priority)

    def enqueue_if_due(self, subject: int, delay: float | None = None) -> None:
        if subject in self.due():
            self.enqueue(subject, delay)


def job_kind(
    name: str, lock: Lock, **fields: Any
) -> Callable[[Callable[Concatenate[int, Options], Result]], JobKind[Options, Result]]:
    """Decorator: make a function the `work` of a `JobKind`."""
    return lambda work: JobKind(name, lock, work, **fields)


def sweep(*kinds: JobKind[..., Any]) -> None:
    for kind in kinds:
        for subject in kind.due():
            kind.enqueue(subject)


def enqueue(task: str, subject: int, delay: float | None = None, priority: int | None = None) -> None:
    def send() -> None:
        try:
            # It may expire unread behind a long job; a sweep sends another for as long as work is due.
            current_app.send_task(task, [subject], countdown=delay, expires=60, priority=priority)
        except BrokerError as error:
            log.warning("The broker is unreachable (%s). Queued work is done when it is back.", error)

    transaction.on_commit(send)


def count_attempt(row: QuerySet[Any], counter: str, limit: int, exhausted: str) -> None:
    """Count before the work, so that what kills its worker is not tried for ever. Past the limit, raise `Problem`."""
    if not row.filter(**{f"{counter}__lt": limit}).update(**{counter: F(counter) + 1}):
        raise Problem(exhausted)


@contextmanager
def errors_as_problems(activity: str) -> Iterator[None]:
    """Log a bug, and raise a `Problem` in its place. A database outage is not the job's fault, and passes through."""
    try:
        yield
    except (Problem, Stopped, OperationalError, InterfaceError):
        raise
    except Exception as error:
        log.exception("%s failed", activity)
        template = _("An unexpected error (%(kind)s); the server's log has more.")
        raise Problem(template, kind=type(error).__name__) from error


@contextmanager
def try_advisory_lock(lock: Lock, subject: int = 0) -> Iterator[bool]:
    """Whether the lock was free. PostgreSQL frees it when its holder dies."""
    key = [lock, subject]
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
        cursor.execute("SELECT pg_try_advisory_xact_lock_shared(%s, 0)", [Lock.BACKUP])
        yield cursor.fetchone()[0]
