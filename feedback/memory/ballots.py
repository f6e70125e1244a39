"""All signed-in people's standing votes in a collection, laid out for testing the memory."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from django.db.models import QuerySet

from feedback.memory import trust
from feedback.memory.likeness import likeness
from feedback.models import Topic, Vote
from search.inference.runtime import Floats
from search.models import Index

MOST_BALLOTS = 3_000  # the latest
_MOST_ON_A_PASSAGE = 100


class Mark(NamedTuple):
    value: float
    score: float


class Ballot(NamedTuple):
    """One person's votes for one question."""

    voter: int
    topic: int
    marks: dict[int, Mark]  # by passage


@dataclass
class Box:
    ballots: list[Ballot]  # oldest first
    vectors: Mapping[int, Floats]  # by topic
    terms: Mapping[int, Mapping[str, float]]
    _on: dict[int, list[Ballot]] = field(default_factory=lambda: defaultdict(list))
    _alike: dict[tuple[int, int], float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for ballot in self.ballots:
            for passage, mark in ballot.marks.items():
                if mark.value:
                    self._on[passage].append(ballot)

    def others(self, ballot: Ballot, passage: int) -> Iterator[tuple[int, float, float]]:
        """The voter, likeness and value of each other vote on the passage. To repeat oneself is no other vote."""
        for other in self._on.get(passage, [])[-_MOST_ON_A_PASSAGE:]:
            if other.voter != ballot.voter or self.terms[other.topic].keys() != self.terms[ballot.topic].keys():
                yield other.voter, self._likeness(ballot.topic, other.topic), other.marks[passage].value

    def _likeness(self, one: int, other: int) -> float:
        key = min(one, other), max(one, other)
        if key not in self._alike:
            self._alike[key] = likeness(
                float(self.vectors[one] @ self.vectors[other]), self.terms[one], self.terms[other]
            ).whole
        return self._alike[key]


def marks_in(votes: QuerySet[Vote]) -> dict[tuple[int, int], dict[int, Mark]]:
    """By voter, who is 0 for a visitor, and topic. Of several votes on a passage, the latest counts."""
    marks: dict[tuple[int, int], dict[int, Mark]] = defaultdict(dict)
    for user, topic, passage, value, score in votes.order_by("pk").values_list(
        "user", "topic", "passage", "value", "score"
    ):
        if value or passage not in marks[user or 0, topic]:
            marks[user or 0, topic][passage] = Mark(value, score)
    return marks


def of(index: Index) -> tuple[Box, dict[int, float]]:
    """With the most that each voter can be trusted."""
    assert index.collection
    marks = marks_in(Vote.objects.filter(collection=index.collection, user__isnull=False))
    ceilings = trust.by_role(index.collection, {user for user, _ in marks})
    counted: Counter[int] = Counter()
    latest = []
    for user, topic in reversed(marks):
        counted[user] += 1
        if counted[user] <= trust.most_ballots(ceilings.get(user, 0)):
            latest.append((user, topic))
    latest = latest[:MOST_BALLOTS][::-1]
    topics = Topic.objects.filter(pk__in={topic for _, topic in latest}, encoder=index.encoder)
    rows = list(topics.values_list("pk", "vector", "terms"))
    vectors = {pk: np.asarray(vector, np.float32) for pk, vector, _ in rows}
    ballots = [Ballot(user, topic, marks[user, topic]) for user, topic in latest if topic in vectors]
    return Box(ballots, vectors, {pk: terms for pk, _, terms in rows}), ceilings
