"""The memory's features: what the votes on similar questions say about each passage."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import NamedTuple

from feedback.memory.aggregate import noisy_or
from feedback.memory.label_noise import chances
from feedback.memory.similarity import Similarity
from feedback.schemas.features import MemoryFeatures
from search.models import Index

_SHORT_DOCUMENT = 4_000  # characters

Siblings = Mapping[int, Sequence[int]]


class WeightedVote(NamedTuple):
    voter: int  # as in `QueryJudgments`
    topic: int
    passage: int
    value: float
    chance: float  # that the passage is the relevant one, all things considered


def load_siblings(index: Index, documents: Set[int]) -> dict[int, list[int]]:
    """For each passage of those of the documents that are short, all the document's passages."""
    together, by_passage = defaultdict[int, list[int]](list), {}
    rows = index.passages.filter(document__in=documents, document__characters__lte=_SHORT_DOCUMENT)
    for pk, document in rows.order_by("pk").values_list("pk", "document"):
        together[document].append(pk)
        by_passage[pk] = together[document]
    return by_passage


def weigh_votes(voter: int, topic: int, marks: Mapping[int, tuple[float, float]]) -> list[WeightedVote]:
    """One voter's, on one question. A mark is a value and a score; no value means that the passage was left alone."""
    believed = chances(marks)
    return [WeightedVote(voter, topic, pk, value, believed[pk]) for pk, (value, _) in marks.items() if value]


def memory_features(
    votes: Iterable[WeightedVote],
    similarities: Mapping[int, Similarity],
    trust: Mapping[int, float],
    siblings: Siblings,
) -> dict[int, MemoryFeatures]:
    """By passage. `similarities` are to the question, by topic."""
    sites: dict[tuple[int, ...], list[WeightedVote]] = defaultdict(list)
    for vote in votes:
        sites[tuple(siblings.get(vote.passage, [vote.passage]))].append(vote)
    features: dict[int, MemoryFeatures] = {}
    for passages, given in sites.items():
        if len(given) == 1:  # as most are
            features |= _single_vote_features(
                given[0], similarities[given[0].topic], trust.get(given[0].voter, 0), passages
            )
            continue
        wide = noisy_or(((v.voter, v.value * similarities[v.topic].whole) for v in given), trust)
        close = noisy_or(((v.voter, v.value * similarities[v.topic].whole ** 2) for v in given), trust)
        doubt: dict[int, float] = defaultdict(lambda: 1.0)  # a voter's several questions add up, within their trust
        for vote in given:
            doubt[vote.voter] *= 1 - math.sqrt(vote.chance) * similarities[vote.topic].words ** 2
        credible = noisy_or(((voter, 1 - left) for voter, left in doubt.items()), trust)
        for pk in passages:
            own = noisy_or(((v.voter, v.value * similarities[v.topic].reach) for v in given if v.passage == pk), trust)
            features[pk] = MemoryFeatures(own[0], -own[1], wide[0], -wide[1], close[0], -close[1], credible[0])
    return features


def _single_vote_features(
    vote: WeightedVote, similarity: Similarity, trust: float, passages: Sequence[int]
) -> dict[int, MemoryFeatures]:
    """The same for a single vote, with nothing to aggregate."""
    wide = trust * vote.value * similarity.whole
    support, objection = (wide, 0.0) if wide > 0 else (0.0, wide)
    credible = trust * math.sqrt(vote.chance) * similarity.words**2
    shared = support, objection, support * similarity.whole, objection * similarity.whole, credible
    direct = trust * vote.value * similarity.reach
    own = max(direct, 0.0), min(direct, 0.0)
    return {pk: MemoryFeatures(*(own if pk == vote.passage else (0.0, 0.0)), *shared) for pk in passages}
