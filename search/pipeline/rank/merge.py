"""Result merging: several searches' passages as one list."""

from collections.abc import Sequence, Set
from dataclasses import replace

from search.core.evidence import Evidence

_LISTED_PER_SUBQUERY = 3  # of a subquery's best, however low they score beside another's

_TIE = 1e-6  # a passage that leads two rankings is level in both but for rounding, and keeps the first one's features


def merge_rankings(lists: Sequence[Sequence[Evidence]], below: Sequence[float] = ()) -> list[Evidence]:
    """One ranking in which each subquery's best passage stands level with the first subquery's, or so far below."""
    best: dict[int, Evidence] = {}
    level = next((ranking[0].score for ranking in lists if ranking), 0.0)
    for ranking, lower in zip(lists, below or [0.0] * len(lists), strict=True):
        for item in ranking:
            item = item.plus("subquery", round(level - lower - ranking[0].score, 9))
            if known := best.get(item.passage.id):
                better, worse = (item, known) if item.score > known.score + _TIE else (known, item)
                hops = "link" in better.features | worse.features  # a hop's features have other names
                features = worse.features | better.features if hops else better.features
                item = replace(better, subqueries=better.subqueries + worse.subqueries, features=features)
            best[item.passage.id] = item
    return sorted(best.values(), key=lambda item: -item.score)


def with_best_of_each(
    ranked: list[Evidence], lists: Sequence[Sequence[Evidence]], needed: Set[int], limit: int
) -> list[Evidence]:
    """Each subquery's few best take the last places of the list, if they have no better ones."""
    best = (ranking[: min(_LISTED_PER_SUBQUERY, limit // len(lists))] for ranking in lists if len(lists) > 1)
    if not (owed := {*needed, *(item.passage.id for ranking in best for item in ranking)}):
        return ranked
    others = [item.passage.id for item in ranked if item.passage.id not in owed]
    listed = owed.union(others[: max(0, limit - len(owed))])
    return sorted(ranked, key=lambda item: item.passage.id not in listed)
