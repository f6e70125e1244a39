"""Near-duplicate removal: passages that say the same take one place."""

from collections.abc import Mapping, Sequence, Set
from functools import lru_cache

import numpy as np

from search.core.evidence import Evidence
from search.core.passage import Passage
from search.text.shingles import Shingles, overlap, shingles
from search.text.terms import terms
from search.text.values import values

_COMPARED = 20  # of the best
_RESEMBLANCE = 0.8
_shingles = lru_cache(4_000)(shingles)


def demote_duplicates(ranked: Sequence[Evidence], asked: Set[str], dismissed: Set[int]) -> list[Evidence]:
    """Each copy of a better passage goes to the end, unless that one is dismissed. `asked` are the query's terms."""
    distinct: list[Evidence] = []
    copies: list[Evidence] = []
    best = ranked[:_COMPARED]
    hashes = _of_possible_copies({item.passage.id: _shingles(item.passage.body) for item in best})
    for item in best:
        own = hashes.get(item.passage.id)
        usable = (other for other in distinct if other.passage.id in hashes and other.passage.id not in dismissed)
        alike = (
            other
            for other in usable
            if own is not None and overlap(own, hashes[other.passage.id]).resemblance >= _RESEMBLANCE
        )
        is_copy = any(_says_the_same(item.passage, other.passage, asked) for other in alike)
        (copies if is_copy and not item.vouched else distinct).append(item)
    return [*distinct, *ranked[_COMPARED:], *copies]


def _of_possible_copies(hashes: Mapping[int, Shingles]) -> dict[int, Shingles]:
    """Those that have enough shingles in common with all the others together. That spares comparing each pair."""
    if not hashes:
        return {}
    _, places, counts = np.unique(np.concatenate(list(hashes.values())), return_inverse=True, return_counts=True)
    sizes = np.array([len(own) for own in hashes.values()])
    shared = np.add.reduceat(counts[places] > 1, np.cumsum(sizes) - sizes, dtype=int)
    return {pk: hashes[pk] for pk, enough in zip(hashes, shared / sizes >= _RESEMBLANCE, strict=True) if enough}


def _says_the_same(passage: Passage, other: Passage, asked: Set[str]) -> bool:
    """One that differs in a figure, a name or a word of the question may be the one that is wanted, or a conflict.

    Headings count only by the question's words, since a notice can recur under "Week 1", "Week 2" and so on.
    """
    own_values, other_values = ({value.text for value in values(one.body)} for one in (passage, other))
    differing_terms = set(terms(passage.indexed)) - set(terms(other.indexed))
    return own_values == other_values and differing_terms.isdisjoint(asked)
