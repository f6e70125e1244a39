"""First-stage retrieval: a query to scored candidates."""

from dataclasses import dataclass
from typing import Protocol

from search.pipeline.corpus import Corpus
from search.pipeline.resources import Resources
from search.pipeline.types import Filters
from search.text.terms import query_terms

CANDIDATES = 100  # from each of keyword and dense search
MOST_TERMS = 64  # of a long query, the rarest


@dataclass(frozen=True)
class Hit:
    passage: int
    score: float  # in BM25 points, which read roughly as log-odds of relevance
    signals: dict[str, float]


class Retriever(Protocol):
    def retrieve(self, query: str, filters: Filters) -> list[Hit]:
        """Best first."""


def weighted_terms(corpus: Corpus, query: str) -> dict[str, float]:
    weights = corpus.idf(query_terms(query))
    return dict(sorted(weights.items(), key=lambda item: -item[1])[:MOST_TERMS])


def best_first(hits: list[Hit]) -> list[Hit]:
    return sorted(hits, key=lambda hit: (-hit.score, hit.passage))


@dataclass(frozen=True)
class Keyword:
    resources: Resources

    def retrieve(self, query: str, filters: Filters) -> list[Hit]:
        corpus = self.resources.corpus
        scores = corpus.keyword(weighted_terms(corpus, query), filters, CANDIDATES)
        return best_first([Hit(passage, score, {"keyword": score}) for passage, score in scores.items()])


@dataclass(frozen=True)
class Dense:
    resources: Resources

    def retrieve(self, query: str, filters: Filters) -> list[Hit]:
        weight = self.resources.calibration.dense_weight
        cosines = self.resources.corpus.nearest(self.resources.encoder().queries([query])[0], filters, CANDIDATES)
        return best_first([Hit(passage, weight * cosine, {"dense": cosine}) for passage, cosine in cosines.items()])


@dataclass(frozen=True)
class Hybrid:
    """BM25 plus a multiple of the cosine, both known for every candidate.

    Neither is rescaled for each query. So a passage that alone holds a rare name keeps its wide lead, and meaning
    decides when the words do not; min-max or rank fusion would give both lists the same say every time.
    """

    resources: Resources

    def retrieve(self, query: str, filters: Filters) -> list[Hit]:
        corpus, encoder = self.resources.corpus, self.resources.encoder()
        if not encoder.reads(query):
            return Keyword(self.resources).retrieve(query, filters)
        vector = encoder.queries([query])[0]
        cosines = corpus.nearest(vector, filters, CANDIDATES)
        scores = corpus.keyword(weighted_terms(corpus, query), filters, CANDIDATES, also=list(cosines))
        cosines |= corpus.similarities(vector, [passage for passage in scores if passage not in cosines])
        weight = self.resources.calibration.dense_weight
        signals = {passage: {"keyword": scores.get(passage, 0.0), "dense": cos} for passage, cos in cosines.items()}
        return best_first([Hit(pk, each["keyword"] + weight * each["dense"], each) for pk, each in signals.items()])
