"""Relevance feedback within a run (after Rocchio, 1971): grades move the passages that are like the graded ones.

Likeness is in meaning and in words. On Cranfield's training split, the words doubled the gain.
"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from search.core.passage import Passage
from search.core.vectors import Floats
from search.text.terms import terms

AWAY = 0.1  # from the irrelevant, against 1 towards the relevant: an irrelevant passage is often on the right subject
_WORDS_WEIGHT = 4.0


def shifts(
    passages: Sequence[Passage], vectors: Mapping[int, Floats], grades: Mapping[int, int], dense_weight: float
) -> dict[int, float]:
    """What each ungraded passage's score gains, less the mean gain. One that is partly relevant pulls half as hard."""
    passages = [passage for passage in passages if passage.id in vectors]
    given = np.array([grades.get(passage.id, -1) for passage in passages])
    graded = given >= 0
    if graded.all() or not graded.any():
        return {}
    meaning, words = np.stack([vectors[passage.id] for passage in passages]), _tf_idf(passages)
    likeness = dense_weight * meaning[~graded] @ meaning[graded].T + _WORDS_WEIGHT * words[~graded] @ words[graded].T
    gain = (likeness * given[graded] / 2).max(1)
    if (irrelevant := given[graded] == 0).any():
        gain -= AWAY * likeness[:, irrelevant].mean(1)
    ungraded = [passage.id for passage in passages if passage.id not in grades]
    return dict(zip(ungraded, (gain - gain.mean()).tolist(), strict=True))


def _tf_idf(passages: Sequence[Passage]) -> Floats:
    """Unit rows. A word's rarity is judged among these passages, so the subject that they all share counts little."""
    counts = [Counter(terms(passage.indexed)) for passage in passages]
    holding = Counter(term for each in counts for term in each)
    columns = {term: column for column, term in enumerate(holding)}
    matrix = np.zeros((len(passages), len(columns)), np.float32)
    for row, each in enumerate(counts):
        matrix[row, [columns[term] for term in each]] = [1 + math.log(count) for count in each.values()]
    matrix *= np.log(1 + len(passages) / np.array(list(holding.values()), np.float32))
    return matrix / np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), 1e-9)
