"""Review one run. It is done again whenever the asker does something more about it, and is safe to repeat."""

from collections.abc import Sequence
from dataclasses import replace

from django.db import transaction

from agents.models import OBSERVATION, OPINION, Agent, Baseline, Proposal, Review, ReviewSuperseded
from agents.profile import learning, local_judge, observations
from agents.profile.local_judge import Prediction
from agents.review import agreement, auto_apply, candidates, deference, llm_judge, selection, trust
from agents.schemas import Observation
from feedback import actions as feedback
from feedback.models import Actor, Event, Signal
from search import access, races, redaction
from search.core import edits as v
from search.models import Run
from search.pipeline.answer import summary

Outcome = Review.Outcome


def review(row: Review, over: bool) -> None:
    """`over` is whether the asker has had time to read. Raises ReviewSuperseded."""
    if row.outcome in Review.CLOSED or not row.user:
        return
    agent = Agent.objects.get_or_create(user=row.user)[0]
    if not agent.enabled:
        return _close(row, Outcome.OFF) if row.outcome == Outcome.WAITING else None
    if row.run.status != Run.Status.DONE:
        return _close(row, Outcome.FAILED)
    if not access.collections(row.user).filter(pk=row.collection_id).exists():
        return _close(row, Outcome.NO_ACCESS)
    access.opened(row.user, row.run)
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
        self.taken_back = [e for e in everything if e.retracted and not e.blanked]  # type: ignore[attr-defined]
        self.undone = {event.data["edit"] for event in everything if event.retracts_id}
        self.corrected = any(event.kind in v.KINDS and event.kind != "rate" for event in self.events)
        self.over = over or self.corrected
        self.proposals = list(row.proposals.all())
        if self.corrected or any(
            proposal.applied for proposal in self.proposals
        ):  # then these may be about another answer
            self.events = [e for e in self.events if e.seen == self.run.pk or e.kind not in ("rate", Signal.COPY)]
        self._baseline = learning.baselines({row.collection_id})[row.collection_id]

    def work(self) -> None:
        row, first = self.row, self.row.outcome == Outcome.WAITING
        speaks = not self.corrected and row.outcome != Outcome.ERASED
        self._record_verdicts()
        predictions = self._predict(observation := self._observation())
        if speaks and predictions and row.opinion_data is None and self._consult_llm(predictions):
            predictions = self._predict(observation := self._observation())
        was_judged = row.strength == 1
        if observation.judged:
            observation = local_judge.record_surprise(observation, self._baseline, self.profile.weights)
        # A run that the user has corrected is still judged once, blind to their edits, to measure the agent by.
        fresh = (
            selection.select_proposals(row, self.agent, predictions, self.proposals, speaks)
            if speaks or first
            else None
        )
        self._store(observation, fresh.proposals if fresh else None)
        self._record_verdicts()
        if not speaks and observation.judged and not first:
            feedback.log_agent_labels(self.run, {})
        _close(row, self._give_feedback(predictions, fresh.sure if fresh else []) if speaks else Outcome.CORRECTED)
        if (
            observation.judged
            or was_judged
            or Baseline.objects.filter(collection=row.collection_id, stale=True).exists()
        ):
            learning.relearn_baseline(row.collection)
        if first or row.strength or observations.strength(observation) or self.agent.stale or row.sheet_data is None:
            trust.update_agent_weight(learning.relearn(self.agent.pk), row.collection)

    def _consult_llm(self, predictions: Sequence[Prediction]) -> bool:
        """Only topics from this collection are sent: another may be kept from the language model."""
        if not (server := llm_judge.server_for(self.run)):
            return False
        here = Review.objects.filter(user=self.agent.pk, collection=self.row.collection_id)
        topics = [
            belief.word
            for belief in self.profile.beliefs_about("topic")
            if here.filter(pk__in=belief.evidence).exists()
        ]
        if opinion := llm_judge.opinion(server, self.run, predictions, topics):
            self.row.opinion_data = OPINION.dump_python(opinion, mode="json")
            here.filter(pk=self.row.pk).update(opinion_data=self.row.opinion_data)
        return bool(opinion)

    def _observation(self) -> Observation:
        refused = [edit for proposal in self.proposals if proposal.agreed is False for edit in proposal.edits]
        grades, chosen = self.row.opinion.grades, self.row.chosen
        observation = observations.observe_run(
            self.run, self.events, self.profile.topics, over=self.over, grades=grades, refused=refused, chosen=chosen
        )
        return replace(observation, rows=()) if summary.is_summary(self.run.record.evidence or ()) else observation

    def _predict(self, observation: Observation) -> list[Prediction]:
        return local_judge.predict(observation, self._baseline, self.profile.weights)

    def _record_verdicts(self) -> None:
        for proposal in self.proposals:
            if (
                agreed := agreement.user_agreed(proposal, self.events, self.undone, self.taken_back)
            ) != proposal.agreed:
                proposal.agreed = agreed
                Proposal.objects.filter(pk=proposal.pk).update(agreed=agreed)

    @transaction.atomic
    def _store(self, observation: Observation, fresh: list[Proposal] | None) -> None:
        row, documents = self.row, {listed.document for listed in observation.rows}
        fields = {
            "sheet_data": OBSERVATION.dump_python(observation, mode="json", exclude_defaults=True),
            "documents": sorted(documents),
            "strength": observations.strength(observation),
        }
        races.hold(row.collection_id, row.user_id)
        if redaction.hold(documents) or not Run.objects.filter(pk=row.run_id).select_for_update(no_key=True).only("pk"):
            raise ReviewSuperseded
        row.hold(worth=row.worth, **fields)
        if fresh is not None:
            # One that is made again keeps its id, since a page may be showing it.
            unsettled = [proposal for proposal in self.proposals if not proposal.settled]
            for proposal in fresh:
                proposal.pk = next((old.pk for old in unsettled if old.edit_data == proposal.edit_data), None)
            Proposal.objects.filter(pk__in=[old.pk for old in unsettled]).delete()
            self.proposals = [*(old for old in self.proposals if old.settled), *Proposal.objects.bulk_create(fresh)]

    def _give_feedback(self, predictions: Sequence[Prediction], sure: Sequence[Proposal]) -> Outcome:
        refused = {edit for old in self.proposals if old.agreed is False for edit in old.edits}
        allows = deference.Deference(self.run).allows
        labels = {
            label: confidence
            for label, confidence in candidates.labels(predictions).items()
            if label not in refused and allows([label])
        }
        with transaction.atomic():
            feedback.log_agent_labels(self.run, labels)
            self.row.hold()
        deference.withdraw_contradicted(self.run)  # by a judgment that came meanwhile
        if any(proposal.applied for proposal in self.proposals) or auto_apply.apply(self.row, self.agent, sure):
            return Outcome.APPLIED
        return Outcome.LABELLED if labels else Outcome.UNSURE if predictions else Outcome.NO_EVIDENCE
