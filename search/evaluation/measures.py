"""Measures of one ranking, as trec_eval defines them. `grades` are by source, and a grade above 0 is relevant."""

import math
from collections.abc import Iterable, Mapping, Sequence


def ndcg(ranking: Sequence[str], grades: Mapping[str, int], depth: int) -> float:
    ideal = _dcg(sorted(grades.values(), reverse=True)[:depth])
    return _dcg(grades.get(source, 0) for source in ranking[:depth]) / ideal if ideal else 0.0


def recall(ranking: Sequence[str], grades: Mapping[str, int], depth: int) -> float:
    relevant = {source for source, grade in grades.items() if grade > 0}
    return len(relevant.intersection(ranking[:depth])) / len(relevant) if relevant else 0.0


def reciprocal_rank(ranking: Sequence[str], grades: Mapping[str, int], depth: int) -> float:
    return next((1 / rank for rank, source in enumerate(ranking[:depth], 1) if grades.get(source, 0) > 0), 0.0)


def _dcg(gains: Iterable[int]) -> float:
    return sum(max(gain, 0) / math.log2(rank + 1) for rank, gain in enumerate(gains, 1))
