"""An encoder on the operator's embedding server.

A collection names it `server:MODEL`. An index names it `server:MODEL@DIMENSIONS`, so that vectors of two sizes never
meet if the server's model is swapped.
"""

import re
import time
from collections.abc import Sequence

import numpy as np
from django.conf import settings

from search.core.vectors import Floats
from search.inference import cache
from search.inference.embedding_server import Rejected, Throttled, embed
from search.inference.encoder import Unavailable
from search.inference.prompts import prompts_by_name
from search.messages import Message, Problem
from search.messages import gettext_noop as _

PREFIX = "server:"
MAX_DIMENSIONS = 4_000  # so that a vector fits in one page of its table
REST_SECONDS = 10  # after a failure the server is left alone, so that searches do not each wait for it
QUERY_SECONDS, BATCH_SECONDS = 10, 90
PAUSES = (2, 8, 20, 30)  # seconds, at a rate limit in the middle of a document, which would else start over for ever
_BATCH = 16
_SHORTEST = 16  # characters; a text that is refused at this length is not refused for its length
_PROBE = "test"
_SIZED = re.compile(rf"({PREFIX}.+)@([0-9]+)")
_TOKEN = re.compile(r"[A-Za-z]{1,7}|[0-9]{1,3}|\S")
_resting: dict[str, tuple[float, Message]] = {}  # by encoder: since when, and why


def offered() -> list[str]:
    """The encoders that any collection's owner may choose."""
    return [PREFIX + model for model in settings.WHETSTONE_EMBEDDING_MODELS]


def is_remote(name: str) -> bool:
    return name.startswith(PREFIX)


def needs_operator(old: str, new: str) -> bool:
    """Any other name makes the server download and run a model, and only an operator takes one back."""
    return new not in ("", *offered()) or not (old == "" or is_remote(old))


def sized(name: str, dimensions: int) -> str:
    return f"{name}@{dimensions}" if is_remote(name) else name


def unsized(name: str) -> str:
    return match[1] if name not in offered() and (match := _SIZED.fullmatch(name)) else name


class RemoteEncoder:
    """Made anew for each search or job, so its error tells of that one alone."""

    multilingual = True  # unknown, and the calibration finds out how far to trust it

    def __init__(self, name: str) -> None:
        self.name, self._offer = name, unsized(name)
        self._model, self._size = self._offer.removeprefix(PREFIX), int(name[len(self._offer) + 1 :] or 0)
        self._prompts = prompts_by_name(self._model)
        self._embedded = 0
        self.error: Message | None = None

    @property
    def dimensions(self) -> int:
        size = self._size or self.queries([_PROBE]).shape[1]
        if size > MAX_DIMENSIONS:
            raise Problem(
                _("This model's vectors have %(size)s dimensions. Choose one with at most %(limit)s."),
                size=size,
                limit=MAX_DIMENSIONS,
            )
        return int(size)

    @property
    def room(self) -> int:
        return 254

    def count(self, texts: Sequence[str]) -> list[int]:
        """About what the usual tokenizers give. A text that the server finds too long is embedded in parts."""
        return [len(_TOKEN.findall(text)) for text in texts]

    def reads(self, question: str) -> bool:
        try:
            cache.vector(self, question)
        except Unavailable:
            return False
        return True

    def queries(self, texts: Sequence[str]) -> Floats:
        try:
            return self._vectors(self._prompts.query, texts, QUERY_SECONDS if len(texts) == 1 else BATCH_SECONDS)
        except Problem as problem:  # even if the text is at fault, a search goes on without its vector
            raise self._outage(problem.message) from None

    def passages(self, texts: Sequence[str]) -> Floats:
        return self._vectors(self._prompts.passage, texts, BATCH_SECONDS)

    def _outage(self, cause: Message) -> Unavailable:
        self.error = cause
        return Unavailable(cause.template, **cause.values)

    def _vectors(self, prompt: str, texts: Sequence[str], seconds: float) -> Floats:
        since, why = _resting.get(self.name, (0, None))
        if why and time.monotonic() < since + REST_SECONDS:
            raise self._outage(why)
        try:
            if why and seconds > QUERY_SECONDS:  # a server that still hangs should not hold a worker for long
                self._request([_PROBE], QUERY_SECONDS)
            batches = [self._batch(prompt, texts[at : at + _BATCH], seconds) for at in range(0, len(texts), _BATCH)]
        except Unavailable as error:
            _resting[self.name] = time.monotonic(), error.message
            raise self._outage(error.message) from None
        _resting.pop(self.name, None)
        return np.concatenate(batches) if batches else np.empty((0, self._size), np.float32)

    def _batch(self, prompt: str, texts: Sequence[str], seconds: float, probed: bool = False) -> Floats:
        """Servers word their limits in every way. So what is refused is halved, if the server takes anything at all."""
        try:
            return self._request([prompt + (text.strip() or ".") for text in texts], seconds)
        except Rejected as rejected:
            if not probed:
                self._request([_PROBE], seconds)
            if len(texts) == 1 and len(texts[0]) <= _SHORTEST:
                raise Problem(rejected.message.template, **rejected.message.values) from None
        if middle := len(texts) // 2:
            return np.concatenate(
                [self._batch(prompt, half, seconds, True) for half in (texts[:middle], texts[middle:])]
            )
        middle = len(text := texts[0]) // 2
        whole = self._batch(prompt, [text[:middle], text[middle:]], seconds, True).sum(0, keepdims=True)
        return whole / np.linalg.norm(whole)

    def _request(self, texts: Sequence[str], seconds: float) -> Floats:
        if self._offer not in offered():
            raise Unavailable(
                _("This collection's embedding model is no longer offered. Its owner can choose another.")
            )
        for pause in (*(PAUSES if self._embedded >= _BATCH else ()), None):
            try:
                vectors = embed(self._model, texts, seconds)
                break
            except Throttled:
                if pause is None:
                    raise
                time.sleep(pause)
        if seconds > QUERY_SECONDS:
            self._embedded += len(texts)
        if self._size not in (0, vectors.shape[1]):
            raise Unavailable(_("The embedding server's model has changed. Rebuild the collection's index."))
        return vectors
