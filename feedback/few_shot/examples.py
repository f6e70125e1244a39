"""Few-shot examples: corrections of similar questions, handed to the planner and the answerer.

A person's own count, and every owner's and contributor's.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from feedback.memory.corrections import ReusableCorrection, reusable_corrections
from feedback.owners import owner_fields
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
    corrections = reusable_corrections(run, owner_fields(run), question, stage, least)
    return (correction for correction in corrections if correction.run.family != run.family)


def _corrected_plan(correction: ReusableCorrection) -> Plan:
    assert correction.run.record.unedited
    record = correction.run.record
    plan = apply_edits(correction.run.record.unedited.plan, correction.edits, correction.run.question)
    # A model's steps may hold a document's words, which could not be blanked in another run.
    own = tuple(step for step in plan.subqueries if not (record.borrowed and step.kind in ("node", "lookup")))
    return replace(plan, subqueries=own or (Step("q1", correction.run.question),))


@dataclass(frozen=True)
class FewShotPlanner:
    """For a language model."""

    planner: Planner
    run: Run

    def plan(self, question: Question) -> Plan:
        similar = islice(_corrections(self.run, question.text, "plan", _SIMILAR), _MOST)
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
