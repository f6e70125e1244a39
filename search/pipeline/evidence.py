"""The evidence stage: retrieve for each subquery, rerank where it can matter, merge, and choose what to keep."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from search.inference.runtime import Reranker
from search.pipeline import overview
from search.pipeline.resources import Resources
from search.pipeline.retrievers import Retriever
from search.pipeline.types import Depth, Evidence, Plan, Question, Subquery

RERANKED: dict[Depth, int] = {"fast": 0, "auto": 12, "deep": 24}  # at most, for all subqueries together
KEPT = 5  # at most, for one subquery; each further one adds two
_KEPT_SHARE = 0.5  # of the best passage's score
_FEWEST_RERANKED = 2
_RERANK_WEIGHT = 0.06  # for each unit of the cross-encoder's logit
_REACH = 0.7  # `auto` reranks only passages this close to the best: the cross-encoder hardly ever makes up more


@dataclass(frozen=True)
class Finder:
    resources: Resources
    retriever: Retriever

    def find(self, question: Question, plan: Plan) -> list[Evidence]:
        if plan.summary and (whole := overview.evidence(self.resources.corpus, question, plan.standalone)):
            return whole
        lists = [self._ranked(subquery, question, len(plan.subqueries)) for subquery in plan.subqueries]
        found, most = merged(lists)[: question.limit], KEPT + 2 * (len(lists) - 1)
        least = min(found[0].score, _KEPT_SHARE * found[0].score) if found else 0
        return [replace(item, kept=rank < most and item.score >= least) for rank, item in enumerate(found)]

    def _ranked(self, subquery: Subquery, question: Question, subqueries: int) -> list[Evidence]:
        most = RERANKED[question.depth] and max(_FEWEST_RERANKED, RERANKED[question.depth] // subqueries)
        found = self.retriever.retrieve(subquery.text, question.filters, max(most, question.limit))
        found = [replace(item, subqueries=(subquery.id,)) for item in found]
        if not (most and found and self.resources.reranker().reads(subquery.text)):
            return found
        if question.depth == "auto":
            most = max(_FEWEST_RERANKED, sum(item.score > found[0].score - _REACH for item in found[:most]))
        return reranked(self.resources.reranker(), subquery.text, found[:most]) + found[most:]


def reranked(reranker: Reranker, query: str, found: Sequence[Evidence]) -> list[Evidence]:
    """The cross-encoder adds to the first stage's score and never replaces it: alone it loses on some kinds of text."""
    logits = reranker.scores(query, [item.passage.indexed for item in found]).tolist()
    lowest = min(logits)
    rescored = [
        replace(item, score=item.score + _RERANK_WEIGHT * (logit - lowest), signals=item.signals | {"reranker": logit})
        for item, logit in zip(found, logits, strict=True)
    ]
    return sorted(rescored, key=lambda item: -item.score)


def merged(lists: Sequence[Sequence[Evidence]]) -> list[Evidence]:
    """One ranking in which each subquery's best passage stands level with the first subquery's."""
    best: dict[int, Evidence] = {}
    level = next((found[0].score for found in lists if found), 0.0)
    for found in lists:
        for item in found:
            item = replace(item, score=level - (found[0].score - item.score))
            if known := best.get(item.passage.id):
                better = item if item.score > known.score else known
                item = replace(better, subqueries=known.subqueries + item.subqueries)
            best[item.passage.id] = item
    return sorted(best.values(), key=lambda item: -item.score)
