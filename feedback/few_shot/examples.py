"""Few-shot examples: corrections of similar questions, handed to the planner and the answerer.

A person's own count at once, and a trusted member's once a training has read them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from django.db.models import Q, Subquery

from feedback.memory.corrections import ReusableCorrection, has_plan, reusable_corrections
from feedback.memory.similarity import SAME, key_of
from feedback.models import Training
from feedback.owners import owner_fields
from search import limits
from search.core import edits as v
from search.core.evidence import Evidence
from search.core.plan import Plan
from search.core.plan import Subquery as Step
from search.core.protocols import Answerer, Output, Planner
from search.core.question import FewShotExample, Question
from search.models import Run
from search.pipeline.edits.apply_plan import apply_edits

_SIMILAR = 0.35
_MOST = 3


def _corrections(run: Run, question: str, stage: v.Stage, least: float) -> Iterator[ReusableCorrection]:
    done = Training.objects.filter(collection=run.collection_id, status=Training.Status.DONE)
    read = Q(event_id__lte=Subquery(done.order_by("-upto").values("upto")[:1]))
    corrections = reusable_corrections(run, owner_fields(run), question, stage, least, read)
    return (correction for correction in corrections if correction.run.family != run.family)


def _corrected_plan(correction: ReusableCorrection) -> Plan:
    assert correction.run.record.unedited
    record = correction.run.record
    plan = apply_edits(correction.run.record.unedited.plan, correction.edits, correction.run.question)
    # A model's steps may hold a document's words, which could not be blanked in another run.
    own = tuple(step for step in plan.subqueries if not (record.borrowed and step.kind in ("node", "lookup")))
    return replace(plan, subqueries=own or (Step("q1", correction.run.question),))


def _reusable_plan(correction: ReusableCorrection, question: str) -> Plan:
    """Another person's plan may add searches, but the question itself is always searched for."""
    plan = replace(_corrected_plan(correction), standalone=question)
    if correction.own or any(key_of(step.text) == key_of(question) for step in plan.subqueries):
        return plan
    typed = Step(f"q{max(step.number for step in plan.subqueries) + 1}", question)
    return replace(plan, subqueries=(typed, *plan.subqueries[: limits.SUBQUERIES - 1]))


@dataclass(frozen=True)
class FewShotPlanner:
    planner: Planner
    run: Run
    reads_examples: bool  # it is a language model

    def plan(self, question: Question) -> Plan:
        if not self.reads_examples and (question.depth == "fast" or not has_plan(self.run, question.text)):
            return self.planner.plan(question)
        least = _SIMILAR if self.reads_examples else SAME
        similar = list(islice(_corrections(self.run, question.text, "plan", least), _MOST))
        for correction in similar:
            # A follow-up's plan has words of its thread, and is no plan for anyone else.
            if (
                key_of(correction.run.question) == key_of(question.text)
                and not correction.run.previous_id
                and question.depth != "fast"
            ):
                return _reusable_plan(correction, question.text)
        plans = (_corrected_plan(correction) for correction in similar if not correction.run.previous_id)
        examples = (FewShotExample(plan.standalone, tuple(map(plan.query, plan.subqueries))) for plan in plans)
        return self.planner.plan(replace(question, examples=tuple(examples)))


@dataclass(frozen=True)
class FewShotAnswerer:
    """For a language model. Without one, a corrected answer is offered instead."""

    answerer: Answerer
    run: Run

    def answer(self, question: Question, plan: Plan, evidence: Sequence[Evidence]) -> Iterator[Output]:
        read = {item.passage.document for item in evidence}
        corrections = _corrections(self.run, plan.standalone, "answer", _SIMILAR)
        made = (applied for correction in corrections for applied in correction.edits)
        # Only about documents that this run holds, so that deleting one also blanks the prompt.
        examples = (
            FewShotExample(
                applied.sentence.text, (applied.edit.text,) if isinstance(applied.edit, v.RewriteSentence) else ()
            )
            for applied in made
            if applied.sentence and read >= {source.document for source in applied.sources}
        )
        return self.answerer.answer(replace(question, examples=tuple(islice(examples, _MOST))), plan, evidence)
