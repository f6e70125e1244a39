"""First-stage retrieval: a query to scored passages.

Scores share one scale, on which a passage of average length that holds each word of the query once gets about 1.
The weights here were chosen on the training splits of six data sets together: see docs/evaluation.md.
"""

from collections.abc import Mapping, Set
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from search.pipeline.corpus import Corpus
from search.pipeline.resources import Resources
from search.pipeline.types import Evidence, Filters, Passage
from search.pipeline.wording import Wording
from search.text.language import is_chinese
from search.text.terms import terms

Scores = Mapping[int, float]  # by passage

CANDIDATES = 100  # from each of keyword and dense search
_LOOKED_AT, _NEAREST_LOOKED_AT, _LEADERS = 30, 6, 3
_SENTENCE_WEIGHT, _PHRASE_WEIGHT, _CLUSTER_WEIGHT = 0.3, 0.3, 0.4
_CREDIT_ACROSS = 0.75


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
        scores = {pk: score / wording.mass for pk, score in bm25.items()}
        return _evidence(corpus.passages(_best(scores, count)), scores, keyword=bm25)


@dataclass(frozen=True)
class Dense:
    resources: Resources

    def retrieve(self, query: str, filters: Filters, count: int) -> list[Evidence]:
        corpus = self.resources.corpus
        cosines = corpus.nearest(self.resources.encoder().queries([query])[0], filters, CANDIDATES)
        scores = {pk: self.resources.calibration.dense_weight * cosine for pk, cosine in cosines.items()}
        return _evidence(corpus.passages(_best(scores, count)), scores, dense=cosines)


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
        weight = self.resources.calibration.dense_weight
        fused = {pk: bm25.get(pk, 0) / wording.mass + weight * cosine for pk, cosine in cosines.items()}
        looked_at = {*_best(fused, _LOOKED_AT), *_best(cosines, _NEAREST_LOOKED_AT if encoder.multilingual else 0)}
        passages = corpus.passages(sorted({*_best(fused, count), *looked_at}))
        close = [passage for passage in passages if passage.id in looked_at]
        worded = {each.id: bm25.get(each.id, 0) / wording.mass + _nearness(wording, each) for each in close}
        if encoder.multilingual:
            other = {each.id for each in close if is_chinese(each.text) != is_chinese(query)}
            worded |= across_languages(worded, cosines, other)
        likeness = _likeness(corpus, [pk for pk in _best(fused, len(fused)) if pk in worded])
        fused |= {pk: worded[pk] + weight * (cosines[pk] + _CLUSTER_WEIGHT * like) for pk, like in likeness.items()}
        return _evidence(passages, fused, keyword=bm25, dense=cosines)[:count]


def across_languages(worded: Scores, cosines: Scores, other: Set[int]) -> dict[int, float]:
    """A passage in the other language cannot share the query's words, and would always lose to one that shares a few.

    So it is credited with most of the word score of the passage that has its rank by meaning among those that can.
    """
    same = [pk for pk in worded if pk not in other]
    ladder = [*sorted((worded[pk] for pk in same), reverse=True), 0.0]
    return {
        pk: max(worded[pk], _CREDIT_ACROSS * ladder[sum(cosines[rival] > cosines[pk] for rival in same)])
        for pk in other
    }


def _nearness(wording: Wording, passage: Passage) -> float:
    """A bonus for the query's words within one sentence, and for having them side by side."""
    sentences = [terms(passage.text[part.start : part.end]) for part in passage.parts]
    together, phrased = max(map(wording.matched, sentences)), wording.phrased([*sentences, terms(passage.context)])
    return (_SENTENCE_WEIGHT * together + _PHRASE_WEIGHT * phrased) / wording.mass


def _likeness(corpus: Corpus, ranked: list[int]) -> dict[int, float]:
    """How much more each is like the leaders than the least alike is: relevant passages resemble one another."""
    vectors = corpus.vectors(ranked)
    if not (ranked := [pk for pk in ranked if pk in vectors]):
        return {}
    matrix = np.stack([vectors[pk] for pk in ranked])
    likeness = matrix @ matrix[:_LEADERS].mean(0)
    return dict(zip(ranked, (likeness - likeness.min()).tolist(), strict=True))


def _best(scores: Scores, count: int) -> list[int]:
    return sorted(scores, key=lambda pk: (-scores[pk], pk))[:count]


def _evidence(passages: list[Passage], scores: Scores, **signals: Scores) -> list[Evidence]:
    return [
        Evidence(passage, scores[passage.id], signals={name: raw.get(passage.id, 0.0) for name, raw in signals.items()})
        for passage in sorted(passages, key=lambda passage: (-scores[passage.id], passage.id))
    ]
