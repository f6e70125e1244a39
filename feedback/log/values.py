"""What an event says of its passage."""

from feedback.models import Event

KINDS = ("label", "pin", "exclude", "move_passage")
_GRADES = {0: -1.0, 1: 0.5, 2: 1.0}
_MOVED = 0.5


def confidence_of(event: Event) -> float:
    return float(event.data.get("confidence", 1))


def value_of(event: Event) -> float:
    """From -1 to 1. A move says something only if it reaches the top or crosses the cut-off line."""
    if event.kind == "label":
        return _GRADES[event.data["grade"]]
    if event.kind != "move_passage":
        return {"pin": 1.0, "exclude": -1.0}.get(event.kind, 0.0)
    line, now = sum(each["kept"] for each in event.shown), event.data["position"]
    was = len(event.shown) if event.position is None else event.position
    if now < was and (now == 0 or now < line <= was):
        return _MOVED
    return -_MOVED if was < line <= now else 0.0
