"""Review one run. It is done again whenever the asker does something more about it, and is safe to repeat."""

from collections.abc import Sequence
from dataclasses import replace

from django.db import transaction

from agents.judges import local, model
from agents.judges.local import Verdict
from agents.models import OPINION, SHEET, Agent, Baseline, Proposal, Review
from agents.profile import learning, sheets
from agents.profile.types import Sheet
from agents.review import agreement, proposing, trust
from agents.review.proposing import Idea
from feedback import actions as feedback
from feedback.models import Actor, Event, Signal
from search import access
from search.edits import vocabulary as v
from search.edits.actions import imagined
from search.models import Run
from search.pipeline import overview
from search.runs import execution, redaction
from search.runs.actions import Asker

Outcome = Review.Outcome

_WORTH_ASKING, _DOUBT = 0.15, 0.25
_BETWEEN_QUESTIONS = 4  # searches


class Overtaken(Exception):
    """Something has happened to the run meanwhile, so it is to be reviewed again."""


def review(row: Review, over: bool) -> None:
    """`over` is whether the asker has had time to read. Raises Overtaken."""
    if row.outcome in Review.CLOSED or not row.user:
        return
    agent = Agent.objects.get_or_create(user=row.user)[0]
    if not agent.enabled:
        return _close(row, Outcome.OFF) if row.outcome == Outcome.WAITING else None
    if row.run.status != Run.Status.DONE:
        return _close(row, Outcome.FAILED)
    if not access.collections(row.user).filter(pk=row.collection_id).exists():
        return _close(row, Outcome.NO_ACCESS)
    _Reviewer(row, agent, over).work()


def _close(row: Review, outcome: Outcome) -> None:
    Review.objects.filter(pk=row.pk).exclude(outcome__in=[Outcome.ERASED, Outcome.RESET]).update(outcome=outcome)


