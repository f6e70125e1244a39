"""Corrections of similar questions, handed to the planner and the answerer.

A person's own count at once, and a trusted member's once a training has read them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from django.db.models import Q, Subquery

from feedback.memory.likeness import SAME
from feedback.memory.remedies import Mend, mends
from feedback.models import Training
from feedback.people import whose
from search.edits import vocabulary as v
from search.edits.plans import replanned
from search.models import Run
from search.pipeline.types import Answerer, Evidence, Lesson, Plan, Planner, Question

_SIMILAR = 0.35
_MOST = 3
_IDENTICAL = 0.9  # to reuse a plan whole takes more than to be the same question: its searches keep their own words


def _mends(run: Run, question: str, stage: v.Stage, least: float) -> Iterator[Mend]:
    done = Training.objects.filter(collection=run.collection_id, status=Training.Status.DONE)
    read = Q(event_id__lte=Subquery(done.order_by("-upto").values("upto")[:1]))
    return (
        each
        for each in mends(run.collection, whose(run), question, stage, least, read)
        if each.run.family != run.family
    )


def _plan(mend: Mend) -> Plan:
    assert mend.run.record.unedited
    return replanned(mend.run.record.unedited.plan, mend.edits, mend.run.question)


@dataclass(frozen=True)
class TaughtPlanner:
    planner: Planner
    run: Run
    reads_examples: bool  # it is a language model

    def plan(self, question: Question) -> Plan:
        found = list(islice(_mends(self.run, question.text, "plan", _SIMILAR if self.reads_examples else SAME), _MOST))
        for mend in found:
            # A follow-up's plan has words of its thread, and is no plan for anyone else.
            if mend.likeness >= _IDENTICAL and not mend.run.previous_id and question.depth != "fast":
                return replace(_plan(mend), standalone=question.text)
        plans = (_plan(mend) for mend in found if not mend.run.previous_id)
        lessons = (Lesson(plan.standalone, tuple(map(plan.query, plan.subqueries))) for plan in plans)
        return self.planner.plan(replace(question, lessons=tuple(lessons)))


@dataclass(frozen=True)
class TaughtAnswerer:
    """For a language model. Without one, a corrected answer is offered instead."""

    answerer: Answerer
    run: Run

    def answer(self, question: Question, plan: Plan, evidence: Sequence[Evidence]) -> Iterator[Any]:
        read = {item.passage.document for item in evidence}
        made = (each for mend in _mends(self.run, plan.standalone, "answer", _SIMILAR) for each in mend.edits)
        # Only about documents that this run holds, so that deleting one also blanks the prompt.
        lessons = (
            Lesson(each.sentence.text, (each.edit.text,) if isinstance(each.edit, v.RewriteSentence) else ())
            for each in made
            if each.sentence and read >= {source.document for source in each.sources}
        )
        return self.answerer.answer(replace(question, lessons=tuple(islice(lessons, _MOST))), plan, evidence)
