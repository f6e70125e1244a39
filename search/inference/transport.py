"""The `openai` SDK for one server, with the bounds that it lacks: silence, total time and a reply's size."""

import queue
import threading
import time
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import closing
from typing import Any, TypeVar

from search import workload

T = TypeVar("T")

MOST_SILENCES = 10  # a whole reply may take so many times the longest silence


class Endpoint:
    """The SDK here follows no redirect and retries nothing. It does obey the proxy variables."""

    def __init__(
        self,
        base_url: str,
        key: str,
        connect_seconds: float,
        max_bytes: int,
        *,
        query: Mapping[str, str] | None = None,
        key_header: str = "",
        socket: str = "",
    ) -> None:
        """The key is a bearer token, unless it has a header of its own. A Unix `socket` stands for the URL's host."""
        import httpx2
        import openai

        self._connect_seconds, self._max_bytes = connect_seconds, max_bytes
        http = openai.DefaultHttpxClient(
            follow_redirects=False,
            event_hooks={"response": [self._limit_body]},
            transport=httpx2.HTTPTransport(uds=socket) if socket else None,
        )
        self.sdk: Any = openai.OpenAI(
            base_url=base_url, api_key=key or "none", max_retries=0, http_client=http, default_query=query
        )
        # The SDK fills default headers from OPENAI_* variables, which may be meant for another server.
        self._headers = {name.title(): openai.omit for name in self.sdk.default_headers} | {
            "Accept": "application/json",
            "Content-Type": "application/json",
            "User-Agent": "Whetstone",
            "Authorization": f"Bearer {key}" if key and not key_header else openai.omit,
        }
        if key and key_header:
            self._headers[key_header.title()] = key

    def options(self, silence: float) -> dict[str, Any]:
        """Keyword arguments for any call of the SDK."""
        import openai

        # A little longer, so that the time-out only frees the thread that `stream_within` has left.
        seconds = silence + min(1, silence)
        return {"extra_headers": self._headers, "timeout": openai.Timeout(seconds, connect=self._connect_seconds)}

    def _limit_body(self, response: Any) -> None:
        """End the body, once decompressed, where it grows too large or too late. `extensions["body"]` has a copy."""
        blocks, body = response.iter_bytes(), response.extensions.setdefault("body", bytearray())
        deadline = time.monotonic() + MOST_SILENCES * response.request.extensions["timeout"]["read"]

        def iter_bytes() -> Iterator[bytes]:
            with closing(response):
                for block in blocks:
                    body.extend(block)
                    if len(body) > self._max_bytes or time.monotonic() > deadline:
                        return
                    yield block

        response.iter_bytes = iter_bytes


def stream_within(silence: float, source: Generator[T, None, None]) -> Generator[T, None, None]:
    """What `source` yields, or `TimeoutError` once it has yielded nothing for so many seconds, or has taken too long.

    A socket's time-out bounds only one read, so a trickle of bytes that say nothing outlasts it.
    """
    deadline = time.monotonic() + MOST_SILENCES * silence
    items: queue.SimpleQueue[T | Exception] = queue.SimpleQueue()
    abandoned = threading.Event()

    def pump() -> None:
        try:
            with closing(source):
                for item in source:
                    if abandoned.is_set() or time.monotonic() > deadline:
                        raise TimeoutError
                    items.put(item)
            items.put(StopIteration())
        except Exception as error:
            items.put(error)

    def take() -> T | Exception:
        with workload.waiting():
            return items.get(timeout=silence)

    threading.Thread(target=pump, name="language-model", daemon=True).start()
    try:
        while not isinstance(item := take(), StopIteration):
            if isinstance(item, Exception):
                raise item
            yield item
    except queue.Empty:
        raise TimeoutError from None
    finally:
        abandoned.set()


def call_within(seconds: float, call: Callable[[], T]) -> T:
    """The call's result, or `TimeoutError` after so long."""
    (result,) = stream_within(seconds, (call() for _ in range(1)))
    return result
