"""One search's candidates: retrieved, and the best of them reranked, for the ranker to weigh or to be trained on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from search.core.conversation import context_of, own_words, run_together
from search.core.evidence import Candidate
from search.core.question import Depth, Question
from search.pipeline.rank.rerank import rerank
from search.pipeline.resources import Resources
from search.pipeline.retrieve import conversation
from search.pipeline.retrieve.retrievers import Retriever

RERANKED: dict[Depth, int] = {"fast": 0, "auto": 12, "deep": 24}  # at most, for all subqueries together
_FEWEST_RERANKED = 2
_REACH = 0.5  # `auto` reranks only passages this close to the best: the cross-encoder hardly ever makes up more
_IN_RESERVE = 30  # retrieved beyond those listed, for edits to bring up


class FollowUpCandidate(NamedTuple):
    alone: Candidate  # for the follow-up's own words
    joined: Candidate  # for them with their context
    to_answer: float

    @property
    def blended(self) -> Candidate:
        return conversation.blend(*self)


@dataclass(frozen=True)
class CandidateSearch:
    resources: Resources
    retriever: Retriever
    question: Question
    subqueries: int = 1  # that share the reranker's time

    def for_query(self, query: str, also: Sequence[int] = ()) -> list[Candidate]:
        if context_of(query):
            return [candidate.blended for candidate in self.for_follow_up(query, also)]
        candidates = self._retrieve(query, also)
        top_k = self._rerank_depth(query, candidates)
        reranked = self._rerank(query, candidates[:top_k]) if top_k else []
        return sorted(reranked, key=lambda candidate: -candidate.score) + candidates[top_k:]

    def for_follow_up(self, query: str, also: Sequence[int] = ()) -> list[FollowUpCandidate]:
        own, joined = own_words(query), run_together(query)
        pairs = conversation.retrieve_both(self._retrieve, own, joined, also)
        answer = self.question.history[-1].answer if self.question.history else ""
        closeness = self._closeness(answer, [alone.passage.id for alone, _ in pairs])
        candidates = [FollowUpCandidate(*pair, closeness.get(pair[0].passage.id, 0)) for pair in pairs]
        candidates.sort(key=lambda candidate: -candidate.blended.score)
        if top_k := self._rerank_depth(joined, [candidate.blended for candidate in candidates]):
            alone, with_context, to_answer = zip(*candidates[:top_k], strict=True)
            reranked = self._rerank(own, alone), self._rerank(joined, with_context)
            candidates[:top_k] = map(FollowUpCandidate, *reranked, to_answer)
        return candidates

    def _retrieve(self, query: str, also: Sequence[int]) -> list[Candidate]:
        return self.retriever.retrieve(query, self.question.filters, self.question.limit + _IN_RESERVE, also)

    def _closeness(self, answer: str, passages: Sequence[int]) -> dict[int, float]:
        return conversation.closeness_to_answer(self.resources, answer, passages)

    def _rerank(self, query: str, candidates: Sequence[Candidate]) -> list[Candidate]:
        return rerank(self.resources.reranker(), query, candidates, self.resources.glossary)

    def _rerank_depth(self, query: str, candidates: Sequence[Candidate]) -> int:
        most = RERANKED[self.question.depth]
        if not (most and candidates and self.resources.reranker().reads(query)):
            return 0
        top_k = max(_FEWEST_RERANKED, most // self.subqueries)
        if self.question.depth == "deep":
            return top_k
        least = candidates[0].score - _REACH
        return max(_FEWEST_RERANKED, sum(candidate.score > least for candidate in candidates[:top_k]))