class _Reviewer:
    def __init__(self, row: Review, agent: Agent, over: bool) -> None:
        self.row, self.run, self.agent, self.profile = row, row.run, agent, agent.profile
        logged = Event.objects.filter(family=row.family, user=agent.pk, actor=Actor.PERSON).order_by("pk")
        everything = list(
            logged.with_retracted().only("kind", "data", "shown", "position", "seen", "retracts", "blanked")
        )
        self.events = [e for e in everything if not (e.retracts_id or e.retracted or e.blanked)]  # type: ignore[attr-defined]
        self.undone = {event.data["edit"] for event in everything if event.retracts_id}
        self.corrected = any(event.kind in v.KINDS and event.kind != "rate" for event in self.events)
        self.over = over or self.corrected
        self.proposals = list(row.proposals.all())
        if self.corrected or any(each.applied for each in self.proposals):  # then these may be about another answer
            self.events = [e for e in self.events if e.seen == self.run.pk or e.kind not in ("rate", Signal.COPY)]
        self._baseline = learning.baselines({row.collection_id})[row.collection_id]

    def work(self) -> None:
        row, first = self.row, self.row.outcome == Outcome.WAITING
        speaks = not self.corrected and row.outcome != Outcome.ERASED
        self._take_verdicts()
        verdicts = self._judged(sheet := self._sheet())
        if speaks and verdicts and row.opinion_data is None and self._consulted(verdicts):
            verdicts = self._judged(sheet := self._sheet())
        was_judged = row.strength == 1
        if sheet.judged:
            sheet = local.against_profile(sheet, self._baseline, self.profile.weights)
        # A run that the user has corrected is still judged once, blind to their edits, to measure the agent by.
        fresh = self._proposed(verdicts, shown=speaks) if speaks or first else None
        self._store(sheet, [proposal for proposal, _ in fresh] if fresh is not None else None)
        self._take_verdicts()
        if not speaks and sheet.judged and not first:
            feedback.opine(self.run, {})
        _close(row, self._spoken(verdicts, fresh or []) if speaks else Outcome.CORRECTED)
        if sheet.judged or was_judged or Baseline.objects.filter(collection=row.collection_id, stale=True).exists():
            learning.relearn_baseline(row.collection)
        if first or row.strength or sheets.strength(sheet) or self.agent.stale or row.sheet_data is None:
            trust.weigh(learning.relearn(self.agent.pk), row.collection)

    def _consulted(self, verdicts: Sequence[Verdict]) -> bool:
        """Only topics from this collection are sent: another may be kept from the language model."""
        if not (server := model.server_for(self.run)):
            return False
        here = Review.objects.filter(user=self.agent.pk, collection=self.row.collection_id)
        topics = [each.word for each in self.profile.of("topic") if here.filter(pk__in=each.evidence).exists()]
        if opinion := model.opinion(server, self.run, verdicts, topics):
            self.row.opinion_data = OPINION.dump_python(opinion, mode="json")
            here.filter(pk=self.row.pk).update(opinion_data=self.row.opinion_data)
        return bool(opinion)

    def _sheet(self) -> Sheet:
        refused = [edit for each in self.proposals if each.agreed is False for edit in each.edits]
        grades, chosen = self.row.opinion.grades, self.row.chosen
        sheet = sheets.of(
            self.run, self.events, self.profile.topics, over=self.over, grades=grades, refused=refused, chosen=chosen
        )
        return replace(sheet, rows=()) if overview.is_whole(self.run.record.evidence or ()) else sheet

    def _judged(self, sheet: Sheet) -> list[Verdict]:
        return local.judge(sheet, self._baseline, self.profile.weights)

    def _take_verdicts(self) -> None:
        for proposal in self.proposals:
            if (agreed := agreement.of(proposal, self.events, self.undone)) != proposal.agreed:
                proposal.agreed = agreed
                Proposal.objects.filter(pk=proposal.pk).update(agreed=agreed)

    def _proposed(self, verdicts: Sequence[Verdict], shown: bool) -> list[tuple[Proposal, Idea]]:
        run, record, opinion = self.run, trust.Record(self.agent), self.row.opinion
        ideas = [
            *proposing.for_plan(run, self.profile, opinion, record),
            *proposing.for_evidence(run, self.profile, verdicts),
            *proposing.for_answer(run, self.profile, opinion, record, self.row.chosen),
        ]
        made = []
        for idea in ideas:
            allowed = record.level(idea.edits[0].stage) != "observe" and idea.confidence >= trust.LIKELY
            made.append((self._proposal(idea, offered=shown and allowed and idea.matters), idea))
        doubtful = [each for each in verdicts if abs(each.chance - 0.5) < _DOUBT]
        self.row.worth = max((each.worth for each in doubtful), default=0)
        if shown and self._may_ask() and not any(proposal.offered for proposal, _ in made):
            idea = proposing.about(run, self.profile, max(doubtful, key=lambda each: each.worth))
            made = [*(each for each in made if each[1] != idea), (self._proposal(idea, offered=True, asks=True), idea)]
        settled = [each.edit_data for each in self.proposals if _is_settled(each)]
        return [each for each in made if each[0].edit_data not in settled]

    def _may_ask(self) -> bool:
        """Only where it would learn more than from any of the last few searches, in none of which it asked."""
        before = Review.objects.filter(user=self.agent.pk, pk__lt=self.row.pk)[:_BETWEEN_QUESTIONS]
        worth = dict(before.values_list("pk", "worth"))
        if len(worth) < _BETWEEN_QUESTIONS or self.row.worth <= max(_WORTH_ASKING, *worth.values()):
            return False
        asked = any(each.asks and _is_settled(each) for each in self.proposals)
        return not (asked or Proposal.objects.filter(review__in=worth, asks=True).exists())

    def _proposal(self, idea: Idea, **how: bool) -> Proposal:
        return Proposal(
            review=self.row,
            document_id=idea.document,
            stage=idea.edits[0].stage,
            rule=idea.rule,
            matters=idea.matters,
            edit_data=[edit.model_dump(mode="json") for edit in idea.edits],
            reason_data=idea.reason.to_json(),
            confidence=round(idea.confidence, 3),
            **how,
        )

    @transaction.atomic
    def _store(self, sheet: Sheet, fresh: list[Proposal] | None) -> None:
        row, documents = self.row, {each.document for each in sheet.rows}
        fields = {
            "sheet_data": SHEET.dump_python(sheet, mode="json", exclude_defaults=True),
            "documents": sorted(documents),
            "strength": sheets.strength(sheet),
        }
        if redaction.hold(documents) or not Run.objects.filter(pk=row.run_id).select_for_update(no_key=True).only("pk"):
            raise Overtaken
        self._hold(**fields)
        if fresh is not None:
            # One that is made again keeps its id, since a page may be showing it.
            unsettled = [each for each in self.proposals if not _is_settled(each)]
            for proposal in fresh:
                proposal.pk = next((old.pk for old in unsettled if old.edit_data == proposal.edit_data), None)
            Proposal.objects.filter(pk__in=[each.pk for each in unsettled]).delete()
            self.proposals = [*filter(_is_settled, self.proposals), *Proposal.objects.bulk_create(fresh)]

    def _hold(self, **fields: object) -> None:
        """Lock the review, after all else that the transaction locks. Raises Overtaken."""
        if not Review.objects.filter(pk=self.row.pk, changes=self.row.changes).update(worth=self.row.worth, **fields):
            raise Overtaken

    def _spoken(self, verdicts: Sequence[Verdict], fresh: Sequence[tuple[Proposal, Idea]]) -> Outcome:
        refused = {edit for each in self.proposals if each.agreed is False for edit in each.edits}
        labels = {label: sure for label, sure in proposing.labels(verdicts).items() if label not in refused}
        with transaction.atomic():
            feedback.opine(self.run, labels)
            self._hold()
        if any(each.applied for each in self.proposals) or self._apply(fresh):
            return Outcome.APPLIED
        return Outcome.LABELLED if labels else Outcome.UNSURE if verdicts else Outcome.NO_EVIDENCE

    def _apply(self, fresh: Sequence[tuple[Proposal, Idea]]) -> bool:
        """The surest proposal that changes the answer, if the user allows it and has not touched the run."""
        sure = [
            proposal
            for proposal, idea in fresh
            if proposal.offered and not proposal.asks
            if min(idea.confidence, 1 if idea.unaided is None else idea.unaided) >= trust.SURE
        ]
        if not (self.agent.may_apply and sure) or self.run.children.exists():
            return False
        record, run = trust.Record(self.agent), self.run
        for proposal in sorted(sure, key=lambda each: -each.confidence):
            if record.level(proposal.stage) == "apply" and _improves(run, proposal):
                if model.server_for(run) and not model.spend(self.agent.pk):
                    return False
                with transaction.atomic():
                    child, new = feedback.correct(Asker(self.agent.user), run, proposal.edits, Actor.AGENT)
                    self._hold()
                    Proposal.objects.filter(pk=proposal.pk).update(applied=[each.id for each in child.record.edits])
                if new:
                    execution.carry_out(child)
                return True
        return False


def _is_settled(proposal: Proposal) -> bool:
    return bool(proposal.applied) or proposal.dismissed or proposal.agreed is not None


def _improves(run: Run, proposal: Proposal) -> bool:
    """It never takes an answer away by itself."""
    return execution.preview(imagined(run, proposal.edits)).answer not in ("", run.record.answer)
