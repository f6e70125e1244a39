"""Memory lookup: the votes on a question's nearest logged queries, as features and as boosts."""

from collections import defaultdict
from collections.abc import Mapping, Set
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from feedback.memory import ballots, features, judgments, neighbours, trust
from feedback.memory.ballots import Voters
from feedback.memory.features import WeightedVote
from feedback.memory.similarity import SAME, Similarity, ramp
from feedback.memory.validation import MemoryWeights
from feedback.schemas.features import NUDGE, MemoryFeatures
from feedback.schemas.release_config import ReleaseConfig
from search.core.evidence import FeedbackBoosts
from search.models import Index, Run
from search.pipeline.resources import Resources

MOST_BOOSTED = 30  # from outside what the search finds
# A person's own votes need no validation. On the same question they settle the order; on a related one they nudge it.
_OWN_SAME, _OWN_RELATED, _RELATED = 2.0, 0.6, 0.25
_NOTICEABLE = 0.01


class Neighbourhood(NamedTuple):
    """The votes on a question's nearest logged queries."""

    features: dict[int, MemoryFeatures]  # by passage
    votes: list[WeightedVote]
    similarities: dict[int, Similarity]  # by topic


def compute_features(
    index: Index,
    resources: Resources,
    question: str,
    trusted: Mapping[int, float],
    run: Run | None = None,
    allowed: Set[tuple[int, int]] | None = None,
    with_siblings: bool = True,
) -> Neighbourhood:
    """The memory's features, for serving and for training.

    Serving gives the `run`, whose asker's votes count in full. Training gives the leakage filter: the pairs of voter
    and topic whose votes are `allowed`.
    """
    # Each group brings its own nearest questions, so that no flood from a less trusted one crowds them out.
    members = [voter for voter in trusted if voter > 0 and trusted[voter] >= trust.MEMBER]
    others = [voter for voter in trusted if voter > 0 and 0 < trusted[voter] < trust.MEMBER]
    agents = [-voter for voter in trusted if voter < 0 < trusted[voter]]
    groups = [Voters(users) for users in (members, others) if users] + ([Voters(agents, True)] if agents else [])
    if run:
        groups.append(Voters([run.user_id]) if run.user_id else Voters([], visitor=run.visitor))
        trusted = {**trusted, run.user_id or 0: 1.0}
    among = None if allowed is None else {topic for _, topic in allowed}
    voted_on = partial(ballots.topics_voted_on, index.collection_id, groups)
    similarities = neighbours.similar(index, resources, question, voted_on, among)
    rows = ballots.votes_on(similarities, groups)
    judged = {key: marks for key, marks in judgments.marks_in(rows).items() if allowed is None or key in allowed}
    votes = [vote for (voter, topic), marks in judged.items() for vote in features.weigh_votes(voter, topic, marks)]
    siblings = features.load_siblings(index, {row.document for row in rows}) if with_siblings else {}
    return Neighbourhood(features.memory_features(votes, similarities, trusted, siblings), votes, similarities)


def feedback_boosts(
    run: Run, index: Index, resources: Resources, question: str, config: ReleaseConfig, nudges: Mapping[int, float]
) -> FeedbackBoosts:
    """What the release's ranker makes of the feedback features. `nudges` has that feature, by passage."""
    memory = trust.memory_of(index.collection_id)
    ranker = config.ranker(MemoryWeights(**memory.proof).weights if memory else ())
    boosts = defaultdict(float, {pk: ranker.score({NUDGE: gain}) for pk, gain in nudges.items()})
    if not memory:
        return FeedbackBoosts(_noticeable(boosts), shared=bool(nudges))
    weighted = {name for name in MemoryFeatures._fields if ranker.weight(name)}
    trusted = trust.capped(run.collection, set(map(int, memory.trust)), memory.trust) if weighted else {}
    with_siblings = bool(weighted - {"support", "objection"})
    neighbourhood = compute_features(index, resources, question, trusted, run, with_siblings=with_siblings)
    columns = np.reshape(list(neighbourhood.features.values()), (-1, len(MemoryFeatures._fields))).T
    scores = ranker.score(dict(zip(MemoryFeatures._fields, columns, strict=True)))
    for passage, score in zip(neighbourhood.features, scores.tolist(), strict=True):
        boosts[passage] += score
    with_own = _with_own_votes(boosts, neighbourhood, run.user_id or 0, 0 if weighted else _OWN_RELATED)
    return replace(with_own, shared=bool(nudges) or any(vote.voter != run.user_id for vote in neighbourhood.votes))


def _with_own_votes(
    boosts: dict[int, float], neighbourhood: Neighbourhood, voter: int, related_weight: float
) -> FeedbackBoosts:
    similarities = {topic: value.whole for topic, value in neighbourhood.similarities.items()}
    own = (vote for vote in neighbourhood.votes if vote.voter == voter)
    closest = {vote.passage: vote for vote in sorted(own, key=lambda vote: similarities[vote.topic])}
    for passage, vote in closest.items():
        boost = boosts[passage] + vote.value * related_weight * ramp(similarities[vote.topic], _RELATED)
        boosts[passage] = boost + ramp(similarities[vote.topic], SAME) * (_OWN_SAME * vote.value - boost)
    same = {passage: vote.value for passage, vote in closest.items() if similarities[vote.topic] >= SAME}
    wanted, unwanted = (tuple(passage for passage in same if same[passage] == value) for value in (1, -1))
    return FeedbackBoosts(_noticeable(boosts), wanted, unwanted)


def _noticeable(boosts: Mapping[int, float]) -> dict[int, float]:
    raised = sorted((pk for pk in boosts if boosts[pk] > _NOTICEABLE), key=lambda pk: -boosts[pk])[:MOST_BOOSTED]
    return {pk: round(boosts[pk], 4) for pk in (*raised, *(pk for pk in boosts if boosts[pk] < -_NOTICEABLE))}
