"""What owners do with an inbox item, and its undo. Each raises ValidationError, and then changes nothing."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import F
from django.utils.translation import gettext as _

from feedback import memory_queue
from feedback.fixes import curating, saving, sources
from feedback.fixes.sources import Cited
from feedback.fixes.wordings import add_wordings
from feedback.inbox.items import wordings_of
from feedback.inbox.ranking import stale_items
from feedback.log import erasing
from feedback.memory.similarity import wording_key
from feedback.models import Fix, InboxEntry, InboxItem, InboxSettlement, Wording
from feedback.models.inbox import InboxEntryQuerySet
from search import races, redaction
from search.core.conversation import own_words
from search.core.fixes import CHOOSING_KINDS, VERIFIED_KINDS
from search.index.corpus import PostgresCorpus
from search.models import Index, Run
from search.models.restrictions import hidden_from
from search.text.strings import clean

Action = InboxSettlement.Action
Choice = Literal["accept", "verify", "write", "dismiss", "renew", "retire"]


@dataclass(frozen=True)
class Decision:
    action: Choice
    proposal: int | None = None  # to accept
    passages: Sequence[int] = ()  # that are the answer, or that a written one cites
    text: str = ""
    question: str = ""  # that a written answer is shown with
    leave_out: Sequence[str] = ()  # wordings that have another need. They become an item of their own
    shown: Sequence[str] = ()  # the wordings that the owner saw, if not all. Later ones go on waiting
    documents: Sequence[int] = ()  # that the owner was shown, besides those that the runs listed


@transaction.atomic
def settle(user: User, item: InboxItem, decision: Decision) -> InboxSettlement:
    races.hold(item.collection_id, user.pk)
    redaction.hold(_documents_to_cite(item, decision))  # before the memory, as a deletion locks them
    memory_queue.mark_stale(item.collection_id, first_feedback=True)
    if item.stale_fix:
        return _review(user, item, item.stale_fix, decision)
    waiting = InboxEntry.objects.waiting(item.collection).filter(item=item)
    if not (waiting.exists() and (index := item.collection.live_index())):
        raise ValidationError(_("This has been settled already."))
    left_out = waiting.filter(key__in=[wording_key(question) for question in decision.leave_out])
    chosen = waiting.exclude(key__in=left_out.values("key"))
    if decision.shown:
        chosen = chosen.filter(key__in=[wording_key(question) for question in decision.shown])
    # By their ids, since a fix changes which entries wait.
    entries = InboxEntry.objects.filter(pk__in=list(chosen.values_list("pk", flat=True)))
    if not (questions := [wording.question for wording in wordings_of(entries)[item.pk]]):
        raise ValidationError(_("Tick at least one wording."))
    others = [wording.question for wording in wordings_of(left_out)[item.pk]]
    corpus = PostgresCorpus(index, hidden_from(user.pk, item.collection_id))
    action, fixes = Action(decision.action), []
    if action == Action.ACCEPT:
        if not (proposal := entries.filter(pk=decision.proposal or 0, reason__in=InboxEntry.CORRECTIONS).first()):
            raise ValidationError(_("That correction has been withdrawn, or its wording is not ticked."))
        if proposal.reason == InboxEntry.Reason.REJECTED:
            action, entries = Action.DETACH, entries.filter(key=proposal.key)
            Wording.objects.filter(event=proposal.event_id, fits=False).update(shared=True)
        else:
            fixes = _accept(index, corpus, entries.filter(case=proposal.case_id), questions)
    elif action in (Action.VERIFY, Action.WRITE):
        fixes = [_answer(user, index, corpus, entries, questions, decision)]
    elif action != Action.DISMISS:
        raise ValidationError(_("Only a stale answer can be renewed or retired."))
    for fix in fixes:
        add_wordings(index, fix, others, fits=False)
    if others:
        apart = item.entries.filter(key__in=[wording_key(question) for question in others])
        apart.update(item=InboxItem.objects.create(collection=item.collection))
    settlement = InboxSettlement.objects.create(item=item, user=user, action=action, fixes=[fix.pk for fix in fixes])
    answering = max(reversed(fixes), key=lambda fix: fix.kind in CHOOSING_KINDS, default=None)
    entries.update(settlement=settlement, fix=answering, announced=False)
    return settlement


@transaction.atomic
def undo(settlement: InboxSettlement) -> None:
    """The item waits again, and what its fixes replaced is back in force."""
    item = settlement.item
    races.hold(item.collection_id)
    memory_queue.mark_stale(item.collection_id)
    fixes = Fix.objects.filter(collection=item.collection_id, pk__in=settlement.fixes)
    if settlement.action == Action.RENEW or fixes.filter(decided__gt=settlement.created).exists():
        raise ValidationError(_("The answer has been reviewed or edited, so this cannot be undone. Retire it instead."))
    if settlement.action == Action.RETIRE and item.stale_fix and item.stale_fix.retired:
        curating.set_retired(item.stale_fix, False)
    if settlement.action == Action.DETACH:
        Wording.objects.filter(event__in=_readers_events(settlement), fits=False).update(shared=False)
    InboxEntry.objects.filter(fix__in=fixes).update(compared=F("created"))
    fixes.delete()
    InboxSettlement.objects.filter(pk=settlement.pk).delete()
    erasing.tidy(item.collection_id)


def _documents_to_cite(item: InboxItem, decision: Decision) -> set[int]:
    proposals = item.entries.exclude(proposal=None).values_list("proposal", flat=True)
    documents = sources.documents_of([item.stale_fix_id] if item.stale_fix_id else list(proposals))
    if index := item.collection.live_index():
        documents.update(index.passages.filter(pk__in=decision.passages).values_list("document", flat=True))
    return documents


def _readers_events(settlement: InboxSettlement) -> list[int]:
    """A contributor's rejection held for everyone before an owner agreed with it."""
    events = (entry.event for entry in settlement.entries.select_related("event__run"))
    return [
        event.pk for event in events if not any(one.shared for one in event.run.record.edits if one.id == event.edit)
    ]


