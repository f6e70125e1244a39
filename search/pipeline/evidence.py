"""The evidence stage: search for each subquery, merge, add what feedback says, and choose what to keep."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from search.core.evidence import Evidence, FeedbackBoosts, Hit, Search
from search.core.plan import Plan, Subquery
from search.core.query_terms import QueryTerms
from search.core.question import Depth, Question
from search.core.record import AppliedEdit, Record
from search.inference.cache import Scorer
from search.messages import Message
from search.messages import gettext_noop as _
from search.pipeline.answer import answerability, summary
from search.pipeline.answer.conflicts import conflicts
from search.pipeline.edits import apply_evidence
from search.pipeline.multihop.corrective import graded
from search.pipeline.multihop.plan_state import Chain, PlanState
from search.pipeline.rank import rocchio
from search.pipeline.rank.fusion import CutOff
from search.pipeline.rank.merge import merge_rankings, with_best_of_each, with_kept
from search.pipeline.resources import Resources
from search.pipeline.retrieve.retrievers import Retriever

RERANKED: dict[Depth, int] = {"fast": 0, "auto": 12, "deep": 24}  # at most, for all subqueries together
_FEWEST_RERANKED = 2
_RERANK_WEIGHT = 0.06  # for each unit of the cross-encoder's logit
_REACH = 0.7  # `auto` reranks only passages this close to the best: the cross-encoder hardly ever makes up more
_IN_RESERVE = 30  # found beyond those listed, for edits to bring up
_RUNNER_UP = 0.5
_LOOKED_UP = 2
_CHANGED = Message(_("The documents have changed since the last version, so they were searched again."))


@dataclass(frozen=True)
class EvidenceStage:
    resources: Resources
    retriever: Retriever
    chain: Chain
    growers: Sequence[Callable[[PlanState], Iterator[None]]] = ()  # each may add steps to a plan that nobody has edited

    def find(self, question: Question, record: Record, earlier: Record | None = None) -> Record:
        *_, found = self.steps(question, record, earlier)
        return found

    def steps(self, question: Question, record: Record, earlier: Record | None = None) -> Iterator[Record]:
        """What an earlier version of the run searched for is not searched for again."""
        assert record.plan
        plan, edits = record.plan, record.edits_of("evidence")
        if earlier and not self._is_current(earlier, edits):
            record, earlier = record.with_notice(_CHANGED), None
        edits = [self._followed(applied) for applied in edits]
        same = earlier and earlier.plan and earlier.plan.standalone == plan.standalone
        recalled = earlier.recalled if earlier and same else self.resources.recall(plan.standalone)

        def seek(query: str, step: Subquery) -> Search:
            return self.search(query, question, trail.plan, recalled.lifts if step.id == trail.first else {}, step)

        known = {each.query: each for each in (earlier.searches if earlier else ()) if each.filters == question.filters}
        dismissed = apply_evidence.dismissed(edits).union(recalled.unwanted)
        if earlier and not apply_evidence.dismissed(earlier.edits) <= dismissed:  # hops were made around those passages
            known = {query: each for query, each in known.items() if each.below is None or each.below < 0}
            plan = plan.bare
        else:
            plan = _answered_as(plan, earlier)
        trail = PlanState(question, plan, self.resources.corpus, seek, known, dismissed)
        grows = not (earlier or record.unedited or plan.edited or plan.summary or question.depth == "fast")
        for stage in (self.chain.walk, *(self.growers if grows else ())):
            for _step in stage(trail):
                yield replace(record, plan=trail.plan, borrowed=tuple(sorted({*record.borrowed, *trail.borrowed})))
        record = replace(record, plan=trail.plan, borrowed=tuple(sorted({*record.borrowed, *trail.borrowed})))
        searches = tuple(trail.search(step.id) for step in trail.plan.subqueries)
        evidence = tuple(apply_evidence.apply_edits(self._ranked(trail, recalled, edits), edits, question.limit))
        record = replace(record, evidence=evidence, searches=searches, recalled=recalled)
        yield (record if plan.summary else _assessed(record, trail)).with_notice(*trail.notices)

    def look_up(self, query: str, question: Question, have: Sequence[Evidence]) -> tuple[Search, tuple[Evidence, ...]]:
        """For an answerer that wants more: the best passages that it lacks, if they bear on the query."""
        step, corpus = Subquery("q1", query, kind="lookup"), self.resources.corpus
        plan = Plan(query, (step,))
        search = self.search(query, question, plan, {}, step)
        found = PlanState(question, plan, corpus, lambda *_: search, {}, question.dismissed).usable(step.id)[
            :_LOOKED_UP
        ]
        known, wording = {item.passage.id for item in have}, QueryTerms(corpus, query)
        new = [
            item
            for item in found
            if item.passage.id not in known and answerability.margin(query, wording, [item], {}) > 0
        ]
        return search, tuple(replace(item, kept=True) for item in new)

    def _ranked(self, trail: PlanState, recalled: FeedbackBoosts, edits: Sequence[AppliedEdit]) -> list[Evidence]:
        steps = trail.plan.subqueries
        lists = [trail.found(step.id) for step in steps]
        if trail.plan.is_chain:  # a written step wants one passage, and its next best are only other guesses at it
            lists = [
                found if step.kind or step.id == trail.first else _with_one_ahead(found)
                for found, step in zip(lists, steps, strict=True)
            ]
        ranked = merge_rankings(lists, [trail.search(step.id).below or 0 for step in steps])
        # What a step's answer was read from is listed and kept, and so is the best of each step of a chain.
        needed = {step.found.passage for step in steps if step.found}
        needed |= {
            item.passage.id for step in steps if step.kind or trail.plan.is_chain for item in trail.usable(step.id)[:1]
        }
        if not summary.is_summary(ranked):
            ranked = self._with_feedback(ranked, recalled.lifts, apply_evidence.grades(edits))
            asked = [found for found, step in zip(lists, steps, strict=True) if not step.kind]
            ranked = with_best_of_each(ranked, asked, needed, trail.question.limit)
        ranked = [replace(item, raised=True) if item.passage.id in recalled.wanted else item for item in ranked]
        cut_off, model = self.resources.cut_off, self.resources.list_model
        if model and len(steps) == 1 and _is_as_trained(ranked):
            left, count = model.applied([item for item in ranked if item.passage.id not in trail.dismissed])
            ranked = sorted(
                (*left, *(each for each in ranked if each.passage.id in trail.dismissed)), key=lambda item: -item.score
            )
            cut_off = CutOff(count, math.inf)
        return with_kept(ranked, cut_off, _asked(trail.plan), needed, trail.dismissed)

    def _is_current(self, earlier: Record, edits: Sequence[AppliedEdit]) -> bool:
        """Whether the passages that it lists are still in the index. This also fetches all that will be needed."""
        listed = [item.passage.id for item in earlier.evidence or ()]
        others = (hit.passage for search in earlier.searches for hit in search.hits)
        edited = (applied.passage.id for applied in edits if applied.passage)
        return {*listed} <= {each.id for each in self.resources.corpus.passages([*listed, *others, *edited])}

    def _followed(self, applied: AppliedEdit) -> AppliedEdit:
        """The edit, on the passage that now holds its words. With none, it has nothing to act on."""
        if not (passage := applied.passage):
            return applied
        corpus = self.resources.corpus
        now = corpus.passages([passage.id]) or corpus.passages([corpus.successor(passage.document, passage.text) or 0])
        return replace(applied, passage=next(iter(now), None))

    def search(self, query: str, question: Question, plan: Plan, lifts: Mapping[int, float], step: Subquery) -> Search:
        found = summary.evidence(self.resources.corpus, question, plan.standalone) if plan.summary else []
        if not found:
            lifted = [pk for pk, lift in lifts.items() if lift > 0]
            found = self.resources.fusion.applied(self.ranked(query, question, _asked(plan) + bool(step.kind), lifted))
            liked = self.resources.taste(query, [item.passage for item in found])
            found = [item.plus("profile", liked.get(item.passage.id, 0)) for item in found]
            found = answerability.with_lead(sorted(found, key=lambda item: -item.score))
        hits = (Hit(item.passage.id, item.score, item.signals, item.shares) for item in found)
        return Search(query, question.filters, tuple(hits))

    def ranked(self, query: str, question: Question, subqueries: int, also: Sequence[int]) -> list[Evidence]:
        """Retrieved and reranked, before any learned weight."""
        most = RERANKED[question.depth] and max(_FEWEST_RERANKED, RERANKED[question.depth] // subqueries)
        found = self.retriever.retrieve(query, question.filters, question.limit + _IN_RESERVE, also)
        if not (most and found and self.resources.reranker().reads(query)):
            return found
        if question.depth == "auto":
            most = max(_FEWEST_RERANKED, sum(item.score > found[0].score - _REACH for item in found[:most]))
        return rerank(self.resources.reranker(), query, found[:most]) + found[most:]

    def _with_feedback(
        self, ranked: list[Evidence], lifts: Mapping[int, float], grades: Mapping[int, int]
    ) -> list[Evidence]:
        ranked = [item.plus("feedback", lifts.get(item.passage.id, 0)) for item in ranked]
        if grades:
            corpus, ids = self.resources.corpus, sorted({*grades, *(item.passage.id for item in ranked)})
            weight = self.resources.calibration.dense_weight
            shifts = rocchio.shifts(corpus.passages(ids), corpus.vectors(ids), grades, weight)
            ranked = [item.plus("grades", shifts.get(item.passage.id, 0)) for item in ranked]
        return sorted(ranked, key=lambda item: -item.score)


def rerank(reranker: Scorer, query: str, found: Sequence[Evidence]) -> list[Evidence]:
    """The cross-encoder adds to the first stage's score and never replaces it: alone it loses on some kinds of text."""
    logits = reranker.scores(query, [item.passage.indexed for item in found]).tolist()
    lowest = min(logits)
    rescored = [
        replace(item.plus("reranker", _RERANK_WEIGHT * (logit - lowest)), signals=item.signals | {"reranker": logit})
        for item, logit in zip(found, logits, strict=True)
    ]
    return sorted(rescored, key=lambda item: -item.score)


