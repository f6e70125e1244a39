"""Turn a person's edits into fixes, and into wordings of the fixes that were in force. It happens in the request."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from django.db.models import Q, QuerySet

from feedback.fixes import saving
from feedback.fixes.sources import Cited
from feedback.fixes.thanks import note_thanks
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
from search.models.restrictions import restricted_among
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
    if (making := making_edits(child.record.edits)) and making != making_edits(seen.record.edits):
        recorder.record_answer(making)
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
                note_thanks(event, self.seen)

    def record_answer(self, edits: Sequence[AppliedEdit]) -> None:
        ids = [applied.id for applied in edits]
        if not (event := self._unrecorded(ids, Fix.objects.all())):
            return
        fix, last = self._fix(Fix.Kind.QUOTE, event), edits[-1].edit
        fix.edits, fix.inherits = ids, sorted({*fix.inherits, *edits[-1].inherits})
        cited = [Cited(passage, getattr(one.edit, "quote", "")) for one in edits for passage in one.passages]
        if isinstance(last, v.WriteAnswer):
            fix.kind, fix.text, fix.question = Fix.Kind.WRITTEN, last.text, last.question or fix.question
        reworded = [fix.question] if fix.question != own_words(self.question) else []
        saving.save(self.index, fix, [self.question, *reworded], cited, self._may_replace(fix, cited))

    def record_plan(self) -> None:
        """A follow-up's plan has words of its thread, and is no plan for any other question."""
        record, edits = self.child.record, self.child.record.edits_of("plan")
        assert record.unedited
        ids = [applied.id for applied in edits]
        event = self._unrecorded(ids, Fix.objects.current())
        if record.unedited.plan.standalone != self.child.question or not event:
            return
        plan = apply_edits(record.unedited.plan, record.edits, self.child.question)
        # A model's steps may hold a document's words, which could not be blanked in another run.
        steps = [step for step in plan.subqueries if not (record.borrowed and step.kind in ("node", "lookup"))]
        if steps:
            fix = self._fix(Fix.Kind.PLAN, event)
            fix.edits, fix.inherits = ids, sorted({pk for applied in edits for pk in applied.inherits})
            fix.steps = [{"id": step.id, "text": step.text, "answer": step.answer, "kind": step.kind} for step in steps]
            self._save(fix, [])

    def _unrecorded(self, edits: Sequence[str], fixes: QuerySet[Fix]) -> Event | None:
        """The person's latest event of those edits, unless they have made one of those fixes already."""
        own = {"family": self.child.family, **owner_fields(self.child)}
        if fixes.filter(edits=edits, **own).exists():
            return None
        return Event.objects.standing().filter(edit__in=edits, actor=Actor.PERSON, **own).first()

    def _confirm(self, event: Event) -> None:
        """A reader's thumbs-up counts for others only on an answer that the reader had no hand in."""
        record = self.seen.record
        self._add_wording(event, [fix.id for fix in record.held_fixes], fits=True)
        if record.cited and not record.abstained:
            own_hand = record.corrections or self.seen.filters or record.recalled.wanted
            is_untouched = not own_hand and all(fix.shared for fix in record.fixes)
            fix = self._fix(Fix.Kind.CONFIRMATION, event)
            fix.shared |= self.reach == "inbox" and is_untouched
            self._save(fix, [Cited(passage) for passage in record.cited if passage.id == record.answered_from])

    def _add_wording(self, event: Event, fixes: Sequence[int], fits: bool) -> None:
        for fix in Fix.objects.filter(pk__in=fixes, collection=self.child.collection_id):
            shared = self.reach == "everyone"
            fields = owner_fields(event) | {"event": event, "fits": fits, "shared": shared}
            said = fix.wordings.filter(key=wording_key(self.question)).order_by("pk")
            last = said.filter(Q(shared=True) | Q(**owner_fields(event))).last()
            if not last or last.fits != fits or (shared and not last.shared):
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
        saving.save(self.index, fix, [self.question], cited, self._may_replace(fix, cited))

    def _may_replace(self, fix: Fix, cited: Sequence[Cited]) -> Callable[[Fix], bool]:
        """An earlier fix that is not replaced goes on serving its other wordings, and those who cannot read this."""
        key, documents = wording_key(self.question), {*fix.inherits, *(one.passage.document for one in cited)}

        def may_replace(earlier: Fix) -> bool:
            theirs = {*earlier.inherits, *earlier.sources.values_list("document", flat=True)}
            if not self.child.hidden.isdisjoint(theirs) or restricted_among(fix.collection_id, documents - theirs):
                return False
            is_revision = earlier.kind == fix.kind == Fix.Kind.WRITTEN and not self.child.record.rejects_fixes
            return is_revision or not earlier.wordings.filter(event=None).exclude(key=key).exists()

        return may_replace
