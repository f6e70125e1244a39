"""A bound on the total time of a stream. Socket time-outs bound only each read, so a trickle outlasts them."""

import queue
import threading
import time
from collections.abc import Generator
from contextlib import closing

from search import workload


def until(deadline: float, source: Generator[bytes, None, None]) -> Generator[bytes, None, None]:
    """What `source` yields, or `TimeoutError` at a `time.monotonic()` deadline, whatever it is then waiting for."""
    items: queue.SimpleQueue[bytes | Exception | None] = queue.SimpleQueue()
    abandoned = threading.Event()

    def pump() -> None:
        try:
            with closing(source):
                for item in source:
                    if abandoned.is_set() or time.monotonic() > deadline:
                        raise TimeoutError
                    items.put(item)
            items.put(None)
        except Exception as error:
            items.put(error)

    def take() -> bytes | Exception | None:
        with workload.waiting():
            return items.get(timeout=max(0, deadline - time.monotonic()))

    threading.Thread(target=pump, name="language-model", daemon=True).start()
    try:
        while (item := take()) is not None:
            if isinstance(item, Exception):
                raise item
            yield item
    except queue.Empty:
        raise TimeoutError from None
    finally:
        abandoned.set()
