"""What the votes on similar questions say about each passage, as numbers for a ranker to weigh."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from django.db.models import QuerySet

from feedback.memory.aggregate import noisy_or
from feedback.memory.label_noise import chances
from feedback.memory.similarity import Similarity
from feedback.models import Vote
from feedback.schemas.features import MemoryFeatures
from search.models import Index

_SHORT_DOCUMENT = 4_000  # characters

Siblings = Mapping[int, Sequence[int]]


class WeightedVote(NamedTuple):
    voter: int  # as in `ballots`
    topic: int
    passage: int
    value: float
    chance: float  # that the passage is the relevant one, all things considered


def siblings(index: Index, votes: QuerySet[Vote]) -> dict[int, list[int]]:
    """For each passage of a short document that has a vote, all the document's passages."""
    together, found = defaultdict[int, list[int]](list), {}
    rows = index.passages.filter(document__in=votes.values("document"), document__characters__lte=_SHORT_DOCUMENT)
    for pk, document in rows.order_by("pk").values_list("pk", "document"):
        together[document].append(pk)
        found[pk] = together[document]
    return found


def cast(voter: int, topic: int, marks: Mapping[int, tuple[float, float]]) -> list[WeightedVote]:
    """A ballot's votes. A mark is a value and a score; one of no value is a passage that was left alone."""
    believed = chances(marks)
    return [WeightedVote(voter, topic, pk, value, believed[pk]) for pk, (value, _) in marks.items() if value]


def memory_features(
    votes: Iterable[WeightedVote], alike: Mapping[int, Similarity], trust: Mapping[int, float], spread: Siblings
) -> dict[int, MemoryFeatures]:
    """`alike` is each topic's likeness to the question."""
    sites: dict[tuple[int, ...], list[WeightedVote]] = defaultdict(list)
    for vote in votes:
        sites[tuple(spread.get(vote.passage, [vote.passage]))].append(vote)
    found: dict[int, MemoryFeatures] = {}
    for passages, given in sites.items():
        if len(given) == 1:  # as most are
            found |= _of_one(given[0], alike[given[0].topic], trust.get(given[0].voter, 0), passages)
            continue
        wide = noisy_or(((v.voter, v.value * alike[v.topic].whole) for v in given), trust)
        close = noisy_or(((v.voter, v.value * alike[v.topic].whole ** 2) for v in given), trust)
        doubt: dict[int, float] = defaultdict(lambda: 1.0)  # a voter's several questions add up, within their trust
        for vote in given:
            doubt[vote.voter] *= 1 - math.sqrt(vote.chance) * alike[vote.topic].words ** 2
        credible = noisy_or(((voter, 1 - left) for voter, left in doubt.items()), trust)
        for pk in passages:
            own = noisy_or(((v.voter, v.value * alike[v.topic].whole) for v in given if v.passage == pk), trust)
            found[pk] = MemoryFeatures(own[0], -own[1], wide[0], -wide[1], close[0], -close[1], credible[0])
    return found


def _of_one(vote: WeightedVote, alike: Similarity, trust: float, passages: Sequence[int]) -> dict[int, MemoryFeatures]:
    """The same for a single vote, with nothing to tally."""
    wide = trust * vote.value * alike.whole
    support, objection = (wide, 0.0) if wide > 0 else (0.0, wide)
    credible = trust * math.sqrt(vote.chance) * alike.words**2
    shared = support, objection, support * alike.whole, objection * alike.whole, credible
    return {
        pk: MemoryFeatures(*((support, objection) if pk == vote.passage else (0.0, 0.0)), *shared) for pk in passages
    }
