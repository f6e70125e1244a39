"""One request to the operator's OpenAI-compatible embedding server. Nothing but the settings says where that is."""

import json
import logging
import os
from collections.abc import Sequence
from functools import cache

import numpy as np
from django.conf import settings

from search.core.vectors import Floats
from search.inference.chat.failures import ServerError, without_key
from search.inference.encoder import Unavailable
from search.inference.transport import Endpoint, call_within
from search.messages import gettext_noop as _

log = logging.getLogger(__name__)

_CONNECT_SECONDS = 3
_MAX_REPLY_BYTES = 16 << 20
_BAD_INPUT_STATUSES = (400, 413, 422, 500)  # llama.cpp and Ollama answer 500 to a text that is too long


class Rejected(Unavailable):
    """It may take other or shorter texts."""


class Throttled(Unavailable):
    pass


def embed(model: str, texts: Sequence[str], seconds: float) -> Floats:
    """Unit vectors, in the texts' order. Raises Unavailable."""
    import openai

    endpoint = _endpoint(settings.WHETSTONE_EMBEDDING_URL, settings.WHETSTONE_EMBEDDING_KEY, os.getpid())
    create = endpoint.sdk.embeddings.with_raw_response.create  # the SDK's own parsing checks nothing, and is slow
    request = {"model": model, "input": list(texts), "encoding_format": "float", **endpoint.options(seconds)}
    try:
        body = call_within(seconds, lambda: create(**request).content)
    except TimeoutError:
        raise Unavailable(_("The embedding server did not answer in time.")) from None
    except openai.APIStatusError as error:
        raise _status_error(error.status_code, error.body) from None
    except Exception:  # the SDK lets some errors of its HTTP library through
        raise Unavailable(_("The embedding server cannot be reached.")) from None
    try:
        rows = sorted(json.loads(body)["data"], key=lambda row: row.get("index") or 0)
        vectors = np.array([row["embedding"] for row in rows], np.float32)
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        if vectors.ndim == 2 and len(vectors) == len(texts) and np.isfinite(lengths).all() and lengths.all():
            return vectors / lengths
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
        pass
    raise Rejected(_("The embedding server's reply does not hold one vector for each text."))


@cache
def _endpoint(base_url: str, key: str, process: int) -> Endpoint:
    """One a process, since connections do not survive a fork."""
    return Endpoint(base_url, key, _CONNECT_SECONDS, _MAX_REPLY_BYTES)


def _status_error(status: int, body: object) -> Unavailable:
    if status in (401, 403):
        return Unavailable(_("The embedding server refused its key."))
    if status == 429:
        return Throttled(_("The embedding server is over its rate limit or quota."))
    if status == 404:
        return Unavailable(_("The embedding server has no such model, or its address does not end in /v1."))
    detail = without_key(ServerError.from_body(status, body).text, settings.WHETSTONE_EMBEDDING_KEY)
    # Its words may quote a document, and the message is shown to every reader.
    log.warning("The embedding server answered %s. %s", status, detail)
    kind = Rejected if status in _BAD_INPUT_STATUSES else Unavailable
    return kind(_("The embedding server answered with error %(status)s."), status=status)
