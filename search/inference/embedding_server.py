"""One request to the operator's OpenAI-compatible embedding server. Nothing but the settings says where that is."""

import json
import logging
import os
import time
from collections.abc import Generator, Sequence
from functools import cache

import httpx
import numpy as np
from django.conf import settings

from search.core.vectors import Floats
from search.inference.chat.deadline import until
from search.inference.chat.failures import Refusal, without_key
from search.messages import Problem
from search.messages import gettext_noop as _

log = logging.getLogger(__name__)

_CONNECT_SECONDS = 3
_LARGEST_REPLY = 16 << 20
_OF_THE_INPUT = (400, 413, 422, 500)  # llama.cpp and Ollama answer 500 to a text that is too long


class Unavailable(Problem):
    """The server embeds nothing just now. No document or question is at fault, so work waits or does without."""


class Rejected(Unavailable):
    """It may take other or shorter texts."""


class Throttled(Unavailable):
    pass


def embed(model: str, texts: Sequence[str], seconds: float) -> Floats:
    """Unit vectors, in the texts' order. Raises Unavailable."""
    body = bytearray()
    try:
        reply = until(time.monotonic() + seconds, _post(model, texts, seconds + 1))
        status = int(next(reply))
        for piece in reply:
            body += piece
            if len(body) > _LARGEST_REPLY:
                break
    except TimeoutError:
        raise Unavailable(_("The embedding server did not answer in time.")) from None
    except httpx.HTTPError:
        raise Unavailable(_("The embedding server cannot be reached.")) from None
    if status != 200:
        raise _refusal(status, bytes(body))
    try:
        rows = sorted(json.loads(body)["data"], key=lambda row: row.get("index") or 0)
        vectors = np.array([row["embedding"] for row in rows], np.float32)
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        if vectors.ndim == 2 and len(vectors) == len(texts) and np.isfinite(lengths).all() and lengths.all():
            return vectors / lengths
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
        pass
    raise Rejected(_("The embedding server's reply does not hold one vector for each text."))


def _post(model: str, texts: Sequence[str], seconds: float) -> Generator[bytes, None, None]:
    """The status, and then the body."""
    key = settings.WHETSTONE_EMBEDDING_KEY
    with _client(os.getpid()).stream(
        "POST",
        f"{settings.WHETSTONE_EMBEDDING_URL}/embeddings",
        json={"model": model, "input": list(texts), "encoding_format": "float"},
        headers={"Authorization": f"Bearer {key}"} if key else {},
        timeout=httpx.Timeout(seconds, connect=_CONNECT_SECONDS),
    ) as response:
        yield b"%d" % response.status_code
        yield from response.iter_bytes()


@cache
def _client(process: int) -> httpx.Client:
    """One a process, since connections do not survive a fork. It follows no redirect."""
    return httpx.Client(headers={"User-Agent": "Whetstone"})


def _refusal(status: int, body: bytes) -> Unavailable:
    if status in (401, 403):
        return Unavailable(_("The embedding server refused its key."))
    if status == 429:
        return Throttled(_("The embedding server is over its rate limit or quota."))
    if status == 404:
        return Unavailable(_("The embedding server has no such model, or its address does not end in /v1."))
    try:
        said = without_key(Refusal.of(status, json.loads(body)).text, settings.WHETSTONE_EMBEDDING_KEY)
    except (ValueError, RecursionError):
        said = ""
    # Its words may quote a document, and the message is shown to every reader.
    log.warning("The embedding server answered %s. %s", status, said)
    kind = Rejected if status in _OF_THE_INPUT else Unavailable
    return kind(_("The embedding server answered with error %(status)s."), status=status)
