"""Append to the log. Call these in a transaction that has called `memory_queue.mark_stale`."""

from collections.abc import Sequence
from typing import Any

from feedback.log import erasing
from feedback.models import Actor, Event, Fix, Signal
from feedback.owners import owner_fields
from search.core.passage import Passage
from search.core.record import AppliedEdit
from search.models import Run


def log_edits(parent: Run, child: Run, actor: Actor, by_owner: bool = False) -> list[tuple[Event, AppliedEdit]]:
    """Log the child's new edits and retract those that it undoes. Returns what now stands that did not before.

    To go on from an earlier version is to want its edits again, even ones that were undone since. For a child that
    was logged before, it logs only what has been erased or reversed since. An owner's undo also withdraws what
    others made.
    """
    shared = _shared_fields(parent) | owner_fields(child) | {"run": child, "actor": actor}
    retracted = _follow_undos(parent, child, shared, by_owner) if parent.record.edits else set()
    known = Event.objects.filter(run=child, retracts=None).values_list("edit", flat=True)
    unlogged = {applied.id for applied in child.record.edits if applied.run == str(child.pk)}.difference(known)
    new = [applied for applied in child.record.edits if applied.id in unlogged | retracted]
    events = Event.objects.bulk_create(Event(**shared | _edit_fields(applied, parent)) for applied in new)
    return list(zip(events, new, strict=True))


def _follow_undos(parent: Run, child: Run, shared: dict[str, Any], by_owner: bool) -> set[str]:
    """Retract the parent's edits that the child lacks. Returns those that its author had undone before."""
    person, standing = owner_fields(child), {applied.id for applied in child.record.edits}
    inherited = [applied.id for applied in parent.record.edits]
    made = Event.objects.filter(family=child.family, edit__in=inherited, retracts=None)
    latest = {event.edit: event for event in made.filter(**person).order_by("id")}
    own_undos = Event.objects.filter(retracts__in=latest.values(), **person)
    retracted = set(own_undos.values_list("retracts__edit", flat=True))

    undone, whose = [edit for edit in inherited if edit not in standing], {} if by_owner else person
    _retract(list(made.filter(edit__in=undone, retraction=None, **whose).order_by("id")), shared)
    Fix.objects.filter(family=child.family, edits__overlap=undone, **whose).delete()
    return retracted


def log_opinions(
    run: Run, new: Sequence[tuple[AppliedEdit, float]], withdrawn: Sequence[Event]
) -> list[tuple[Event, AppliedEdit]]:
    """An agent's edits that were not applied, each with its confidence."""
    shared = _shared_fields(run) | owner_fields(run) | {"run": run, "actor": Actor.AGENT}
    _retract(withdrawn, shared)
    events = [Event(**shared | _edit_fields(applied, run)) for applied, _ in new]
    for event, (_, confidence) in zip(events, new, strict=True):
        event.data["confidence"] = round(confidence, 2)
    return list(zip(Event.objects.bulk_create(events), (applied for applied, _ in new), strict=True))


def log_signal(run: Run, person: dict[str, Any], kind: Signal, stage: str, data: dict[str, Any]) -> Event:
    fields = _shared_fields(run) | person | {"actor": Actor.TEMPLATE if kind == Signal.TEMPLATE else Actor.PERSON}
    for position, item in enumerate(run.record.evidence or ()):
        if item.passage.id == data.get("passage"):
            fields |= _anchor(item.passage) | {"position": position}
            fields["documents"] = [*fields["documents"], item.passage.document]
    return Event.objects.create(**fields, run=run, stage=stage, kind=kind, data=data)


def _retract(events: Sequence[Event], shared: dict[str, Any]) -> None:
    if events:
        Event.objects.bulk_create(Event(**shared | _retraction(event)) for event in events)
        erasing.unlearn(events)


def _shared_fields(seen: Run) -> dict[str, Any]:
    record = seen.record
    query = record.plan.standalone if record.plan else seen.question
    shown = [
        {"document": p.document, "start": p.start, "end": p.start + len(p.text), "kept": item.kept}
        for item in record.evidence or ()
        for p in [item.passage]
    ]
    return {
        "collection_id": seen.collection_id,
        "seen": seen.pk,
        "family": seen.family,
        "release": seen.release,
        "question": seen.question,
        "query": query,
        "shown": shown,
        "guided": record.recalled.shared,
        "documents": list(record.borrowed) if query != seen.question else [],
    }


def _edit_fields(applied: AppliedEdit, seen: Run) -> dict[str, Any]:
    data, record = applied.edit.model_dump(mode="json"), seen.record
    named = applied.sentence or applied.subquery
    borrows = applied.subquery or (record.plan and record.plan.standalone != seen.question)
    return {
        "actor": applied.actor,
        "stage": applied.edit.stage,
        "kind": data.pop("op"),
        "edit": applied.id,
        "data": data,
        "target": named.text if named else "",
        "position": applied.position,
        "documents": sorted(
            {*(record.borrowed if borrows else ()), *(passage.document for passage in applied.passages)}
        ),
    } | (_anchor(applied.passages[0]) if applied.passages else {})


def _retraction(event: Event) -> dict[str, Any]:
    named = {name: getattr(event, name) for name in ("stage", "query", "target", "source", "documents")}
    return named | {"kind": "undo", "data": {"edit": event.edit, "op": event.kind}, "retracts": event}


def _anchor(passage: Passage) -> dict[str, Any]:
    return {"document": passage.document, "source": passage.source, "quote": passage.text}
