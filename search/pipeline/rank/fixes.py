"""What earlier corrections do to a ranking."""

from collections.abc import Sequence
from dataclasses import replace

from search.core.corpus import Corpus
from search.core.evidence import Evidence
from search.core.fixes import CHOOSING_KINDS
from search.core.question import Filters
from search.core.record import Record

_MARGIN = 0.1  # by which a pinned passage leads


def boosts(record: Record) -> dict[int, float]:
    """By passage."""
    return {} if record.rejects_fixes else record.recalled.carried


def without_unwanted(ranked: Sequence[Evidence], record: Record) -> list[Evidence]:
    """An excluded passage is not listed, and one that the asker called irrelevant comes last."""
    excluded = record.unwanted.intersection(
        pk for fix in record.fixes if fix.kind == "exclusion" for pk in fix.passages
    )
    listed = (item for item in ranked if item.passage.id not in excluded)
    return sorted(listed, key=lambda item: item.passage.id in record.recalled.unwanted)


def pinned(record: Record) -> list[int]:
    held = (fix for fix in record.fixes if fix.holds and fix.kind in CHOOSING_KINDS)
    return list(dict.fromkeys(pk for fix in held for pk in fix.passages))


def with_pinned_first(
    ranked: Sequence[Evidence], ids: Sequence[int], corpus: Corpus, filters: Filters
) -> list[Evidence]:
    """Whether or not the search found them, as long as the filters allow them."""
    by_id, best = {item.passage.id: item for item in ranked}, max((item.score for item in ranked), default=0)
    first = []
    for passage in filter(filters.allows, corpus.passages(ids)):
        item = by_id.pop(passage.id, None) or Evidence(passage, 0.0)
        lift = best + _MARGIN - item.score
        contributions = item.contributions | {"fix": item.contributions.get("fix", 0) + lift}
        first.append(replace(item, score=best + _MARGIN, contributions=contributions, pinned=True))
    return [*first, *by_id.values()]
