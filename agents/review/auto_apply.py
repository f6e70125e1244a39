"""Auto-apply: an agent corrects an answer by itself, where it has earned that."""

from collections.abc import Sequence

from django.db import transaction

from agents.models import Agent, Proposal, Review
from agents.review import llm_judge, trust
from agents.review.deference import Deference
from feedback import actions as feedback
from feedback.models import Actor
from search.models import Run
from search.runs import execution
from search.runs.actions import Asker
from search.runs.editing import unsaved_child


def apply(row: Review, agent: Agent, sure: Sequence[Proposal]) -> bool:
    """The surest proposal that changes the answer, if the user allows it and has not touched the run."""
    run = row.run
    if not (agent.may_apply and sure) or run.children.exists():
        return False
    record = trust.TrackRecord(agent)
    allowed = (
        candidate
        for candidate in sorted(sure, key=lambda candidate: -candidate.confidence)
        if record.level(candidate.stage) == "apply"
    )
    proposal = next((candidate for candidate in allowed if _is_worth_applying(run, candidate)), None)
    if not proposal or (llm_judge.server_for(run) and not llm_judge.spend_call(agent.pk)):
        return False
    with transaction.atomic():
        child, fresh = feedback.correct(Asker(agent.user), run, proposal.edits, Actor.AGENT)
        row.hold()
        Proposal.objects.filter(pk=proposal.pk).update(applied=[edit.id for edit in child.record.edits])
    if fresh:
        execution.execute(child)
    return True


def _is_worth_applying(run: Run, proposal: Proposal) -> bool:
    """It changes the answer. An agent never takes an answer away by itself, or goes against a person."""
    deference = Deference(run)
    if not deference.allows(proposal.edits):
        return False
    preview = execution.preview(unsaved_child(run, proposal.edits))
    return preview.answer not in ("", run.record.answer) and deference.allows_answer(preview)
