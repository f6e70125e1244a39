"""The evidence stage of a federated run: each member retrieves and scores its own passages, on one scale.

A feature that is relative to the other candidates is computed on the merged list, or every member's best would get it.
"""

import datetime
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import partial

from search.core.evidence import Candidate, Evidence, FeedbackBoosts
from search.core.passage import Passage
from search.core.plan import Plan
from search.core.question import Filters, Question
from search.pipeline.candidates import CandidateSearch
from search.pipeline.evidence import EvidenceStage, grade_shifts
from search.pipeline.rank import rerank
from search.pipeline.rank.linear import LinearRanker
from search.pipeline.registry import Methods
from search.pipeline.resources import Resources
from search.pipeline.retrieve import conversation, retrievers
from search.runs.federation.members import Member, Members


def evidence_stage(members: Members, methods: Methods, resources: Resources) -> EvidenceStage:
    resources = replace(
        resources,
        ranker=_OwnRankers(members=members),
        cut_off=_LeadersCutOff(members),
        feedback_boosts=partial(_feedback_boosts, members),
        personalization=partial(_personalization, members),
    )
    plain = methods.evidence_stage(resources)
    return _FederatedStage(resources, _MergingRetriever(members), plain.chain, plain.plan_expanders, members=members)


def _pooled(members: Members, group: Sequence[Member]) -> Resources:
    """Of members with one encoder."""
    return members.pooled(group, group[0].resources, group[0].index.encoder)


class _MergingRetriever:
    def __init__(self, members: Members) -> None:
        self._members = members
        self._retrievers = {
            member: member.methods.retriever_on(members.pooled([member], member.trained, member.index.encoder))
            for member in members.all
        }

    def retrieve(self, query: str, filters: Filters, count: int, also: Sequence[int] = ()) -> list[Candidate]:
        merged: list[Candidate] = []
        for group in self._members.by_encoder():
            found = [one for member in group for one in self._retrievers[member].retrieve(query, filters, count, also)]
            merged += retrievers.clustered_anew(_pooled(self._members, group), found)
        merged.sort(key=lambda candidate: (-candidate.score, candidate.passage.id))
        return [candidate for at, candidate in enumerate(merged) if at < count or candidate.passage.id in also]


@dataclass(frozen=True)
class _FederatedSearch(CandidateSearch):
    """It reranks as many passages as a search of one collection does."""

    members: Members = field(kw_only=True)

    def _rerank(self, query: str, candidates: Sequence[Candidate]) -> list[Candidate]:
        logits: dict[int, float] = {}
        for member, ids in self.members.split([candidate.passage for candidate in candidates]).items():
            if (reranker := member.trained.reranker()).reads(query):
                own = [candidate for candidate in candidates if candidate.passage.id in ids]
                logits |= rerank.logits_of(reranker, query, own, member.trained.glossary)
        return rerank.with_logits(candidates, logits)

    def _closeness(self, answer: str, passages: Sequence[int]) -> dict[int, float]:
        closeness: dict[int, float] = {}
        for group in self.members.by_encoder():
            if not group[0].is_remote:  # the last answer may be from any collection
                closeness |= conversation.closeness_to_answer(_pooled(self.members, group), answer, passages)
        return closeness


@dataclass(frozen=True)
class _FederatedStage(EvidenceStage):
    members: Members = field(kw_only=True)

    def _searcher(self, question: Question, subqueries: int) -> CandidateSearch:
        return _FederatedSearch(self.resources, self.retriever, question, subqueries, members=self.members)

    def _stray(self, ranked: Sequence[Evidence]) -> float:
        """An unrelated question finds its nearest passage in any of the indexes."""
        leaders = self.members.holding(item.passage.document for item in ranked[:1])
        alike = (member for group in self.members.by_encoder() if set(leaders) & set(group) for member in group)
        return max((member.resources.calibration.stray for member in alike), default=0)

    def _grade_shifts(self, ranked: Sequence[Evidence], grades: Mapping[int, int]) -> dict[int, float]:
        groups = (_pooled(self.members, group) for group in self.members.by_encoder())
        return {pk: shift for resources in groups for pk, shift in grade_shifts(resources, ranked, grades).items()}


@dataclass(frozen=True)
class _OwnRankers(LinearRanker):
    """Training keeps every ranker on the scale of the default weights."""

    members: Members = field(kw_only=True)

    def rank(self, candidates: Iterable[Candidate]) -> list[Evidence]:
        listed, ranked = list(candidates), []
        for member, ids in self.members.split([candidate.passage for candidate in listed]).items():
            ranked += member.trained.ranker.rank(candidate for candidate in listed if candidate.passage.id in ids)
        return sorted(ranked, key=lambda item: -item.score)


@dataclass(frozen=True)
class _LeadersCutOff:
    """That of the member with the best passage."""

    members: Members

    def cut(self, ranked: list[Evidence], plan: Plan, dismissed: Set[int]) -> tuple[list[Evidence], list[Evidence]]:
        leaders = self.members.holding(item.passage.document for item in ranked if item.passage.id not in dismissed)
        return (leaders or self.members.all)[0].trained.cut_off.cut(ranked, plan, dismissed)


def _feedback_boosts(members: Members, question: str) -> FeedbackBoosts:
    """If several collections have decided the same question, the latest decision comes first."""
    recalled = {member.run.collection_id: member.trained.feedback_boosts(question) for member in members.all}

    def decided(collection_id: int) -> datetime.date:
        held = (fix.date for fix in recalled[collection_id].fixes if fix.holds and fix.date)
        return max(held, default=datetime.date.min)

    fixes = (replace(fix, collection=pk) for pk in sorted(recalled, key=decided)[::-1] for fix in recalled[pk].fixes)
    return FeedbackBoosts(
        boosts={pk: boost for each in recalled.values() for pk, boost in each.boosts.items()},
        wanted=tuple(pk for each in recalled.values() for pk in each.wanted),
        unwanted=tuple(pk for each in recalled.values() for pk in each.unwanted),
        shared=any(each.shared for each in recalled.values()),
        fixes=tuple(sorted(fixes, key=lambda fix: not fix.holds)),
        carried={pk: lift for each in recalled.values() for pk, lift in each.carried.items()},
    )


def _personalization(members: Members, query: str, passages: Sequence[Passage]) -> dict[int, float]:
    boosts: dict[int, float] = {}
    for member, ids in members.split(passages).items():
        boosts |= member.trained.personalization(query, [passage for passage in passages if passage.id in ids])
    return boosts
