"""First-stage retrieval: a query to scored passages.

Scores share one scale, on which a passage of average length that holds each word of the query once gets about 1.
The weights here were chosen on the training splits of six data sets together: see docs/evaluation.md.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from search.pipeline.corpus import Corpus
from search.pipeline.resources import Resources
from search.pipeline.types import Evidence, Filters
from search.pipeline.wording import Wording
from search.text.terms import terms

CANDIDATES = 100  # from each of keyword and dense search
_LOOKED_AT, _LEADERS = 20, 3
_SENTENCE_WEIGHT, _PHRASE_WEIGHT, _CLUSTER_WEIGHT = 0.3, 0.3, 0.4


class Retriever(Protocol):
    def retrieve(self, query: str, filters: Filters, count: int) -> list[Evidence]:
        """At most `count`, best first. The order does not depend on `count`."""


@dataclass(frozen=True)
class Keyword:
    resources: Resources

    def retrieve(self, query: str, filters: Filters, count: int) -> list[Evidence]:
        corpus = self.resources.corpus
        wording = Wording(corpus, query)
        bm25 = corpus.keyword(wording.weights, filters, CANDIDATES)
        return _best(corpus, {"keyword": bm25}, {"keyword": 1 / wording.mass}, count)


@dataclass(frozen=True)
class Dense:
    resources: Resources

    def retrieve(self, query: str, filters: Filters, count: int) -> list[Evidence]:
        corpus = self.resources.corpus
        cosines = corpus.nearest(self.resources.encoder().queries([query])[0], filters, CANDIDATES)
        return _best(corpus, {"dense": cosines}, {"dense": self.resources.calibration.dense_weight}, count)


@dataclass(frozen=True)
class Hybrid:
    """BM25 as a share of the query's weight, plus the calibrated cosine, and then a closer look at the best.

    Neither list is stretched to fill a range, as min-max and rank fusion do. So a passage that alone holds a rare name
    keeps its wide lead, and meaning decides when the words do not.
    """

    resources: Resources

    def retrieve(self, query: str, filters: Filters, count: int) -> list[Evidence]:
        corpus, encoder = self.resources.corpus, self.resources.encoder()
        if not encoder.reads(query):
            return Keyword(self.resources).retrieve(query, filters, count)
        wording, vector = Wording(corpus, query), encoder.queries([query])[0]
        cosines = corpus.nearest(vector, filters, CANDIDATES)
        bm25 = corpus.keyword(wording.weights, filters, CANDIDATES, also=list(cosines))
        cosines |= corpus.similarities(vector, [passage for passage in bm25 if passage not in cosines])
        weights = {"keyword": 1 / wording.mass, "dense": self.resources.calibration.dense_weight}
        found = _best(corpus, {"keyword": bm25, "dense": cosines}, weights, max(count, _LOOKED_AT))
        return (self._looked_at(wording, found[:_LOOKED_AT]) + found[_LOOKED_AT:])[:count]

    def _looked_at(self, wording: Wording, found: list[Evidence]) -> list[Evidence]:
        """Favour the query's words within one sentence or side by side, and likeness to the leading passages."""
        vectors = self.resources.corpus.vectors([item.passage.id for item in found])
        if not (found := [item for item in found if item.passage.id in vectors]):
            return []
        matrix = np.stack([vectors[item.passage.id] for item in found])
        likeness = matrix @ matrix[:_LEADERS].mean(0)
        cluster = _CLUSTER_WEIGHT * self.resources.calibration.dense_weight * (likeness - likeness.min())
        rescored = []
        for item, bonus in zip(found, cluster.tolist(), strict=True):
            sentences = [terms(item.passage.text[part.start : part.end]) for part in item.passage.parts]
            bonus += _SENTENCE_WEIGHT * max(map(wording.matched, sentences)) / wording.mass
            bonus += _PHRASE_WEIGHT * wording.phrased([*sentences, terms(item.passage.context)]) / wording.mass
            rescored.append(replace(item, score=item.score + bonus))
        return sorted(rescored, key=lambda item: -item.score)


def _best(
    corpus: Corpus, signals: Mapping[str, Mapping[int, float]], weights: Mapping[str, float], count: int
) -> list[Evidence]:
    raw = {pk: {name: each.get(pk, 0.0) for name, each in signals.items()} for one in signals.values() for pk in one}
    scores = {pk: sum(weights[name] * value for name, value in own.items()) for pk, own in raw.items()}
    order = sorted(scores, key=lambda pk: (-scores[pk], pk))[:count]
    return [Evidence(passage, scores[passage.id], signals=raw[passage.id]) for passage in corpus.passages(order)]
