"""Cases: one person's feedback on one question, summarised and kept in step with the log."""

from typing import Any

from django.db.models import F, Min, Q

from feedback.debug import versions
from feedback.models import Actor, Case, Event, Signal
from feedback.owners import owner_fields
from search import lulls
from search.core.edits import KINDS
from search.models import Run
from search.runs.presentation import remarks


def start(run: Run, person: dict[str, Any]) -> None:
    Case.objects.create(collection_id=run.collection_id, family=run.family, question=run.question, **person)


def reopen(run: Run, person: dict[str, Any]) -> None:
    """Call it in a transaction that has called `memory_queue.mark_stale`."""
    known = Case.objects.filter(family=run.family, **person).update(changes=F("changes") + 1)
    if not known and Event.objects.filter(family=run.family, actor=Actor.PERSON, **person).exists():
        start(run, person)


def should_wait(collection_id: int) -> bool:
    unfinished = Case.objects.filter(Q(changes__gt=0) | Q(filed=False), collection=collection_id)
    oldest = unfinished.aggregate(oldest=Min("created"))["oldest"]
    return bool(oldest) and lulls.should_wait(oldest)


def review(collection_id: int) -> None:
    for case in Case.objects.filter(collection=collection_id, changes__gt=0):
        Case.objects.filter(pk=case.pk).update(changes=F("changes") - case.changes, filed=False, **_findings(case))


def _findings(case: Case) -> dict[str, Any]:
    logged = Event.objects.filter(family=case.family, actor=Actor.PERSON, **owner_fields(case))
    events = list(logged.standing().only("kind", "stage", "data"))
    last = Run.objects.filter(family=case.family, status=Run.Status.DONE, **owner_fields(case)).first()
    corrections = sum(event.kind in KINDS and event.kind != "rate" for event in events)
    stage = versions.stage_at_fault(last) if last and corrections else None
    disliked = any(event.kind == "rate" and event.data["value"] < 0 for event in events)
    complaint = next((event.stage for event in events if event.kind == Signal.COMPLAINT), "")
    if complaint and not disliked and logged.filter(kind="rate", data__value=-1).exists():
        complaint = ""  # to undo a thumbs-down withdraws its reason too
    refused = any(event.kind == Signal.UNANSWERED for event in events)
    doubted = refused or any(event.kind == Signal.UNSURE for event in events)
    liked = any(event.kind == "rate" and event.data["value"] > 0 for event in events)
    return {
        "stage": stage or complaint,
        "corrections": corrections,
        "disliked": disliked or bool(complaint),
        "unanswered": refused and bool(last and last.record.abstained),
        "unsure": doubted and not liked and bool(last and remarks.is_closest_match(last.record)),
    }
