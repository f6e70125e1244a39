"""What edits do to a plan."""

from collections.abc import Sequence
from dataclasses import replace

from search.core import edits as v
from search.core.plan import Plan, Subquery
from search.core.record import AppliedEdit


def apply_edits(plan: Plan, edits: Sequence[AppliedEdit], question: str) -> Plan:
    """An edit whose subquery is gone, because the edit that added it was undone, does nothing."""
    if plan.fix and any(isinstance(applied.edit, v.RejectFix) for applied in edits):
        plan = Plan.from_texts(question, [question])
    steps = list(plan.subqueries)
    for applied in edits:
        if not applied.subquery:
            continue
        at = next((at for at, step in enumerate(steps) if step.id == applied.subquery.id), None)
        match applied.edit:
            case v.AddSubquery(text=text):
                steps.append(Subquery(applied.subquery.id, text))
            case _ if at is None:
                pass
            case v.RewriteSubquery(text=text):
                steps[at] = replace(steps[at], text=text, kind="")
            case v.AnswerSubquery(text=text):
                steps[at] = replace(steps[at], answer=text)
            case v.RemoveSubquery():
                del steps[at]
            case v.MoveSubquery(position=position):
                steps.insert(position, steps.pop(at))
    if not steps or tuple(steps) == plan.subqueries:
        return plan
    # A question that was wrongly taken for a follow-up is mended by rewriting its one subquery.
    standalone = steps[0].text if plan.standalone != question and len(steps) == 1 else plan.standalone
    return Plan(standalone, tuple(steps), edited=True)


def as_typed(plan: Plan, question: str) -> list[v.Edit]:
    """The edits that leave one subquery: the question as it was typed."""
    first, *others = plan.subqueries
    return [
        v.RewriteSubquery(subquery=first.id, text=question),
        *(v.RemoveSubquery(subquery=step.id) for step in others),
    ]
