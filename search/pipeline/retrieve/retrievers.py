"""First-stage retrieval: a query to candidates with named features.

Each feature comes multiplied by its default weight, so that a passage's score is their sum. None depends on a model's
own scale: BM25 is a share of the query's IDF, and cosines are calibrated.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from search.core.corpus import Corpus
from search.core.evidence import Candidate
from search.core.passage import Passage
from search.core.query_terms import QueryTerms
from search.core.question import Filters
from search.pipeline.resources import Resources
from search.pipeline.weights import WEIGHTS
from search.text.language import is_chinese
from search.text.terms import terms

Scores = Mapping[int, float]  # by passage

CANDIDATES = 100  # from each of keyword and dense search
_LOOKED_AT, _NEAREST_LOOKED_AT, _LEADERS = 30, 6, 3
_PHRASE_SHARE = 0.3  # of term proximity
_CREDIT_ACROSS = 0.75


class Retriever(Protocol):
    def retrieve(self, query: str, filters: Filters, count: int, also: Sequence[int] = ()) -> list[Candidate]:
        """The best `count`, and those in `also` that the filters allow, best first. Neither changes the order."""


@dataclass(frozen=True)
class KeywordRetriever:
    resources: Resources

    def retrieve(self, query: str, filters: Filters, count: int, also: Sequence[int] = ()) -> list[Candidate]:
        corpus = self.resources.corpus
        query_terms = QueryTerms(corpus, query)
        bm25 = corpus.keyword(query_terms.weights, filters, CANDIDATES, also)
        keyword = {pk: bm25.get(pk, 0) / query_terms.idf_sum for pk in (*bm25, *also)}
        return top_candidates(corpus, filters, count, also, {"keyword": keyword}, raw={"keyword": bm25})


@dataclass(frozen=True)
class DenseRetriever:
    resources: Resources

    def retrieve(self, query: str, filters: Filters, count: int, also: Sequence[int] = ()) -> list[Candidate]:
        if (vector := self.resources.vector_if_up(query)) is None:
            return KeywordRetriever(self.resources).retrieve(query, filters, count, also)
        corpus = self.resources.corpus
        cosines = corpus.nearest(vector, filters, CANDIDATES) | corpus.similarities(vector, also)
        similarities = {pk: self.resources.calibration.similarity(cosine) for pk, cosine in cosines.items()}
        dense = {pk: self.resources.dense_weight * similarity for pk, similarity in similarities.items()}
        return top_candidates(corpus, filters, count, also, {"dense": dense}, raw={"dense": similarities})


@dataclass(frozen=True)
class HybridRetriever:
    """BM25 as a share of the query's weight, plus the calibrated cosine, and then a closer look at the best.

    Neither list is stretched to fill a range, as min-max and rank fusion do. So a passage that alone holds a rare name
    keeps its wide lead, and the cosine decides when BM25 does not.
    """

    resources: Resources

    def retrieve(self, query: str, filters: Filters, count: int, also: Sequence[int] = ()) -> list[Candidate]:
        corpus, encoder = self.resources.corpus, self.resources.encoder()
        if not encoder.reads(query):
            return KeywordRetriever(self.resources).retrieve(query, filters, count, also)
        query_terms, vector = QueryTerms(corpus, query), self.resources.vector(query)
        nearest = corpus.nearest(vector, filters, CANDIDATES)
        bm25 = corpus.keyword(query_terms.weights, filters, CANDIDATES, also=[*nearest, *also])
        cosines = corpus.similarities(vector, list(dict.fromkeys((*nearest, *bm25, *also))))
        calibration, weights = self.resources.calibration, WEIGHTS["ranking"]
        similarities = {pk: calibration.similarity(cosine) for pk, cosine in cosines.items()}
        keyword = {pk: weights["keyword"] * bm25.get(pk, 0) / query_terms.idf_sum for pk in cosines}
        dense = {pk: self.resources.dense_weight * similarity for pk, similarity in similarities.items()}
        fused = _top_k({pk: keyword[pk] + dense[pk] for pk in cosines}, len(cosines))

        looked_at = {*fused[:_LOOKED_AT], *_top_k(cosines, _NEAREST_LOOKED_AT if encoder.multilingual else 0)}
        passages = corpus.passages(sorted({*fused[:count], *looked_at, *also}))  # one query, which the corpus caches
        close = [passage for passage in passages if passage.id in looked_at]
        proximity = {passage.id: weights["nearness"] * _proximity(query_terms, passage) for passage in close}
        if encoder.multilingual:
            lexical = {pk: keyword[pk] + proximity[pk] for pk in proximity}
            foreign = {passage.id for passage in close if is_chinese(passage.text) != is_chinese(query)}
            for pk, credit in cross_language_credit(lexical, cosines, foreign).items():
                keyword[pk] += credit
        cluster = _cluster(self.resources, [pk for pk in fused if pk in proximity])
        features = {"keyword": keyword, "dense": dense, "nearness": proximity, "cluster": cluster}
        return top_candidates(corpus, filters, count, also, features, raw={"keyword": bm25, "dense": similarities})


def top_candidates(
    corpus: Corpus,
    filters: Filters,
    count: int,
    also: Sequence[int],
    features: Mapping[str, Scores],
    raw: Mapping[str, Scores],
) -> list[Candidate]:
    """A retriever's result, from each feature's values by passage. A missing value is 0."""
    totals = defaultdict[int, float](float)
    for values in features.values():
        for pk, value in values.items():
            totals[pk] += value
    passages = filter(filters.allows, corpus.passages(sorted({*_top_k(totals, count), *also})))
    candidates = (Candidate(passage, _row(features, passage.id), _row(raw, passage.id)) for passage in passages)
    return sorted(candidates, key=lambda candidate: -candidate.score)


def clustered_anew(resources: Resources, candidates: Sequence[Candidate]) -> list[Candidate]:
    """Several retrievers' candidates, with the cluster feature measured against the leaders of them all."""
    having = [candidate for candidate in candidates if "cluster" in candidate.features]
    fused = {one.passage.id: one.features["keyword"] + one.features["dense"] for one in having}
    cluster = _cluster(resources, _top_k(fused, _LOOKED_AT))
    others = [candidate for candidate in candidates if candidate.passage.id not in fused]
    return [
        replace(one, features=one.features | {"cluster": cluster.get(one.passage.id, 0)}) for one in having
    ] + others


