"""Features of the relevance model: how well a listed passage matches, and the implicit feedback on it."""

import math
from collections.abc import Mapping, Sequence

from agents.schemas import Numbers
from feedback.models import Event, Signal
from search.core.record import Record

# Log-odds that a passage is liked, until a collection's members have judged some.
MATCH = {
    "bias": -1.5,
    "gap": 3.0,  # its score less the best one
    "lead": 1.5,  # over the second best
    "high": 1.0,  # one over its place by that score, so that no lift from feedback or a preference confirms itself
    "reranker": 1.0,
    "meaning": 1.0,
    "cited": 0.7,
    "repeat": -0.7,  # its document is listed above
}
BEHAVIOUR = {
    "opened": 1.0,
    "dwell": 1.8,
    # Not to open a passage says more the higher it stands, since lower ones are often not seen at all.
    "passed": -1.5,  # another was opened
    "ignored": 0.0,  # none was
    "copied": 1.5,
    "rated": 2.0,
    "rephrased": -1.0,
}
DEFAULT_WEIGHTS = MATCH | BEHAVIOUR | {"model": 1.0}
_USUAL_DWELL = 15  # seconds


def passage_features(
    record: Record, events: Sequence[Event], grades: Mapping[int, int], over: bool
) -> dict[int, Numbers]:
    """By passage. `grades` are a language model's. Until the search is `over`, to have opened nothing says nothing."""
    listed = [item for item in record.evidence or () if not item.deleted]
    scores = sorted((item.base_score for item in listed), reverse=True)
    cited, seen, found = {passage.id for passage in record.cited}, set(), {}
    opened = {event.data["passage"] for event in events if event.kind in (Signal.OPEN_CITATION, Signal.DWELL)}
    dwelt = {e.data["passage"]: e.data["seconds"] for e in events if e.kind == Signal.DWELL}
    kinds = {event.kind for event in events}
    rating = next((event.data["value"] for event in reversed(events) if event.kind == "rate"), 0)
    for at, item in enumerate(listed):
        pk, high = item.passage.id, 1 / (at + 1)
        features = {
            "bias": 1.0,
            "gap": max(-1.5, item.base_score - scores[0]),
            "lead": min(1, max(0, item.base_score - scores[:2][-1])),
            "high": 1 / (1 + scores.index(item.base_score)),
            "reranker": max(-1, item.features.get("reranker", 0) / 8),
            "meaning": item.features.get("dense", 0.5) - 0.5,
            "cited": pk in cited,
            "repeat": item.passage.document in seen,
            "opened": pk in opened,
            "dwell": min(2, max(-2, math.log((dwelt[pk] + 1) / _USUAL_DWELL))) if pk in dwelt else 0,
            "passed" if opened else "ignored": high if pk not in opened and (over or opened) else 0,
            "copied": pk in cited and Signal.COPY in kinds,
            "rated": rating if pk in cited else 0,
            "rephrased": item.kept and Signal.REPHRASE in kinds,
            "model": grades.get(pk, 1) - 1,
        }
        found[pk] = {name: round(float(value), 3) for name, value in features.items() if value}
        seen.add(item.passage.document)
    return found


def implicit_label(features: Numbers) -> tuple[float, float]:
    """Whether the weak signals alone say that the passage was liked, and how much that counts beside a judgment."""
    shown = sum(DEFAULT_WEIGHTS[name] * features.get(name, 0) for name in BEHAVIOUR)
    return float(shown > 0), min(0.5, abs(shown) / 5)
