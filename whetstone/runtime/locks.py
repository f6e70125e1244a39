"""File locks. The kernel drops them when their holder dies, so none is ever stale."""

import fcntl
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import IO


def exclusive(path: Path, *, wait: bool = True) -> AbstractContextManager[IO[str]]:
    """Hold the lock alone. Without `wait`, raise BlockingIOError if anyone else holds it."""
    return _locked(path, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)


def shared(path: Path) -> AbstractContextManager[IO[str]]:
    return _locked(path, fcntl.LOCK_SH)


def is_held(path: Path) -> bool:
    try:
        with exclusive(path, wait=False):
            return False
    except BlockingIOError:
        return True


@contextmanager
def _locked(path: Path, operation: int) -> Iterator[IO[str]]:
    with path.open("a") as file:
        fcntl.flock(file, operation)
        try:
            yield file
        finally:
            # Closing is not enough while a forked child still has the file open.
            fcntl.flock(file, fcntl.LOCK_UN)
