"""Relevance feedback within a run (after Rocchio, 1971): grades move the passages that are like the graded ones.

Similarity is both dense and TF-IDF. On Cranfield's training split, TF-IDF doubled the gain.
"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from search.core.passage import Passage
from search.core.vectors import Floats
from search.text.terms import terms

AWAY = 0.1  # from the irrelevant, against 1 towards the relevant: an irrelevant passage is often on the right subject
_TF_IDF_WEIGHT = 4.0


def shifts(
    passages: Sequence[Passage], vectors: Mapping[int, Floats], grades: Mapping[int, int], dense_weight: float
) -> dict[int, float]:
    """What each ungraded passage's score gains, less the mean gain. One that is partly relevant pulls half as hard."""
    passages = [passage for passage in passages if passage.id in vectors]
    given = np.array([grades.get(passage.id, -1) for passage in passages])
    graded = given >= 0
    if graded.all() or not graded.any():
        return {}
    dense, sparse = np.stack([vectors[passage.id] for passage in passages]), _tf_idf(passages)
    similarity = dense_weight * dense[~graded] @ dense[graded].T + _TF_IDF_WEIGHT * sparse[~graded] @ sparse[graded].T
    gain = (similarity * given[graded] / 2).max(1)
    if (irrelevant := given[graded] == 0).any():
        gain -= AWAY * similarity[:, irrelevant].mean(1)
    ungraded = [passage.id for passage in passages if passage.id not in grades]
    return dict(zip(ungraded, (gain - gain.mean()).tolist(), strict=True))


def _tf_idf(passages: Sequence[Passage]) -> Floats:
    """Unit rows. A word's rarity is judged among these passages, so the subject that they all share counts little."""
    counts = [Counter(terms(passage.indexed)) for passage in passages]
    frequencies = Counter(term for counter in counts for term in counter)
    columns = {term: column for column, term in enumerate(frequencies)}
    matrix = np.zeros((len(passages), len(columns)), np.float32)
    for row, counter in enumerate(counts):
        matrix[row, [columns[term] for term in counter]] = [1 + math.log(count) for count in counter.values()]
    matrix *= np.log(1 + len(passages) / np.array(list(frequencies.values()), np.float32))
    return matrix / np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), 1e-9)