def _review(user: User, item: InboxItem, fix: Fix, decision: Decision) -> InboxSettlement:
    if not stale_items(item.collection).contains(item):
        raise ValidationError(_("This has been settled already."))
    if decision.action == "retire":
        curating.set_retired(fix, True)
    elif decision.action == "renew" and fix.kind in VERIFIED_KINDS:
        curating.revise(user, fix)
    else:
        raise ValidationError(_("A stale answer can be renewed or retired, and a stale pin only retired."))
    return InboxSettlement.objects.create(item=item, user=user, action=decision.action)


def _accept(index: Index, corpus: PostgresCorpus, entries: InboxEntryQuerySet, questions: Sequence[str]) -> list[Fix]:
    """Shared copies of a reader's fixes, which take their place. They are no longer the reader's to undo."""
    accepted = []
    for own in Fix.objects.filter(pk__in=entries.values("proposal")).order_by("pk"):
        cited = sources.locate(index, corpus, own)
        if cited is None or redaction.hold({one.passage.document for one in cited}):
            raise ValidationError(_("A source has changed or gone. Choose again."))
        copied = ("collection_id", "user_id", "kind", "family", "question", "text", "steps", "inherits")
        fix = Fix(**{name: getattr(own, name) for name in copied}, shared=True)
        its_own = own.wordings.filter(event=None).values_list("topic__text", flat=True)
        accepted.append(saving.save(index, fix, [*its_own, *questions], cited))
        Fix.objects.filter(pk=own.pk).update(replaced_by=fix)
    return accepted


def _answer(
    user: User,
    index: Index,
    corpus: PostgresCorpus,
    entries: InboxEntryQuerySet,
    questions: Sequence[str],
    decision: Decision,
) -> Fix:
    is_written, ids = decision.action == "write", list(dict.fromkeys(decision.passages))
    if not (decision.text if is_written else ids):
        raise ValidationError(_("Type some text.") if is_written else _("Choose a passage."))
    if len(passages := corpus.passages(ids)) < len(ids):
        raise ValidationError(_("A source has changed or gone. Choose again."))
    assert index.collection
    title = (is_written and " ".join(clean(decision.question).split())) or own_words(questions[0])
    asked = questions if title == own_words(questions[0]) else [*questions, title]
    fix = curating.add(user, index.collection, asked, decision.text if is_written else "", list(map(Cited, passages)))
    # A follow-up may have an earlier answer's words. An answer that cites nothing may have those of anything listed.
    runs = Run.objects.filter(pk__in=entries.values("run"))
    inherited = {pk for ids in runs.values_list("record_data__borrowed", flat=True) for pk in ids or ()}
    if not passages:
        inherited.update(pk for ids in runs.values_list("documents", flat=True) for pk in ids)
        inherited.update(index.collection.documents.filter(pk__in=decision.documents).values_list("pk", flat=True))
    fix.question, fix.inherits = title, sorted(inherited)
    fix.save(update_fields=["question", "inherits"])
    return fix
