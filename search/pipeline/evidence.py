"""The evidence stage: search for each subquery, merge, add what feedback says, and choose what to keep."""

from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, replace

from search.core.conversation import own_words
from search.core.evidence import Candidate, Evidence, Hit, Search
from search.core.passage import Passage
from search.core.plan import Plan, Subquery
from search.core.query_terms import QueryTerms
from search.core.question import Question
from search.core.record import AppliedEdit, Record
from search.messages import Message
from search.messages import gettext_noop as _
from search.pipeline.answer import answerability, summary
from search.pipeline.answer.conflicts import conflicts
from search.pipeline.candidates import CandidateSearch
from search.pipeline.edits import apply_evidence
from search.pipeline.multihop.corrective import step_evidence
from search.pipeline.multihop.plan_state import Chain, PlanState
from search.pipeline.rank import fixes, rocchio
from search.pipeline.rank.cutoff import count_planned, mark_kept
from search.pipeline.rank.duplicates import demote_duplicates
from search.pipeline.rank.merge import merge_rankings, with_best_of_each
from search.pipeline.resources import Resources
from search.pipeline.retrieve.retrievers import Retriever
from search.text.terms import query_terms

_RUNNER_UP = 0.5
_LOOKED_UP = 2
_DIGITS = 4
_CHANGED = Message(_("The documents have changed since the last version, so they were searched again."))


