"""Ranked list truncation: which passages the answerer is given."""

from collections.abc import Sequence, Set
from dataclasses import dataclass, replace
from itertools import compress
from typing import Protocol

from search.core.evidence import Evidence
from search.core.plan import Plan

_KEPT_SHARE = 0.5  # of the best passage's score


class Truncation(Protocol):
    def cut(self, ranked: list[Evidence], plan: Plan, dismissed: Set[int]) -> tuple[list[Evidence], list[Evidence]]:
        """The whole list, which it may reorder, and the part to keep. The next best replace the dismissed."""


@dataclass(frozen=True)
class CutOff:
    """Truncation by rank and by distance from the best score."""

    most: int = 5  # passages for one subquery; each further one adds two
    gap: float | None = None  # below the best score; None is half of that score

    def cut(self, ranked: list[Evidence], plan: Plan, dismissed: Set[int]) -> tuple[list[Evidence], list[Evidence]]:
        eligible = [item for item in ranked if item.passage.id not in dismissed]
        return ranked, list(compress(eligible, self.kept([item.score for item in eligible], count_planned(plan))))

    def kept(self, scores: Sequence[float], subqueries: int = 1) -> list[bool]:
        best = scores[0] if scores else 0
        least = min(best, _KEPT_SHARE * best) if self.gap is None else best - self.gap
        return [at < self.most + 2 * (subqueries - 1) and score >= least for at, score in enumerate(scores)]


def count_planned(plan: Plan) -> int:
    """How many of its steps a planner or a person wrote."""
    return max(1, sum(not step.kind for step in plan.subqueries))


def mark_kept(ranked: Sequence[Evidence], chosen: Sequence[Evidence], needed: Set[int]) -> list[Evidence]:
    """Needed passages are kept too, and those below the line move up to it."""
    kept = {item.passage.id for item in chosen}
    line = max((at + 1 for at, item in enumerate(ranked) if item.passage.id in kept), default=0)
    kept |= needed
    marked = [replace(item, kept=True) if item.passage.id in kept else item for item in ranked]
    return marked[:line] + sorted(marked[line:], key=lambda item: not item.kept)
