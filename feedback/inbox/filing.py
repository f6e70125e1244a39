"""The refresh job's part: file the cases that have changed, and the fixes that have gone stale."""

from collections.abc import Container, Iterator

from django.db.models import Q

from feedback import memory_queue
from feedback.fixes.wordings import vetoes
from feedback.inbox import closing, grouping, suggesting
from feedback.memory.similarity import wording_key
from feedback.models import Actor, Case, Event, Fix, InboxEntry, InboxItem, InboxSettlement, Signal, Wording
from feedback.owners import owner_fields
from search import lulls, table_cache
from search.core.fixes import CHOOSING_KINDS
from search.models import Collection, Index, Run
from search.pipeline.resources import Resources
from search.runs import assembly

Reason = InboxEntry.Reason
_BATCH = 500  # cases in one refresh


def catch_up(collection: Collection, yielding: bool = False) -> None:
    """Raises Unavailable while an embedding server is down."""
    if not (index := collection.live_index()):
        return
    resources, members = assembly.resources(index), collection.roles()
    grouping.renew_vectors(index, resources)
    unfiled = Case.objects.filter(collection=collection, filed=False)
    batch = list(unfiled.order_by("pk")[:_BATCH])
    for case in batch:
        if yielding and lulls.should_wait(batch[0].created):  # once one is overdue all go, so that `pending` reaches 0
            break
        with table_cache.reading():
            _file_case(index, resources, case, members)
    closing.close_fixed(index, resources)
    _file_stale_fixes(collection)
    InboxItem.objects.filter(collection=collection, entries=None, stale_fix=None).delete()
    suggesting.update(collection)
    if unfiled.exists():
        memory_queue.mark_stale(collection.pk, votes=False)


def _file_case(index: Index, resources: Resources, case: Case, members: Container[int]) -> None:
    filed = InboxEntry.objects.filter(case=case)
    outdated = {(event, proposal or 0): pk for pk, event, proposal in filed.values_list("pk", "event", "proposal")}
    for event, reason, proposal in _reasons(case, case.user_id in members):
        if not outdated.pop((event.pk, proposal.pk if proposal else 0), None):
            entry = InboxEntry(case=case, event=event, reason=reason, proposal=proposal, **owner_fields(case))
            _add(index, resources, entry)
    filed.filter(pk__in=outdated.values()).delete()
    Case.objects.filter(pk=case.pk).update(filed=True)


def _reasons(case: Case, is_member: bool) -> Iterator[tuple[Event, Reason, Fix | None]]:
    events = Event.objects.standing().filter(family=case.family, actor=Actor.PERSON, **owner_fields(case))
    for found, reason, kind in (
        (case.unanswered, Reason.UNANSWERED, Q(kind=Signal.UNANSWERED)),
        (case.unsure, Reason.UNSURE, Q(kind__in=(Signal.UNSURE, Signal.UNANSWERED))),
        (case.disliked, Reason.DISLIKED, Q(kind="rate", data__value=-1) | Q(kind=Signal.COMPLAINT)),
    ):
        if found and (event := events.filter(kind).last()):
            yield event, reason, None
    if not (is_member and case.corrections):
        return
    rejections = Wording.objects.filter(event__in=events, fits=False, fix__shared=True)
    detached = InboxEntry.objects.filter(case=case, reason=Reason.REJECTED).values("event")
    for_owners = Q(shared=False) | Q(event__in=detached) | Q(pk__in=vetoes().filter(event__in=events))
    for event in events.filter(pk__in=rejections.filter(for_owners).values("event")):
        yield event, Reason.REJECTED, None
    for fix in Fix.objects.filter(event__in=events, shared=False).exclude(kind=Fix.Kind.CONFIRMATION):
        assert fix.event
        yield fix.event, Reason.CORRECTED, fix


def _add(index: Index, resources: Resources, entry: InboxEntry) -> None:
    event, collection_id = entry.event, entry.case.collection_id
    entry.collection_id, entry.created, entry.compared = collection_id, event.created, event.created
    entry.run_id = event.seen if Run.objects.filter(pk=event.seen).exists() else event.run_id
    entry.question, entry.key = event.query, wording_key(event.query)
    entry.encoder, entry.vector = index.encoder, resources.vector(event.query)
    known = grouping.find_item(resources, InboxEntry.objects.filter(collection=collection_id), event.query)
    entry.item_id = known or InboxItem.objects.create(collection_id=collection_id).pk
    dismissals = InboxSettlement.objects.filter(item=entry.item_id, action=InboxSettlement.Action.DISMISS)
    if dismissal := dismissals.first():
        dismissed = InboxEntry.objects.filter(settlement__in=dismissals, reason__in=InboxEntry.COMPLAINTS)
        if entry.reason in InboxEntry.COMPLAINTS and not dismissed.filter(**owner_fields(entry)).exists():
            dismissals.delete()
        else:
            entry.settlement = dismissal
    entry.save()


def _file_stale_fixes(collection: Collection) -> None:
    """An exclusion or a thumbs-up that has lost its passage needs nobody."""
    fixes = Fix.objects.filter(collection=collection, shared=True, kind__in=CHOOSING_KINDS)
    InboxItem.objects.filter(collection=collection, stale_fix__stale=False, settlements=None).delete()
    for fix in fixes.current().filter(stale=True, inbox_item=None):
        served = collection.runs.filter(learn=True, record_data__recalled__fixes__contains=[{"id": fix.pk}])
        people = served.order_by().values("user", "visitor").distinct().count()
        InboxItem.objects.create(collection=collection, stale_fix=fix, people_served=people)
