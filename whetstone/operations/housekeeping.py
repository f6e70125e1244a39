"""Periodic work that a web process does between requests."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress

from django.db import DatabaseError, connection

from whetstone.operations.metrics import totals


def start() -> None:
    """Only the web server has a pool. A worker flushes its counts after each task."""
    if pool := connection.pool:  # type: ignore[attr-defined]
        _every(5, totals.flush)
        # After the database restarts, a request would pause twice as long at each dead connection, for 30 s in all.
        _every(2, pool.check)


def _every(seconds: float, act: Callable[[], None]) -> None:
    def forever() -> None:
        while True:
            time.sleep(seconds)
            with suppress(DatabaseError):
                act()
            connection.close()

    threading.Thread(target=forever, name=act.__name__, daemon=True).start()
