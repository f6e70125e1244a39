"""Turn a person's edits into fixes, and into wordings of the fixes that were in force. It happens in the request."""

from collections.abc import Sequence
from dataclasses import dataclass

from feedback.fixes import saving
from feedback.fixes.sources import Cited
from feedback.fixes.wordings import add_wordings
from feedback.memory.similarity import wording_key
from feedback.memory.voting import question_of
from feedback.models import Actor, Event, Fix
from feedback.owners import owner_fields
from search.access import Reach
from search.core import edits as v
from search.core.conversation import own_words
from search.core.record import AppliedEdit
from search.models import Index, Run
from search.pipeline.edits.apply_plan import apply_edits
from search.pipeline.edits.apply_verified import making_edits


def record_fixes(logged: Sequence[tuple[Event, AppliedEdit]], seen: Run, child: Run, reach: Reach) -> None:
    if not (index := seen.collection.live_index()):
        return
    recorder = _Recorder(index, seen, child, reach, question_of(child))
    events = {applied.id: event for event, applied in logged if event.actor == Actor.PERSON}
    for applied in child.record.edits:
        if applied.id in events:
            recorder.record(events[applied.id], applied)
    if (making := making_edits(child.record.edits)) and making[-1].id in events:
        recorder.record_answer(events[making[-1].id], making)
    if seen.record.edits_of("plan") != child.record.edits_of("plan"):
        recorder.record_plan()


@dataclass(frozen=True)
class _Recorder:
    index: Index
    seen: Run
    child: Run
    reach: Reach
    question: str

    def record(self, event: Event, applied: AppliedEdit) -> None:
        cited = [Cited(passage) for passage in applied.passages]
        match applied.edit:
            case v.Pin():
                self._save(self._fix(Fix.Kind.PIN, event), cited)
            case v.Exclude():
                self._save(self._fix(Fix.Kind.EXCLUSION, event), cited)
            case v.Label(grade=0) if self._has_chosen(cited[0]):
                self._save(self._fix(Fix.Kind.EXCLUSION, event), cited)
            case v.RejectFix():
                self._add_wording(event, [fix.id for fix in self.seen.record.fixes], fits=False)
            case v.Rate(value=1):
                self._confirm(event)

    def record_answer(self, event: Event, edits: Sequence[AppliedEdit]) -> None:
        fix, last = self._fix(Fix.Kind.QUOTE, event), edits[-1].edit
        fix.edits = [applied.id for applied in edits]
        cited = [Cited(passage, getattr(one.edit, "quote", "")) for one in edits for passage in one.passages]
        if isinstance(last, v.WriteAnswer):
            fix.kind, fix.text, fix.question = Fix.Kind.WRITTEN, last.text, last.question or fix.question
            fix.inherits = fix.inherits if cited else sorted(self.seen.record.documents)
        reworded = [fix.question] if fix.question != own_words(self.question) else []
        saving.save(self.index, fix, [self.question, *reworded], cited)

    def record_plan(self) -> None:
        """A follow-up's plan has words of its thread, and is no plan for any other question."""
        record, person = self.child.record, owner_fields(self.child)
        assert record.unedited
        ids = [applied.id for applied in record.edits_of("plan")]
        own = Event.objects.standing().filter(family=self.child.family, edit__in=ids, actor=Actor.PERSON, **person)
        if record.unedited.plan.standalone != self.child.question or not (event := own.first()):
            return
        if Fix.objects.current().filter(family=self.child.family, edits=ids, **person).exists():
            return
        plan = apply_edits(record.unedited.plan, record.edits, self.child.question)
        # A model's steps may hold a document's words, which could not be blanked in another run.
        steps = [step for step in plan.subqueries if not (record.borrowed and step.kind in ("node", "lookup"))]
        if steps:
            fix = self._fix(Fix.Kind.PLAN, event)
            fix.edits, fix.inherits = ids, sorted(self.seen.record.documents)
            fix.steps = [{"id": step.id, "text": step.text, "answer": step.answer, "kind": step.kind} for step in steps]
            self._save(fix, [])

    def _confirm(self, event: Event) -> None:
        """A reader's thumbs-up counts for others only on an answer that the reader had no hand in."""
        record = self.seen.record
        self._add_wording(event, [fix.id for fix in record.held_fixes], fits=True)
        if record.cited and not record.abstained:
            first = next(citation.passage for sentence in record.sentences for citation in sentence.citations)
            own_hand = record.corrections or self.seen.filters or record.recalled.wanted
            is_untouched = not own_hand and all(fix.shared for fix in record.fixes)
            fix = self._fix(Fix.Kind.CONFIRMATION, event)
            fix.shared |= self.reach == "inbox" and is_untouched
            self._save(fix, [Cited(passage) for passage in record.cited if passage.id == first])

    def _add_wording(self, event: Event, fixes: Sequence[int], fits: bool) -> None:
        for fix in Fix.objects.filter(pk__in=fixes, collection=self.child.collection_id):
            fields = owner_fields(event) | {"event": event, "fits": fits, "shared": self.reach == "everyone"}
            add_wordings(self.index, fix, [self.question], **fields)

    def _has_chosen(self, cited: Cited) -> bool:
        """Whether they pinned it for this question. To call it irrelevant then takes that back."""
        own = Fix.objects.current().filter(kind__in=(Fix.Kind.PIN, Fix.Kind.QUOTE), **owner_fields(self.child))
        return own.filter(sources__passage=cited.passage.id, wordings__key=wording_key(self.question)).exists()

    def _fix(self, kind: Fix.Kind, event: Event) -> Fix:
        borrowed = self.child.record.borrowed if own_words(self.question) != self.child.question else ()
        return Fix(
            **owner_fields(self.child),
            collection_id=self.child.collection_id,
            shared=self.reach == "everyone",
            kind=kind,
            event=event,
            family=self.child.family,
            edits=[event.edit],
            question=own_words(self.question),
            inherits=list(borrowed),
        )

    def _save(self, fix: Fix, cited: Sequence[Cited]) -> None:
        saving.save(self.index, fix, [self.question], cited)
