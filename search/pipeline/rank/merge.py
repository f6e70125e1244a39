"""Several searches' passages as one list, and the line below which none is read."""

from collections.abc import Sequence, Set
from dataclasses import replace
from itertools import compress

from search.core.evidence import Evidence
from search.pipeline.answer import summary
from search.pipeline.rank.fusion import CutOff

_LISTED_OF_EACH = 3  # of a subquery's best, however low they score beside another's


def merge_rankings(lists: Sequence[Sequence[Evidence]], below: Sequence[float] = ()) -> list[Evidence]:
    """One ranking in which each subquery's best passage stands level with the first subquery's, or so far below."""
    best: dict[int, Evidence] = {}
    level = next((found[0].score for found in lists if found), 0.0)
    for found, lower in zip(lists, below or [0.0] * len(lists), strict=True):
        for item in found:
            item = item.plus("subquery", round(level - lower - found[0].score, 9))
            if known := best.get(item.passage.id):
                better, worse = (item, known) if item.score > known.score else (known, item)
                hops = any("link" in each.signals for each in (better, worse))  # a hop's signals have other names
                signals = worse.signals | better.signals if hops else better.signals
                item = replace(better, subqueries=better.subqueries + worse.subqueries, signals=signals)
            best[item.passage.id] = item
    return sorted(best.values(), key=lambda item: -item.score)


def with_best_of_each(
    ranked: list[Evidence], lists: Sequence[Sequence[Evidence]], needed: Set[int], limit: int
) -> list[Evidence]:
    """Each subquery's few best take the last places of the list, if they have no better ones."""
    best = (found[: min(_LISTED_OF_EACH, limit // len(lists))] for found in lists if len(lists) > 1)
    if not (owed := {*needed, *(item.passage.id for found in best for item in found)}):
        return ranked
    others = [item.passage.id for item in ranked if item.passage.id not in owed]
    listed = owed.union(others[: max(0, limit - len(owed))])
    return sorted(ranked, key=lambda item: item.passage.id not in listed)


def with_kept(
    ranked: list[Evidence], cut_off: CutOff, subqueries: int, needed: Set[int], dismissed: Set[int]
) -> list[Evidence]:
    """The next best take the place of those that the user has dismissed."""
    left = [item for item in ranked if item.passage.id not in dismissed]
    if summary.is_summary(left):
        chosen = left[: summary.enough(left)]
    else:
        chosen = list(compress(left, cut_off.kept([item.score for item in left], subqueries)))
    kept = {item.passage.id for item in chosen}
    line = max((at + 1 for at, item in enumerate(ranked) if item.passage.id in kept), default=0)
    kept |= needed - dismissed
    ranked = [replace(item, kept=True) if item.passage.id in kept else item for item in ranked]
    return ranked[:line] + sorted(ranked[line:], key=lambda item: not item.kept)
