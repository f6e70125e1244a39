"""Proposal selection: which candidates to show, or which question to ask instead."""

from collections.abc import Sequence
from dataclasses import dataclass

from agents.models import Agent, Proposal, Review
from agents.profile.local_judge import Prediction
from agents.review import asking, candidates, trust
from agents.review.candidates import CandidateProposal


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
    doubtful, row.worth = asking.best_question(row, predictions)
    busy = any(proposal.offered for proposal, _ in made) or any(earlier.asks and earlier.settled for earlier in old)
    if shown and doubtful and not busy and asking.may_ask(row):
        candidate = candidates.label_proposal(run, profile, doubtful)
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
