"""Suggestions: an agent's open and applied proposals for the version of a run that its user is viewing."""

from dataclasses import dataclass
from functools import cached_property

from agents.models import Agent, Proposal, Review
from agents.review import agreement, queue
from agents.review.deference import Deference
from feedback.debug import changes
from feedback.models import Actor, Event
from feedback.pages.presenters import words
from search import access
from search.core import edits as v
from search.core.passage import Passage
from search.core.record import AppliedEdit, Record
from search.messages import Problem
from search.models import Run
from search.redaction import for_same_viewer
from search.runs import execution
from search.runs.editing import unsaved_child

_NEWCOMER = 10  # searches


@dataclass(frozen=True)
class Suggestion:
    proposal: Proposal
    child: Run  # as it would be, not stored

    @property
    def edits(self) -> list[v.Edit]:
        return self.proposal.edits

    @property
    def made(self) -> list[AppliedEdit]:
        return list(self.child.record.edits[-len(self.edits) :])

    @property
    def passage(self) -> Passage | None:
        return self.made[0].passage

    @cached_property
    def preview(self) -> Record | None:
        try:
            return execution.preview(self.child)
        except Problem:
            return None

    @property
    def lines(self) -> list[changes.SentenceLine]:
        """The answer that it would give, against the present one."""
        assert self.child.parent
        if not self.preview:
            return []
        # A language model words each answer anew, so a quoted preview cannot be set against it line by line.
        old = self.preview if self.child.parent.record.model else self.child.parent.record
        return changes.between(old, self.preview).answer


@dataclass(frozen=True)
class AppliedProposal:
    """What the agent applied by itself."""

    proposal: Proposal
    version: Run  # the latest one in which it stands

    @property
    def made(self) -> list[AppliedEdit]:
        return [edit for edit in self.version.record.edits if edit.id in self.proposal.applied]

    @property
    def words(self) -> list[tuple[str, str]]:
        return [words.describe_edit(edit) for edit in self.made]

    @property
    def undo(self) -> list[v.Edit]:
        return [v.Undo(edit=edit.id) for edit in reversed(self.made)]

    @property
    def keep(self) -> list[v.Edit]:
        """The same edits, made again as the user's own."""
        return [*self.undo, *self.proposal.edits]


class Advice:
    def __init__(self, viewer: access.Viewer, run: Run) -> None:
        own = Review.objects.filter(family=run.family, user=run.user_id).defer("sheet_data")
        self.run, self.review = run, own.first() if viewer.pk and viewer.pk == run.user_id else None
        self._deference = Deference(run)

    @property
    def pending(self) -> bool:
        return bool(self.review and queue.waiting().filter(pk=self.review.pk).exists())

    @cached_property
    def open(self) -> list[Suggestion]:
        """The surest first. The log is read here too, since people may have spoken after the agent did."""
        offered = [proposal for proposal in self._proposals if not (proposal.dismissed or proposal.applied)]
        if not offered:
            return []
        suggestions = []
        for proposal in offered:
            if agreement.was_answered(proposal, self._said) or not self._deference.allows(proposal.edits):
                continue
            try:
                suggestions.append(Suggestion(proposal, unsaved_child(self.run, proposal.edits)))
            except v.Refused:  # it does not fit this version
                continue
        return sorted(suggestions, key=lambda suggestion: -suggestion.proposal.confidence)

    @property
    def best(self) -> Suggestion | None:
        """The one to show beside the answer: a question, or else one that is seen to change the answer."""
        return next(filter(self._is_worth_showing, self.open[:3]), None)

    def _is_worth_showing(self, suggestion: Suggestion) -> bool:
        if suggestion.proposal.asks:  # but not of a newcomer, who has neither judged a passage nor searched much
            reviews = Review.objects.filter(user=self.run.user_id)
            return reviews.filter(strength=1).exists() or reviews[_NEWCOMER:].exists()
        preview = suggestion.preview
        return bool(
            preview and preview.answer not in ("", self.run.record.answer) and self._deference.allows_answer(preview)
        )

    @cached_property
    def done(self) -> AppliedProposal | None:
        applied = next((proposal for proposal in self._proposals if proposal.applied), None)
        versions = Run.objects.filter(family=self.run.family, user=self.run.user_id, status=Run.Status.DONE)
        latest = versions.first() if applied else None
        return (
            done
            if applied and latest and (done := AppliedProposal(applied, for_same_viewer(self.run, latest))).made
            else None
        )

    @property
    def is_thankful(self) -> bool:
        """Whether this version came of the answer to the agent's question."""
        latest = [event for event in self._said if event.run_id == self.run.pk and event.kind == "label"]
        return any(proposal.asks and agreement.was_answered(proposal, latest) for proposal in self._proposals)

    @cached_property
    def _said(self) -> list[Event]:
        """With what the user has undone: a suggestion that was tried and taken back is not made again."""
        logged = Event.objects.filter(family=self.run.family, user=self.run.user_id, actor=Actor.PERSON)
        return list(logged.filter(retracts=None, blanked=False).order_by("pk")) if self._proposals else []

    @cached_property
    def _proposals(self) -> list[Proposal]:
        """There are none about a list that holds a document which has since been kept from the user."""
        stands = self.review and self.run.hidden.isdisjoint(self.review.documents)
        offered = list(self.review.proposals.filter(offered=True)) if self.review and stands else []
        return offered if offered and self.run.user_id and Agent.for_user(self.run.user_id).enabled else []
