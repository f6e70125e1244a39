"""Who may read which events, how they are narrowed down, and their public form."""

import datetime
from collections.abc import Sequence
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef, Q, QuerySet

from feedback.log.schema import WORDED_FIELDS, LoggedEvent
from feedback.models import Actor, Event, Signal
from search import access
from search.core.edits import KINDS
from search.models import Document, Role

ALL_KINDS = (*KINDS, *Signal.values)


def of_collection(user: access.Viewer, slug: str) -> QuerySet[Event]:
    """An agent or a template alone reveals nobody's question: its events show only beside one of its person's."""
    own = Event.objects.filter(family=OuterRef("family"), user=OuterRef("user"), actor=Actor.PERSON)
    shown = Q(actor=Actor.PERSON) | Q(user=user.pk) | Exists(own)
    return _whole().filter(shown, collection=access.collection(user, slug, Role.OWNER))


def own(user: access.Viewer, visitor: str = "") -> QuerySet[Event]:
    """Also in collections that they may no longer search, so that they can still erase them."""
    if isinstance(user, User):
        return _whole().filter(user=user)
    return _whole().filter(user=None, visitor=visitor).exclude(visitor="")


def narrowed(
    events: QuerySet[Event],
    *,
    stage: str = "",
    actor: str = "",
    kind: str = "",
    user: str = "",
    q: str = "",
    after: datetime.date | None = None,
    before: datetime.date | None = None,
) -> QuerySet[Event]:
    exact = {"stage": stage, "actor": actor, "kind": kind, "user__username__iexact": user}
    dated = {"created__date__gte": after, "created__date__lte": before}
    events = events.filter(**{lookup: value for lookup, value in (exact | dated).items() if value})
    for word in q.split()[:10]:
        events = events.filter(Q(question__icontains=word) | Q(source__icontains=word))
    return events


def as_json(events: Sequence[Event], viewer: access.Viewer) -> list[dict[str, Any]]:
    """Of a collection or a document that the viewer may no longer see, no words or names are given."""
    readable = set(
        access.collections(viewer).filter(pk__in={e.collection_id for e in events}).values_list("pk", flat=True)
    )
    shown = {item["document"] for event in events for item in event.shown}
    hidden = access.hidden(viewer, readable)
    sources = dict(Document.objects.filter(pk__in=shown - hidden, collection__in=readable).values_list("pk", "source"))
    rows = []
    for event in events:
        read = (item["document"] for item in event.shown if _may_have_read(event, item["kept"]))
        is_redacted = not hidden.isdisjoint((*event.documents, *read))
        rows.append(_as_json(event, sources, event.collection_id in readable and not is_redacted))
        if is_redacted:
            rows[-1]["data"] = {name: "" if name in WORDED_FIELDS else value for name, value in event.data.items()}
    return rows


def _may_have_read(event: Event, kept: bool) -> bool:
    """Whether a listed passage's words may be in what its person typed."""
    return event.kind == "write_answer" or (kept and event.stage != "evidence")


def _as_json(event: Event, sources: dict[int, str], readable: bool) -> dict[str, Any]:
    whole = LoggedEvent.from_object(
        event,
        collection=event.collection.slug,
        user=event.user.username if event.user else None,
        run=event.run_id,
        shown=[span | {"source": sources.get(span["document"], "")} for span in event.shown],
        retracts=event.retracts_id,
    ).as_json()
    return whole if readable else whole | {"query": event.question, "target": "", "source": "", "quote": ""}


def _whole() -> QuerySet[Event]:
    return Event.objects.with_retracted().select_related("collection", "user")
