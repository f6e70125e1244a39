"""Cache of vectors and reranker logits. An edit leaves a run's question and most sentences as they were."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Protocol

import numpy as np

from search.core.vectors import Floats
from search.inference.encoder import Encoder
from search.inference.runtime import EntailmentModel, Inference, Reranker

MAX_TEXTS = 16_384  # the latest questions and sentences in this process, for all models together
_AS_QUERY, _AS_PASSAGE = 0, 1


class Scorer(Protocol):
    def reads(self, question: str) -> bool: ...

    def count(self, texts: Sequence[str]) -> list[int]: ...

    def scores(self, question: str, texts: Sequence[str]) -> Floats: ...


@lru_cache(MAX_TEXTS)
def _entries(model: str, text: int) -> dict[int, Any]:
    """By hashes, so that no deleted or private text lingers here."""
    return {}


def forget() -> None:
    """For fair timing."""
    _entries.cache_clear()


def vector(encoder: Encoder, question: str) -> Floats:
    cached = _entries(encoder.name, hash(question))
    if _AS_QUERY not in cached:
        cached[_AS_QUERY] = encoder.queries([question])[0]
    return cached[_AS_QUERY]


def prefetch(encoder: Encoder, questions: Sequence[str]) -> None:
    """Embed in batches what `vector` is about to be asked for."""
    cached = {question: _entries(encoder.name, hash(question)) for question in questions}
    if new := [question for question in cached if _AS_QUERY not in cached[question]]:
        for question, row in zip(new, encoder.queries(new), strict=True):
            cached[question][_AS_QUERY] = row.copy()


def text_vectors(encoder: Encoder, texts: Sequence[str]) -> list[Floats]:
    """At half precision, as stored ones are, so that it makes no difference where one came from."""
    cached = {text: _entries(encoder.name, hash(text)) for text in texts}
    if new := [text for text in cached if _AS_PASSAGE not in cached[text]]:
        for text, row in zip(new, encoder.passages(new), strict=True):
            cached[text][_AS_PASSAGE] = row.astype(np.float16)
    return [cached[text][_AS_PASSAGE].astype(np.float32) for text in texts]


def has_text_vector(encoder: Encoder, text: str) -> bool:
    return _AS_PASSAGE in _entries(encoder.name, hash(text))


def keep_text_vectors(encoder: Encoder, vectors: Mapping[str, Floats]) -> None:
    """Which the same model made in another process."""
    for text, row in vectors.items():
        _entries(encoder.name, hash(text))[_AS_PASSAGE] = row.astype(np.float16)


def inferences(model: EntailmentModel, pairs: Sequence[tuple[str, str]]) -> list[Inference]:
    """Of premises and hypotheses."""
    cached = {premise: _entries(model.name, hash(premise)) for premise, _ in pairs}
    new = [pair for pair in dict.fromkeys(pairs) if hash(pair[1]) not in cached[pair[0]]]
    for (premise, hypothesis), inference in zip(new, model.infer_all(new), strict=True):
        cached[premise][hash(hypothesis)] = inference
    return [cached[premise][hash(hypothesis)] for premise, hypothesis in pairs]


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
