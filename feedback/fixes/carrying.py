"""How far fixes and thumbs-up lift their passages for questions that are similar, but may not be the same."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from search.pipeline.weights import Instance


class Exemplar(NamedTuple):
    """An earlier question that a passage answers."""

    passage: int
    similarity: float  # to the question in hand
    corrected: bool  # someone had to choose the passage. Otherwise the search found it, and they approved
    trust: float = 1.0


def features(exemplars: Iterable[Exemplar], direct: Mapping[int, float]) -> dict[int, dict[str, float]]:
    """By passage. `direct` is each one's own similarity to the question."""
    rows: dict[int, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for one in exemplars:
        kind, row = "corrected" if one.corrected else "confirmed", rows[one.passage]
        values = {"gain": max(0, one.similarity - direct.get(one.passage, 0))}
        for name, value in values.items():
            row[f"{kind}_{name}"] = max(row[f"{kind}_{name}"], one.trust * value)
    return rows


def lifts(exemplars: Iterable[Exemplar], direct: Mapping[int, float]) -> dict[int, float]:
    """In units of the search's score."""
    return {pk: round(Instance("carry", row).log_odds, 4) for pk, row in features(exemplars, direct).items()}
