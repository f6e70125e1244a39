"""How the log loses anything: a person erases their own events, or a document or an account is deleted."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import Exists, F, Func, JSONField, OuterRef, Q, QuerySet, Value

from feedback import memory_queue, signals
from feedback.log.schema import WORDED_FIELDS
from feedback.models import Case, Correction, Event, Fix, InboxEntry, LoggedQuery, PatternKey, Vote, Wording


def with_undos(events: QuerySet[Event]) -> QuerySet[Event]:
    """All that erasing them erases. An edit and its undo go together: the edit alone would stand again."""
    named = events.order_by().values("pk")
    undos = Event.objects.filter(retracts__in=named).order_by().values("pk")
    undone = events.order_by().filter(retracts__isnull=False).values("retracts")
    return Event.objects.filter(pk__in=named.union(undos, undone))


@transaction.atomic
def erase(events: QuerySet[Event]) -> None:
    """With their undos, and all that they taught."""
    collections = sorted(set(events.order_by().values_list("collection", flat=True).distinct()))
    for collection_id in collections:
        memory_queue.mark_stale(collection_id)
    Case.objects.filter(family__in=events.values("family")).update(changes=F("changes") + 1)
    doomed = with_undos(events)
    signals.erased.send(Event, events=doomed)
    doomed.only("pk").delete()
    for collection_id in collections:
        tidy(collection_id)


def unlearn(events: QuerySet[Event] | Sequence[Event]) -> None:
    for taught in (Vote, Correction, InboxEntry, Fix, Wording, PatternKey):
        taught.objects.filter(event__in=events).delete()


def blank(collection_id: int, documents: Sequence[int]) -> None:
    """Take out of the log all words that may be these documents'. The events stay, and teach nothing."""
    blank_events(Event.objects.filter(collection=collection_id, documents__overlap=list(documents)))


def blank_events(holding: QuerySet[Event], question: str | None = None) -> None:
    """`question` takes the place of theirs."""
    collections = sorted(set(holding.order_by().values_list("collection", flat=True).distinct()))
    for collection_id in collections:
        memory_queue.mark_stale(collection_id)
    unlearn(holding)
    Case.objects.filter(family__in=holding.values("family")).update(changes=F("changes") + 1)
    wordless = Func(
        F("data"),
        *map(Value, WORDED_FIELDS),
        template="(%(expressions)s)",
        arg_joiner=" - ",
        output_field=JSONField(),
    )
    asked = dict.fromkeys(("question", "query"), question or F("question"))
    holding.update(blanked=True, data=wordless, target="", source="", quote="", documents=[], **asked)
    for collection_id in collections:
        tidy(collection_id)


@transaction.atomic
def tidy(collection_id: int) -> None:
    """Drop the questions that no event speaks of any more."""
    memory_queue.mark_stale(collection_id)
    LoggedQuery.objects.filter(collection=collection_id, votes=None, remedies=None, wordings=None).only("pk").delete()
    events = Event.objects.filter(family=OuterRef("family"))
    own = events.filter(Q(user=OuterRef("user")) | Q(user=None, visitor=OuterRef("visitor")))
    Case.objects.filter(~Exists(own), collection=collection_id).delete()
