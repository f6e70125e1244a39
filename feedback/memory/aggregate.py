"""Noisy-OR aggregation: many votes on one passage, as one measure of support and one of objection."""

from collections.abc import Iterable, Mapping


def noisy_or(votes: Iterable[tuple[int, float]], trust: Mapping[int, float]) -> tuple[float, float]:
    """Each vote is a voter and its value times the similarity of its question. Both results are from 0 to 1.

    Only a voter's strongest vote each way counts, so no amount of voting takes anyone past their trust.
    """
    strongest: dict[tuple[int, bool], float] = {}
    for voter, weight in votes:
        key = voter, weight < 0
        strongest[key] = max(strongest.get(key, 0), abs(weight))
    doubt = [1.0, 1.0]
    for (voter, against), weight in strongest.items():
        doubt[against] *= 1 - trust.get(voter, 0) * weight
    return 1 - doubt[0], 1 - doubt[1]
