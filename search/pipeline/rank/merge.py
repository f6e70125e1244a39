"""Several searches' passages as one list."""

from collections.abc import Sequence, Set
from dataclasses import replace

from search.core.evidence import Evidence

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
                hops = any("link" in each.features for each in (better, worse))  # a hop's features have other names
                features = worse.features | better.features if hops else better.features
                item = replace(better, subqueries=better.subqueries + worse.subqueries, features=features)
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
