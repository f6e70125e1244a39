"""Which of its ideas an agent may show, and whether it asks a question in their place."""

from collections.abc import Sequence
from dataclasses import dataclass

from agents.models import Agent, Proposal, Review
from agents.profile.local_judge import Verdict
from agents.review import proposing, trust
from agents.review.proposing import Idea

_WORTH_ASKING, _DOUBT = 0.15, 0.25
_BETWEEN_QUESTIONS = 4  # searches


@dataclass(frozen=True)
class Offering:
    proposals: list[Proposal]  # not stored yet
    sure: list[Proposal]  # those of them that the agent could apply


def proposals(row: Review, agent: Agent, verdicts: Sequence[Verdict], old: Sequence[Proposal], shown: bool) -> Offering:
    """None that the user has settled is made again. This also sets the review's `worth`."""
    run, profile, record = row.run, agent.profile, trust.Record(agent)
    ideas = [
        *proposing.for_plan(run, profile, row.opinion, record),
        *proposing.for_evidence(run, profile, verdicts),
        *proposing.for_answer(run, profile, row.opinion, record, row.chosen),
    ]
    made = []
    for idea in ideas:
        allowed = record.level(idea.edits[0].stage) != "observe" and idea.confidence >= trust.LIKELY
        made.append((_proposal(row, idea, offered=shown and allowed and idea.matters), idea))
    doubtful = [verdict for verdict in verdicts if abs(verdict.chance - 0.5) < _DOUBT]
    row.worth = max((verdict.worth for verdict in doubtful), default=0)
    busy = any(proposal.offered for proposal, _ in made) or any(earlier.asks and earlier.settled for earlier in old)
    if shown and not busy and _may_ask(row):
        idea = proposing.about(run, profile, max(doubtful, key=lambda verdict: verdict.worth))
        made = [*(pair for pair in made if pair[1] != idea), (_proposal(row, idea, offered=True, asks=True), idea)]
    settled = [earlier.edit_data for earlier in old if earlier.settled]
    made = [pair for pair in made if pair[0].edit_data not in settled]
    sure = [
        proposal for proposal, idea in made if proposal.offered and min(idea.confidence, idea.unaided) >= trust.SURE
    ]
    return Offering([proposal for proposal, _ in made], sure)


def _may_ask(row: Review) -> bool:
    """Only where it would learn more than from any of the last few searches, in none of which it asked."""
    before = Review.objects.filter(user=row.user_id, pk__lt=row.pk)[:_BETWEEN_QUESTIONS]
    worth = dict(before.values_list("pk", "worth"))
    if len(worth) < _BETWEEN_QUESTIONS or row.worth <= max(_WORTH_ASKING, *worth.values()):
        return False
    return not Proposal.objects.filter(review__in=worth, asks=True).exists()


def _proposal(row: Review, idea: Idea, **how: bool) -> Proposal:
    return Proposal(
        review=row,
        document_id=idea.document,
        stage=idea.edits[0].stage,
        rule=idea.rule,
        matters=idea.matters,
        edit_data=[edit.model_dump(mode="json") for edit in idea.edits],
        reason_data=idea.reason.to_json(),
        confidence=round(idea.confidence, 3),
        **how,
    )
