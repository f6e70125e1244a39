"""First-stage retrieval: a query to scored passages.

Scores share one scale, on which a passage of average length that holds each word of the query once gets about 1.
The weights here were chosen on the training splits of six data sets together: see docs/evaluation.md.
"""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from search.core.corpus import Corpus
from search.core.evidence import Evidence
from search.core.passage import Passage
from search.core.query_terms import QueryTerms
from search.core.question import Filters
from search.pipeline.resources import Resources
from search.text.language import is_chinese
from search.text.terms import terms

Scores = Mapping[int, float]  # by passage

CANDIDATES = 100  # from each of keyword and dense search
_LOOKED_AT, _NEAREST_LOOKED_AT, _LEADERS = 30, 6, 3
_SENTENCE_WEIGHT, _PHRASE_WEIGHT, _CLUSTER_WEIGHT = 0.3, 0.3, 0.4
_CREDIT_ACROSS = 0.75


class Retriever(Protocol):
    def retrieve(self, query: str, filters: Filters, count: int, also: Sequence[int] = ()) -> list[Evidence]:
        """The best `count`, and those in `also` that the filters allow, best first. Neither changes the order."""


@dataclass(frozen=True)
class KeywordRetriever:
    resources: Resources

    def retrieve(self, query: str, filters: Filters, count: int, also: Sequence[int] = ()) -> list[Evidence]:
        corpus = self.resources.corpus
        wording = QueryTerms(corpus, query)
        bm25 = corpus.keyword(wording.weights, filters, CANDIDATES, also)
        scores = {pk: bm25.get(pk, 0) / wording.mass for pk in (*bm25, *also)}
        return _evidence(corpus, filters, {*_best(scores, count), *also}, {"keyword": scores}, keyword=bm25)


@dataclass(frozen=True)
class DenseRetriever:
    resources: Resources

    def retrieve(self, query: str, filters: Filters, count: int, also: Sequence[int] = ()) -> list[Evidence]:
        if (vector := self.resources.vector_if_up(query)) is None:
            return KeywordRetriever(self.resources).retrieve(query, filters, count, also)
        corpus = self.resources.corpus
        cosines = corpus.nearest(vector, filters, CANDIDATES) | corpus.similarities(vector, also)
        scores = {pk: self.resources.calibration.dense_weight * cosine for pk, cosine in cosines.items()}
        return _evidence(corpus, filters, {*_best(scores, count), *also}, {"dense": scores}, dense=cosines)


@dataclass(frozen=True)
class HybridRetriever:
    """BM25 as a share of the query's weight, plus the calibrated cosine, and then a closer look at the best.

    Neither list is stretched to fill a range, as min-max and rank fusion do. So a passage that alone holds a rare name
    keeps its wide lead, and meaning decides when the words do not.
    """

    resources: Resources

    def retrieve(self, query: str, filters: Filters, count: int, also: Sequence[int] = ()) -> list[Evidence]:
        corpus, encoder = self.resources.corpus, self.resources.encoder()
        if not encoder.reads(query):
            return KeywordRetriever(self.resources).retrieve(query, filters, count, also)
        wording, vector = QueryTerms(corpus, query), self.resources.vector(query)
        cosines = corpus.nearest(vector, filters, CANDIDATES)
        bm25 = corpus.keyword(wording.weights, filters, CANDIDATES, also=[*cosines, *also])
        cosines |= corpus.similarities(vector, [passage for passage in (*bm25, *also) if passage not in cosines])
        weight = self.resources.calibration.dense_weight
        words = {pk: bm25.get(pk, 0) / wording.mass for pk in cosines}
        meaning = {pk: weight * cosine for pk, cosine in cosines.items()}
        fused = {pk: words[pk] + meaning[pk] for pk in cosines}
        looked_at = {*_best(fused, _LOOKED_AT), *_best(cosines, _NEAREST_LOOKED_AT if encoder.multilingual else 0)}
        passages = corpus.passages(sorted({*_best(fused, count), *looked_at, *also}))
        close = [passage for passage in passages if passage.id in looked_at]
        nearness = {each.id: _nearness(wording, each) for each in close}
        worded = {pk: words[pk] + nearness[pk] for pk in nearness}
        if encoder.multilingual:
            other = {each.id for each in close if is_chinese(each.text) != is_chinese(query)}
            worded |= across_languages(worded, cosines, other)
        likeness = _likeness(corpus, [pk for pk in _best(fused, len(fused)) if pk in worded])
        words |= worded
        cluster = {pk: weight * _CLUSTER_WEIGHT * like for pk, like in likeness.items()}
        meaning |= {pk: meaning[pk] + cluster[pk] for pk in cluster}
        wanted = {*_best({pk: words[pk] + meaning[pk] for pk in cosines}, count), *also}
        signals = {"keyword": bm25, "dense": cosines, "nearness": nearness, "cluster": cluster}
        return _evidence(corpus, filters, wanted, {"keyword": words, "dense": meaning}, **signals)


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


def _nearness(wording: QueryTerms, passage: Passage) -> float:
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


def _evidence(
    corpus: Corpus, filters: Filters, wanted: Set[int], shares: Mapping[str, Scores], **signals: Scores
) -> list[Evidence]:
    found = []
    for passage in filter(filters.allows, corpus.passages(sorted(wanted))):
        own, raw = ({name: each.get(passage.id, 0.0) for name, each in kind.items()} for kind in (shares, signals))
        found.append(Evidence(passage, sum(own.values()), signals=raw, shares=own))
    return sorted(found, key=lambda item: -item.score)
