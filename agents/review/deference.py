"""Deference: an agent never contradicts what its user, or any member, has said of a passage for the same need.

To keep silent costs an agent little, so two questions count as one need on slight grounds.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from django.db.models import Q, QuerySet

from feedback import actions as feedback
from feedback.models import Actor, Event
from search import races
from search.core import edits as v
from search.core.conversation import run_together
from search.core.passage import Passage
from search.core.record import Record
from search.models import Index, Run
from search.models import Passage as PassageRow
from search.pipeline.resources import Resources
from search.runs import assembly
from search.text.rewordings import is_rewording, swaps_a_name

_RELEVANT_BY_KIND = {"pin": True, "verify": True, "exclude": False}
_JUDGING = Q(kind__in=("label", *_RELEVANT_BY_KIND))
_THUMBS_UP = Q(kind="rate", data__value=1)
_SAME_MEANING = 0.6  # a calibrated cosine
_LATEST = 500  # events about the documents in question


class Claim(NamedTuple):
    """That a passage is relevant, or is not."""

    passage: int
    document: int
    text: str
    relevant: bool

    @classmethod
    def about(cls, passage: Passage, relevant: bool) -> "Claim":
        return cls(passage.id, passage.document, passage.text, relevant)


class Deference:
    """What people's judgments forbid the agent of a run's asker to say about that run."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._live: dict[int, dict[int, int]] = {}  # by document, the present id of each passage

    def allows(self, edits: Iterable[v.Edit]) -> bool:
        return not self.contradicts([claim for edit in edits for claim in _claims_of_edit(edit, self._run.record)])

    def allows_answer(self, new: Record) -> bool:
        """An edit of any stage may drop a source that a person vouched for, or bring in one that they dismissed."""
        before, after = self._run.record.cited, new.cited
        changed = (passage for passage in (*before, *after) if (passage in before) != (passage in after))
        return not self.contradicts([Claim.about(passage, passage in after) for passage in changed])

    def contradicts(self, claims: Sequence[Claim]) -> bool:
        """Of one person's judgments the latest counts. Where people differ, the agent takes no side."""
        return any(self._is_contradicted(claim) for claim in claims)

    def _is_contradicted(self, claim: Claim) -> bool:
        about = _JUDGING & (Q(document=claim.document) | Q(data__passage=claim.passage))
        if not claim.relevant:
            about |= _THUMBS_UP & Q(shown__contains=[{"document": claim.document, "kept": True}])
        events = Event.objects.standing().filter(
            about, collection=self._run.collection_id, actor=Actor.PERSON, user__in=self._people
        )
        said = [
            (event, theirs.relevant)
            for event in events.defer("shown")[:_LATEST]
            if event.kind != "rate" or self.is_same_need(event)  # which saves reading the run of each
            for theirs in _claims_of_event(event)
            if self.is_same_passage(claim, theirs)
        ]
        if all(relevant == claim.relevant for _, relevant in said):
            return False
        latest = {event.user_id: relevant for event, relevant in reversed(said) if self.is_same_need(event)}
        return any(relevant != claim.relevant for relevant in latest.values())

    def is_same_need(self, event: Event) -> bool:
        plan = self._run.record.plan
        ours, theirs = run_together(plan.standalone if plan else self._run.question), run_together(event.query)
        if event.family == self._run.family or is_rewording(ours, theirs):
            return True
        if swaps_a_name(ours, theirs) or not (resources := self._resources):
            return False
        one, other = resources.vector_if_up(ours), resources.vector_if_up(theirs)
        return one is None or other is None or resources.calibration.similarity(float(one @ other)) >= _SAME_MEANING

    def is_same_passage(self, one: Claim, other: Claim) -> bool:
        """Also after its document has been edited or indexed again."""
        return one.passage == other.passage or (
            one.document == other.document and self._current_id(one) == self._current_id(other)
        )

    def _current_id(self, claim: Claim) -> int:
        if claim.document not in self._live:
            rows = PassageRow.objects.filter(index=self._index, document=claim.document)
            self._live[claim.document] = {pk: pk for pk in rows.values_list("pk", flat=True)}
        known = self._live[claim.document]
        if claim.passage not in known:
            successor = self._resources and self._resources.corpus.successor(claim.document, claim.text)
            known[claim.passage] = successor or claim.passage
        return known[claim.passage]

    @cached_property
    def _people(self) -> set[int]:
        return {self._run.user_id or 0, *self._run.collection.roles()}

    @cached_property
    def _index(self) -> Index | None:
        return self._run.collection.live_index()

    @cached_property
    def _resources(self) -> Resources | None:
        return assembly.resources(self._index) if self._index else None


def withdraw_contradicted(run: Run) -> None:
    """Retract what the asker's agent has logged about this run against a person's judgment."""
    deference, logged = Deference(run), _agent_labels().filter(run=run)
    if contradicted := [event.pk for event in logged if deference.contradicts(list(_claims_of_event(event)))]:
        feedback.retract_agent_events(run, logged.filter(pk__in=contradicted))


def yield_to(run: Run) -> None:
    """Retract every agent's earlier labels that the asker's judgments of this run contradict."""
    judged = Event.objects.standing().filter(_JUDGING | _THUMBS_UP, family=run.family, user=run.user_id)
    claims = [claim for event in judged.filter(actor=Actor.PERSON) for claim in _claims_of_event(event)]
    labels = _agent_labels().filter(collection=run.collection_id, document__in={claim.document for claim in claims})
    deference = Deference(run)
    doubtful = {
        event.run_id
        for event in labels.defer("shown")[:_LATEST]
        for said in _claims_of_event(event)
        if any(claim.relevant != said.relevant and deference.is_same_passage(claim, said) for claim in claims)
        and deference.is_same_need(event)
    }
    for labelled in Run.objects.filter(pk__in=doubtful).select_related("collection"):
        with races.suppressed():
            withdraw_contradicted(labelled)


def _agent_labels() -> QuerySet[Event]:
    return Event.objects.standing().filter(actor=Actor.AGENT, kind="label")


def _claims_of_event(event: Event) -> Iterator[Claim]:
    if event.kind == "rate":
        for seen in Run.objects.filter(pk=event.seen):
            yield from (Claim.about(passage, True) for passage in seen.record.cited)
    elif passage := event.data.get("passage"):
        relevant = bool(event.data["grade"]) if event.kind == "label" else _RELEVANT_BY_KIND[event.kind]
        yield Claim(passage, event.document or 0, event.quote, relevant)


def _claims_of_edit(edit: v.Edit, record: Record) -> list[Claim]:
    """To take a sentence out is to speak against its sources."""
    listed = [item.passage for item in record.evidence or ()]
    match edit:
        case v.Label():
            return [Claim.about(passage, bool(edit.grade)) for passage in listed if passage.id == edit.passage]
        case v.FlagSentence():
            flagged = (sentence for sentence in record.sentences if sentence.id == edit.sentence)
            cited = {citation.passage for sentence in flagged for citation in sentence.citations}
            return [Claim.about(passage, False) for passage in listed if passage.id in cited]
    return []
