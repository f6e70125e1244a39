"""Relevance judgments, as read from the log: what labels, pins, exclusions and moves say of their passages."""

from collections.abc import Iterable
from typing import NamedTuple

from feedback.models import Actor, Event
from feedback.models.events import EventQuerySet
from search.models import Collection

KINDS = ("label", "pin", "verify", "exclude", "move_passage")
_GRADES = {0: -1.0, 1: 0.5, 2: 1.0}
_DECISIONS = {"pin": 1.0, "verify": 1.0, "exclude": -1.0}
_MOVED = 0.5


class LoggedJudgment(NamedTuple):
    event: Event
    value: float  # from -1 to 1, and never 0

    @property
    def relevance(self) -> float:
        """From 0 to 1."""
        return (self.value + 1) / 2

    @property
    def confidence(self) -> float:
        return float(self.event.data.get("confidence", 1))


def judging_events(collection: Collection, *other_kinds: str) -> EventQuerySet:
    """Signed-in people's and their agents', newest first, without those that were withdrawn."""
    return Event.objects.standing().filter(collection=collection, kind__in=(*KINDS, *other_kinds), user__isnull=False)


def read_judgments(events: Iterable[Event]) -> list[LoggedJudgment]:
    return [LoggedJudgment(event, value) for event in events if (value := value_of(event))]


def latest_relevance(events: Iterable[Event]) -> dict[int, float]:
    """By passage. `events` are oldest first."""
    return {judgment.event.data["passage"]: judgment.relevance for judgment in read_judgments(events)}


def is_decision(event: Event) -> bool:
    return event.kind in _DECISIONS and event.actor == Actor.PERSON


def is_firm(kind: str) -> bool:
    """A move is the weaker word, and does not overrule a label, a pin or an exclusion."""
    return kind != "move_passage"


def value_of(event: Event) -> float:
    """From -1 to 1. A move says something only if it reaches the top or crosses the cut-off line."""
    if event.kind == "label":
        return _GRADES[event.data["grade"]]
    if event.kind != "move_passage":
        return _DECISIONS.get(event.kind, 0.0)
    line, now = sum(item["kept"] for item in event.shown), event.data["position"]
    was = len(event.shown) if event.position is None else event.position
    if now < was and (now == 0 or now < line <= was):
        return _MOVED
    return -_MOVED if was < line <= now else 0.0