def cross_language_credit(lexical: Scores, cosines: Scores, foreign: Set[int]) -> dict[int, float]:
    """A passage in the other language cannot share the query's words, and would always lose to one that shares a few.

    So its lexical score is made up to most of that of the passage that has its rank by cosine among those that can.
    """
    native = [pk for pk in lexical if pk not in foreign]
    by_rank = [*sorted((lexical[pk] for pk in native), reverse=True), 0.0]
    return {
        pk: max(0.0, _CREDIT_ACROSS * by_rank[sum(cosines[rival] > cosines[pk] for rival in native)] - lexical[pk])
        for pk in foreign
    }


def _proximity(query_terms: QueryTerms, passage: Passage) -> float:
    """Term proximity: a bonus for the query's words within one sentence, and for having them side by side."""
    sentences = [terms(passage.text[part.start : part.end]) for part in passage.parts]
    in_sentence = max(map(query_terms.matched_idf, sentences))
    in_phrases = query_terms.phrase_idf([*sentences, terms(passage.context)])
    return ((1 - _PHRASE_SHARE) * in_sentence + _PHRASE_SHARE * in_phrases) / query_terms.idf_sum


def _cluster(resources: Resources, ranked: list[int]) -> dict[int, float]:
    per_cosine = WEIGHTS["ranking"]["cluster"] * resources.calibration.trust / (1 - resources.calibration.floor)
    return {pk: per_cosine * cosine for pk, cosine in _cosine_to_leaders(resources.corpus, ranked).items()}


def _cosine_to_leaders(corpus: Corpus, ranked: list[int]) -> dict[int, float]:
    """The cluster hypothesis: relevant passages resemble one another. The least similar passage has 0."""
    vectors = corpus.vectors(ranked)
    if not (ranked := [pk for pk in ranked if pk in vectors]):
        return {}
    matrix = np.stack([vectors[pk] for pk in ranked])
    similarities = matrix @ matrix[:_LEADERS].mean(0)
    return dict(zip(ranked, (similarities - similarities.min()).tolist(), strict=True))


def _top_k(scores: Scores, count: int) -> list[int]:
    return sorted(scores, key=lambda pk: (-scores[pk], pk))[:count]


def _row(columns: Mapping[str, Scores], passage: int) -> dict[str, float]:
    return {name: values.get(passage, 0.0) for name, values in columns.items()}