def _assessed(record: Record, trail: PlanState) -> Record:
    """With the strength of the first search's evidence, and what its sources disagree on."""
    plan, strength = trail.plan, answerability.strength(*graded(trail, trail.first))
    if any(step.kind in ("side", "bridge", "node") for step in plan.subqueries):  # no one search asks it all
        return replace(record, strength=strength)
    step = [each for each in plan.subqueries if each.kind in ("", "rewrite") or each.id == trail.first][-1]
    query, listed = plan.filled(step), (item for item in record.evidence or () if step.id in item.subqueries)
    wanted = [item for item in listed if item.passage.id not in trail.dismissed]
    return replace(record, strength=strength, conflicts=conflicts(query, QueryTerms(trail.corpus, query), wanted))


def _answered_as(plan: Plan, earlier: Record | None) -> Plan:
    """With the answers that its steps had in the earlier version. The trail forgets those that no longer stand."""
    found = {step.id: step.found for step in earlier.plan.subqueries} if earlier and earlier.plan else {}
    return replace(plan, subqueries=tuple(replace(step, found=found.get(step.id)) for step in plan.subqueries))


def _is_as_trained(ranked: Sequence[Evidence]) -> bool:
    """The list model knows only lists that the cross-encoder has read, and that no trial has mixed."""
    return any("reranker" in item.signals for item in ranked) and not any("trial" in item.shares for item in ranked)


def _with_one_ahead(found: Sequence[Evidence]) -> list[Evidence]:
    return [*found[:1], *(item.plus("runner_up", -_RUNNER_UP) for item in found[1:])]


def _asked(plan: Plan) -> int:
    """How many of its steps a planner or a person wrote."""
    return max(1, sum(not step.kind for step in plan.subqueries))
