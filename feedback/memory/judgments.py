"""All signed-in people's and their agents' standing votes in a collection, laid out for testing the memory."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

import numpy as np
from django.contrib.postgres.aggregates import BoolOr
from django.db.models import Max, Min

from feedback.memory import trust
from feedback.memory.leakage import Provenance
from feedback.memory.similarity import Similarity, similarity
from feedback.models import LoggedQuery, Vote
from search.core.vectors import Floats
from search.models import Index
from search.pipeline.calibration import Calibration

MOST_BALLOTS = 3_000  # the latest of people's, and as many of agents'
_MOST_ON_A_PASSAGE = 100


class VoteRow(NamedTuple):
    user: int | None
    by_agent: bool
    topic: int
    passage: int
    value: float
    score: float
    document: int


class Judgment(NamedTuple):
    value: float
    score: float


class QueryJudgments(NamedTuple):
    """One voter's votes for one question."""

    voter: int  # a user's id; its negative for their agent; 0 for a visitor
    topic: int
    marks: dict[int, Judgment]  # by passage
    provenance: Provenance = Provenance()


@dataclass
class JudgmentSet:
    ballots: list[QueryJudgments]  # oldest first
    vectors: Mapping[int, Floats]  # by topic
    terms: Mapping[int, Mapping[str, float]]
    calibration: Calibration = field(default_factory=Calibration)
    _on: dict[tuple[int, bool], list[QueryJudgments]] = field(default_factory=lambda: defaultdict(list))
    _alike: dict[tuple[int, int], Similarity] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for judged in self.ballots:
            for passage, mark in judged.marks.items():
                if mark.value:
                    self._on[passage, judged.voter < 0].append(judged)

    def others(
        self, judged: QueryJudgments, passage: int, predicting: bool = False
    ) -> Iterator[tuple[int, Similarity, float]]:
        """The voter, similarity and value of each other vote on the passage. To repeat oneself is no other vote.

        They are people's votes or, for `predicting`, all that may predict this ballot.
        """
        kinds = (
            reversed(self._on.get((passage, agents), [])) for agents in ((False, True) if predicting else (False,))
        )
        fair = (
            (one for one in kind if not predicting or one.provenance.may_predict(judged.provenance)) for kind in kinds
        )
        for other in (one for kind in fair for one in islice(kind, _MOST_ON_A_PASSAGE)):
            same_person = abs(other.voter) == abs(judged.voter)
            if not same_person or self.terms[other.topic].keys() != self.terms[judged.topic].keys():
                yield other.voter, self._similarity(judged.topic, other.topic), other.marks[passage].value

    def _similarity(self, one: int, other: int) -> Similarity:
        key = min(one, other), max(one, other)
        if key not in self._alike:
            by_meaning = self.calibration.similarity(float(self.vectors[one] @ self.vectors[other]))
            self._alike[key] = similarity(by_meaning, self.terms[one], self.terms[other])
        return self._alike[key]


def marks_in(votes: Iterable[VoteRow]) -> dict[tuple[int, int], dict[int, Judgment]]:
    """By voter and topic. Of several votes on a passage, the last counts. An agent yields to its own person."""
    marks: dict[tuple[int, int], dict[int, Judgment]] = defaultdict(dict)
    for user, by_agent, topic, passage, value, score, _document in votes:
        own = marks[(-1 if by_agent else 1) * (user or 0), topic]
        if value or passage not in own:
            own[passage] = Judgment(value, score)
    return {(voter, topic): own for (voter, topic), own in marks.items() if voter >= 0 or (-voter, topic) not in marks}


def load_judgments(index: Index) -> tuple[JudgmentSet, dict[int, float]]:
    """With the most that each voter can be trusted."""
    assert index.collection
    votes = Vote.objects.filter(collection=index.collection, user__isnull=False)
    marks = marks_in(map(VoteRow._make, votes.order_by("pk").values_list(*VoteRow._fields)))
    cast = votes.values_list("user", "by_agent", "topic").annotate(
        first=Min("event"), last=Max("event"), any=BoolOr("event__guided")
    )
    occasions = {
        (-user if by_agent else user, topic): Provenance(first, last, frozenset([user]), guided)
        for user, by_agent, topic, first, last, guided in cast
    }
    ceilings = trust.ceilings(index.collection, frozenset(voter for voter, _ in marks))
    counted, of_kind = Counter[int](), Counter[bool]()
    latest: list[tuple[int, int]] = []
    for voter, topic in reversed(marks):
        allowance = trust.most_judged_queries(ceilings.get(abs(voter), 0))
        if counted[voter] < allowance and of_kind[voter < 0] < MOST_BALLOTS:
            counted[voter] += 1
            of_kind[voter < 0] += 1
            latest.append((voter, topic))
    latest.reverse()
    topics = LoggedQuery.objects.filter(pk__in={topic for _, topic in latest}, encoder=index.encoder)
    rows = list(topics.values_list("pk", "vector", "terms"))
    vectors = {pk: np.asarray(vector, np.float32) for pk, vector, _ in rows}
    ballots = [
        QueryJudgments(*key, marks[key], occasions[key]) for key in latest if key[1] in vectors and key in occasions
    ]
    terms = {pk: own for pk, _, own in rows}
    return JudgmentSet(ballots, vectors, terms, Calibration(**index.calibration)), ceilings
