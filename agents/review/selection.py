"""Proposal selection: which candidates to show, or which question to ask instead (active learning)."""

from collections.abc import Sequence
from dataclasses import dataclass

from agents.models import Agent, Proposal, Review
from agents.profile.local_judge import Prediction
from agents.review import candidates, trust
from agents.review.candidates import CandidateProposal

_WORTH_ASKING, _DOUBT = 0.15, 0.25
_BETWEEN_QUESTIONS = 4  # searches


@dataclass(frozen=True)
class Selection:
    proposals: list[Proposal]  # not stored yet
    sure: list[Proposal]  # those of them that the agent could apply


def select_proposals(
    row: Review, agent: Agent, predictions: Sequence[Prediction], old: Sequence[Proposal], shown: bool
) -> Selection:
    """None that the user has settled is made again. This also sets the review's `worth`."""
    run, profile, record = row.run, agent.profile, trust.TrackRecord(agent)
    all_candidates = [
        *candidates.for_plan(run, profile, row.opinion, record),
        *candidates.for_evidence(run, profile, predictions),
        *candidates.for_answer(run, profile, row.opinion, record, row.chosen),
    ]
    made = []
    for candidate in all_candidates:
        allowed = record.level(candidate.edits[0].stage) != "observe" and candidate.confidence >= trust.LIKELY
        made.append((_proposal(row, candidate, offered=shown and allowed and candidate.matters), candidate))
    doubtful = [prediction for prediction in predictions if abs(prediction.chance - 0.5) < _DOUBT]
    row.worth = max((prediction.worth for prediction in doubtful), default=0)
    busy = any(proposal.offered for proposal, _ in made) or any(earlier.asks and earlier.settled for earlier in old)
    if shown and not busy and _may_ask(row):
        candidate = candidates.label_proposal(run, profile, max(doubtful, key=lambda prediction: prediction.worth))
        made = [
            *(pair for pair in made if pair[1] != candidate),
            (_proposal(row, candidate, offered=True, asks=True), candidate),
        ]
    settled = [earlier.edit_data for earlier in old if earlier.settled]
    made = [pair for pair in made if pair[0].edit_data not in settled]
    sure = [
        proposal
        for proposal, candidate in made
        if proposal.offered and min(candidate.confidence, candidate.unaided) >= trust.SURE
    ]
    return Selection([proposal for proposal, _ in made], sure)


def _may_ask(row: Review) -> bool:
    """Only where it would learn more than from any of the last few searches, in none of which it asked."""
    before = Review.objects.filter(user=row.user_id, pk__lt=row.pk)[:_BETWEEN_QUESTIONS]
    worth = dict(before.values_list("pk", "worth"))
    if len(worth) < _BETWEEN_QUESTIONS or row.worth <= max(_WORTH_ASKING, *worth.values()):
        return False
    return not Proposal.objects.filter(review__in=worth, asks=True).exists()


def _proposal(row: Review, candidate: CandidateProposal, **how: bool) -> Proposal:
    return Proposal(
        review=row,
        document_id=candidate.document,
        stage=candidate.edits[0].stage,
        rule=candidate.rule,
        matters=candidate.matters,
        edit_data=[edit.model_dump(mode="json") for edit in candidate.edits],
        reason_data=candidate.reason.to_json(),
        confidence=round(candidate.confidence, 3),
        **how,
    )
