"""A reranker that reads no pair twice. An edit leaves most of a run's passages and sentences as they were."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Protocol

import numpy as np

from search.inference.runtime import Floats, Reranker

QUESTIONS = 4_096  # the latest in this process


class Scorer(Protocol):
    def reads(self, question: str) -> bool: ...

    def scores(self, question: str, texts: Sequence[str]) -> Floats: ...


@lru_cache(QUESTIONS)
def _logits(model: str, question: int) -> dict[int, float]:
    """By hashes, so that no deleted or private text lingers here."""
    return {}


@dataclass(frozen=True)
class Remembering:
    model: Reranker

    def reads(self, question: str) -> bool:
        return self.model.reads(question)

    def remind(self, question: str, text: str, logit: float) -> None:
        """Of what the same model gave in another process."""
        _logits(self.model.name, hash(question))[hash(text)] = logit

    def scores(self, question: str, texts: Sequence[str]) -> Floats:
        known = _logits(self.model.name, hash(question))
        if new := [text for text in texts if hash(text) not in known]:
            known.update(zip(map(hash, new), self.model.scores(question, new).tolist(), strict=True))
        return np.array([known[hash(text)] for text in texts], np.float32)
