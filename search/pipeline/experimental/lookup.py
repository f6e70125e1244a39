"""Retrieval during generation, which FLARE and Rowen share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from search import limits
from search.core.evidence import Evidence, Search
from search.core.plan import Subquery
from search.core.question import Question
from search.core.record import Record

# From a query to its search, and the passages from it that are not among those given.
LookUp = Callable[[str, Question, Sequence[Evidence]], tuple[Search, tuple[Evidence, ...]]]


@dataclass(frozen=True)
class LookedUp:
    """A search that the answerer made as it wrote, and the passages that it took from it."""

    search: Search
    evidence: tuple[Evidence, ...]

    def apply(self, record: Record, question: Question) -> Record:
        """It becomes a step like any other, where the plan has room. Its words may be any kept document's."""
        assert record.plan
        plan, steps = record.plan, tuple[str, ...]()
        if len(plan.subqueries) < limits.SUBQUERIES and not record.unedited:
            step = Subquery(f"q{max(step.number for step in plan.subqueries) + 1}", self.search.query, kind="lookup")
            plan, steps = replace(plan, subqueries=(*plan.subqueries, step)), (step.id,)
            borrowed = tuple(sorted({*record.borrowed, *(item.passage.document for item in record.kept)}))
            record = replace(record, plan=plan, searches=(*record.searches, self.search), borrowed=borrowed)
        read = {item.passage.id for item in record.kept}
        new = [replace(item, subqueries=steps) for item in self.evidence if item.passage.id not in read]
        kept = [*record.kept, *new]
        read |= {item.passage.id for item in new}
        others = [item for item in record.evidence or () if item.passage.id not in read]
        evidence = (*kept, *others[: max(0, question.limit - len(kept))])
        listed = {item.passage.id for item in evidence}
        conflicts = tuple(conflict for conflict in record.conflicts if conflict.passages <= listed)
        return replace(record, evidence=evidence, conflicts=conflicts)
