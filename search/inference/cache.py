"""Cache of query vectors and reranker logits. An edit leaves a run's question and most sentences as they were."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Protocol

import numpy as np

from search.core.vectors import Floats
from search.inference.encoder import Encoder
from search.inference.runtime import Reranker

MAX_QUESTIONS = 8_192  # the latest in this process, for all models together


class Scorer(Protocol):
    def reads(self, question: str) -> bool: ...

    def count(self, texts: Sequence[str]) -> list[int]: ...

    def scores(self, question: str, texts: Sequence[str]) -> Floats: ...


@lru_cache(MAX_QUESTIONS)
def _entries(model: str, question: int) -> dict[int, Any]:
    """By hashes, so that no deleted or private text lingers here."""
    return {}


def forget() -> None:
    """For fair timing."""
    _entries.cache_clear()


def vector(encoder: Encoder, question: str) -> Floats:
    cached = _entries(encoder.name, hash(question))
    if not cached:
        cached[0] = encoder.queries([question])[0]
    return cached[0]


@dataclass(frozen=True)
class CachedReranker:
    model: Reranker

    def reads(self, question: str) -> bool:
        return self.model.reads(question)

    def count(self, texts: Sequence[str]) -> list[int]:
        return self.model.count(texts)

    def remind(self, question: str, text: str, logit: float) -> None:
        """Of what the same model gave in another process."""
        _entries(self.model.name, hash(question))[hash(text)] = logit

    def scores(self, question: str, texts: Sequence[str]) -> Floats:
        cached = _entries(self.model.name, hash(question))
        if new := [text for text in texts if hash(text) not in cached]:
            cached.update(zip(map(hash, new), self.model.scores(question, new).tolist(), strict=True))
        return np.array([cached[hash(text)] for text in texts], np.float32)
