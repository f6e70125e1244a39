"""Memory footprint of this process's models: weights, vocabularies and working space."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import psutil

IDLE_SECONDS = 300
_taken = 0
_last_use = 0.0


@cache
def _process(pid: int) -> psutil.Process:
    return psutil.Process(pid)


def resident() -> int:
    return _process(os.getpid()).memory_info().rss


@contextmanager
def measured() -> Iterator[None]:
    """Around a model's loading or work. The sum is right in a process that does one thing at a time."""
    global _taken, _last_use
    before = resident()
    try:
        yield
    finally:
        _taken += resident() - before
        _last_use = time.monotonic()


def in_use() -> int:
    """In bytes. It is 0 once the models have been idle for a while."""
    return _taken if time.monotonic() - _last_use < IDLE_SECONDS else 0
