"""Count the work that a process is doing. Work that waits for a model does not count, and holds no connection."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass


@dataclass(eq=False)
class Task:
    """A request, or a search that goes on after its request."""

    waiting: bool = False


current: ContextVar[Task] = ContextVar("task")


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Workload(set[Task]):
    def busy(self) -> int:
        return sum(not task.waiting for task in self.copy())  # other threads add and discard meanwhile


@contextmanager
def waiting() -> Iterator[None]:
    """Put it around each wait for a model. The next query takes a connection from the pool again."""
    from django.db import connection  # the language model's client must load without Django

    from search import table_cache

    task = current.get(Task())
    if connection.pool and not connection.in_atomic_block:  # type: ignore[attr-defined]
        connection.close()
    task.waiting = True
    try:
        yield
    finally:
        task.waiting = False
        table_cache.expire()
