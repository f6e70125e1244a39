"""Keyword search and fusion as the baselines of `benchmarks.speed` do them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import bm25s
import Stemmer

LISTED = 100  # from each of keyword and dense search
GRAPH_FROM = 8_000  # passages: with fewer, an exact scan is about as quick


class Bm25:
    def __init__(self, texts: Sequence[str]) -> None:
        self._stemmer, self._index, self._listed = Stemmer.Stemmer("english"), bm25s.BM25(), min(LISTED, len(texts))
        self._index.index(self._tokens(list(texts)), show_progress=False)

    def search(self, query: str) -> dict[int, float]:
        """By the texts' places."""
        places, scores = self._index.retrieve(self._tokens([query]), k=self._listed, show_progress=False)
        return dict(zip(places[0].tolist(), scores[0].tolist(), strict=True))

    def _tokens(self, texts: list[str]) -> Any:
        return bm25s.tokenize(texts, stopwords="en", stemmer=self._stemmer, show_progress=False)


def fuse(*lists: Mapping[int, float]) -> list[int]:
    """An even fusion of min-max scaled scores, best first."""
    fused = defaultdict[int, float](float)
    for scores in lists:
        low, high = min(scores.values()), max(scores.values())
        for place, score in scores.items():
            fused[place] += (score - low) / (high - low or 1)
    return sorted(fused, key=lambda place: -fused[place])