@dataclass(frozen=True)
class EvidenceStage:
    resources: Resources
    retriever: Retriever
    chain: Chain
    plan_expanders: Sequence[Callable[[PlanState], Iterator[None]]] = ()  # may add steps to an unedited plan

    def find(self, question: Question, record: Record, earlier: Record | None = None) -> Record:
        *_, final = self.steps(question, record, earlier)
        return final

    def steps(self, question: Question, record: Record, earlier: Record | None = None) -> Iterator[Record]:
        """What an earlier version of the run searched for is not searched for again."""
        assert record.plan
        plan, edits = record.plan, apply_evidence.bearing_on_evidence(record.edits)
        if earlier and not self._is_current(earlier, edits):
            record, earlier = record.with_notice(_CHANGED), None
        edits = [self._relocate(applied) for applied in edits]
        same = earlier and earlier.plan and earlier.plan.standalone == plan.standalone
        feedback = earlier.recalled if earlier and same else self.resources.feedback_boosts(plan.standalone)
        record = replace(record, recalled=feedback)
        lifted = [pk for pk, boost in (*feedback.boosts.items(), *fixes.boosts(record).items()) if boost > 0]

        def seek(query: str, step: Subquery) -> Search:
            return self.search(query, question, plan_state.plan, lifted if step.id == plan_state.first else (), step)

        known = {old.query: old for old in (earlier.searches if earlier else ()) if old.filters == question.filters}
        dismissed = apply_evidence.dismissed(edits).union(record.unwanted)
        if earlier and not apply_evidence.dismissed(earlier.edits) <= dismissed:  # hops were made around those passages
            known = {query: old for query, old in known.items() if old.below is None or old.below < 0}
            plan = plan.bare
        else:
            plan = _with_findings(plan, earlier)
        plan_state = PlanState(question, plan, self.resources.corpus, seek, known, dismissed, self.resources.glossary)
        is_settled = earlier or record.unedited or plan.edited or fixes.pinned(record)
        grows = not (is_settled or plan.summary or plan.context or question.depth == "fast")
        for stage in (self.chain.walk, *(self.plan_expanders if grows else ())):
            for _step in stage(plan_state):
                yield replace(
                    record, plan=plan_state.plan, borrowed=tuple(sorted({*record.borrowed, *plan_state.borrowed}))
                )
        record = replace(record, plan=plan_state.plan, borrowed=tuple(sorted({*record.borrowed, *plan_state.borrowed})))
        searches = tuple(plan_state.search(step.id) for step in plan_state.plan.subqueries)
        evidence = tuple(apply_evidence.apply_edits(self._rank(plan_state, record, edits), edits, question.limit))
        record = replace(record, evidence=evidence, searches=searches)
        yield (record if plan.summary else _assess(record, plan_state, self.resources)).with_notice(*plan_state.notices)

    def look_up(self, query: str, question: Question, have: Sequence[Evidence]) -> tuple[Search, tuple[Evidence, ...]]:
        """For an answerer that wants more: the best passages that it lacks, if they bear on the query."""
        step, corpus = Subquery("q1", query, kind="lookup"), self.resources.corpus
        plan = Plan(query, (step,))
        search = self.search(query, question, plan, (), step)
        usable = PlanState(question, plan, corpus, lambda *_: search, {}, question.dismissed).usable(step.id)
        query = self.resources.glossary.for_evidence(query, usable)
        known, asked = {item.passage.id for item in have}, QueryTerms(corpus, query)
        new = [
            item
            for item in usable[:_LOOKED_UP]
            if item.passage.id not in known and answerability.margin(query, asked, [item]) > 0
        ]
        return search, tuple(replace(item, kept=True) for item in new)

    def _rank(self, plan_state: PlanState, record: Record, edits: Sequence[AppliedEdit]) -> list[Evidence]:
        steps, feedback = plan_state.plan.subqueries, record.recalled
        lists = [plan_state.evidence(step.id) for step in steps]
        if plan_state.plan.is_chain:  # a written step wants one passage, and its next best are only other guesses at it
            lists = [
                ranking if step.kind or step.id == plan_state.first else _demote_runners_up(ranking)
                for ranking, step in zip(lists, steps, strict=True)
            ]
        ranked = merge_rankings(lists, [plan_state.search(step.id).below or 0 for step in steps])
        # What a step's answer was read from is listed and kept, and so is the best of each step of a chain.
        needed = {step.found.passage for step in steps if step.found}
        needed |= {
            item.passage.id
            for step in steps
            if step.kind or plan_state.plan.is_chain
            for item in plan_state.usable(step.id)[:1]
        }
        ranked = [replace(item, raised=True) if item.passage.id in feedback.wanted else item for item in ranked]
        if not summary.is_summary(ranked):
            carried = fixes.boosts(record)
            ranked = [item.plus("fix", carried.get(item.passage.id, 0)) for item in ranked]
            ranked = self._add_feedback(ranked, feedback.boosts, apply_evidence.grades(edits))
            words = {term for step in steps for term in query_terms(step.text)}
            ranked = demote_duplicates(ranked, words, plan_state.dismissed)
            asked = [ranking for ranking, step in zip(lists, steps, strict=True) if not step.kind]
            ranked = with_best_of_each(ranked, asked, needed, plan_state.question.limit)
        ranked = fixes.without_unwanted(ranked, record)
        if pinned := [pk for pk in fixes.pinned(record) if pk not in plan_state.dismissed]:
            ranked = fixes.with_pinned_first(ranked, pinned, self.resources.corpus, plan_state.question.filters)
        return self._cut(ranked, plan_state.plan, needed, plan_state.dismissed)

    def _cut(self, ranked: list[Evidence], plan: Plan, needed: Set[int], dismissed: Set[int]) -> list[Evidence]:
        eligible = [item for item in ranked if item.passage.id not in dismissed]
        if summary.is_summary(eligible):
            chosen = eligible[: summary.enough(eligible)]
        else:
            ranked, chosen = self.resources.cut_off.cut(ranked, plan, dismissed)
        return mark_kept(ranked, chosen, needed - dismissed)

    def _is_current(self, earlier: Record, edits: Sequence[AppliedEdit]) -> bool:
        """Whether the passages that it lists are still in the index. This also fetches all that will be needed."""
        listed = [item.passage.id for item in earlier.evidence or ()]
        others = (hit.passage for search in earlier.searches for hit in search.hits)
        edited = (applied.passage.id for applied in edits if applied.passage)
        return {*listed} <= {passage.id for passage in self.resources.corpus.passages([*listed, *others, *edited])}

    def _relocate(self, applied: AppliedEdit) -> AppliedEdit:
        """The edit, on the passage that now holds its words. With none, it has nothing to act on."""
        if applied.passage:
            return replace(applied, passage=self._successor(applied.passage))
        return replace(applied, sources=tuple(filter(None, map(self._successor, applied.sources))))

    def _successor(self, passage: Passage) -> Passage | None:
        corpus = self.resources.corpus
        now = corpus.passages([passage.id]) or corpus.passages([corpus.successor(passage.document, passage.text) or 0])
        return next(iter(now), None)

    def search(self, query: str, question: Question, plan: Plan, also: Sequence[int], step: Subquery) -> Search:
        ranked = self._overview(question, plan) if plan.summary else []
        if not ranked:
            searcher = self._searcher(question, count_planned(plan) + bool(step.kind))
            ranked = self.resources.ranker.rank(searcher.for_query(query, also))
            personal = self.resources.personalization(query, [item.passage for item in ranked])
            ranked = [item.plus("profile", personal.get(item.passage.id, 0)) for item in ranked]
            ranked.sort(key=lambda item: -item.score)
            ranked = answerability.with_standing(ranked, self._stray(ranked))
        return Search(query, question.filters, tuple(map(_hit, ranked)))

    def _searcher(self, question: Question, subqueries: int) -> CandidateSearch:
        return CandidateSearch(self.resources, self.retriever, question, subqueries)

    def _stray(self, ranked: Sequence[Evidence]) -> float:
        return self.resources.calibration.stray

    def _overview(self, question: Question, plan: Plan) -> list[Evidence]:
        """Of the document that the question names, in its own words or else in the glossary's."""
        wordings = dict.fromkeys((plan.standalone, self.resources.expand(plan.standalone)))
        return next(filter(None, (summary.evidence(self.resources.corpus, question, text) for text in wordings)), [])

    def candidates(self, query: str, question: Question, also: Sequence[int] = ()) -> list[Candidate]:
        """For the ranker to be trained on."""
        return self._searcher(question, 1).for_query(query, also)

    def _add_feedback(
        self, ranked: list[Evidence], boosts: Mapping[int, float], grades: Mapping[int, int]
    ) -> list[Evidence]:
        ranked = [item.plus("feedback", boosts.get(item.passage.id, 0)) for item in ranked]
        if grades:
            shifts = self._grade_shifts(ranked, grades)
            ranked = [item.plus("grades", shifts.get(item.passage.id, 0)) for item in ranked]
        return sorted(ranked, key=lambda item: -item.score)

    def _grade_shifts(self, ranked: Sequence[Evidence], grades: Mapping[int, int]) -> dict[int, float]:
        return grade_shifts(self.resources, ranked, grades)


def grade_shifts(resources: Resources, ranked: Sequence[Evidence], grades: Mapping[int, int]) -> dict[int, float]:
    """What the user's grades add to the scores of the ungraded passages."""
    corpus, ids = resources.corpus, sorted({*grades, *(item.passage.id for item in ranked)})
    weight = resources.dense_weight / (1 - resources.calibration.floor)
    return rocchio.shifts(corpus.passages(ids), corpus.vectors(ids), grades, weight)


def _hit(item: Evidence) -> Hit:
    """Rounded, since every run stores its hits, and further digits would be most of its size."""
    features = {name: round(value, _DIGITS) for name, value in item.features.items()}
    contributions = {name: round(value, _DIGITS) for name, value in item.contributions.items()}
    score = sum(contributions.values()) if contributions else item.score
    return Hit(item.passage.id, round(score, _DIGITS), features, contributions)


def _assess(record: Record, plan_state: PlanState, resources: Resources) -> Record:
    """With the strength of the first search's evidence, and what its sources disagree on."""
    plan, strength = plan_state.plan, answerability.strength(*step_evidence(plan_state, plan_state.first))
    if any(step.kind in ("side", "bridge", "node") for step in plan.subqueries):  # no one search asks it all
        return replace(record, strength=strength)
    step = [step for step in plan.subqueries if step.kind in ("", "rewrite") or step.id == plan_state.first][-1]
    listed = (item for item in record.evidence or () if step.id in item.subqueries)
    wanted = [item for item in listed if item.passage.id not in plan_state.dismissed]
    query = plan_state.glossary.for_evidence(own_words(plan.filled(step)), wanted)
    entailment = (lambda: None) if plan_state.question.depth == "fast" else resources.entailment
    disputed = conflicts(query, QueryTerms(plan_state.corpus, query), wanted, entailment)
    return replace(record, strength=strength, conflicts=disputed)


def _with_findings(plan: Plan, earlier: Record | None) -> Plan:
    """With the answers that its steps had in the earlier version. `PlanState` forgets those that no longer stand."""
    findings = {step.id: step.found for step in earlier.plan.subqueries} if earlier and earlier.plan else {}
    return replace(plan, subqueries=tuple(replace(step, found=findings.get(step.id)) for step in plan.subqueries))


def _demote_runners_up(ranking: Sequence[Evidence]) -> list[Evidence]:
    return [*ranking[:1], *(item.plus("runner_up", -_RUNNER_UP) for item in ranking[1:])]
