"""Memory lookup: the votes on a question's nearest logged queries, as features and as boosts."""

from collections import defaultdict
from collections.abc import Mapping, Set
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from django.db.models import Q, QuerySet

from feedback.memory import features, judgments, nearest, trust
from feedback.memory.features import WeightedVote
from feedback.memory.similarity import SAME, Similarity, digest_of, ramp, similarity, weighted_terms
from feedback.memory.validation import MemoryWeights
from feedback.models import Correction, LoggedQuery, Memory, Vote
from feedback.owners import owner_fields
from feedback.schemas.features import NUDGE, MemoryFeatures
from feedback.schemas.release_config import ReleaseConfig
from search.core.evidence import FeedbackBoosts
from search.models import Index, Run
from search.pipeline.resources import Resources

NEIGHBOURS = 48
_TRIED_FIRST = 2 * NEIGHBOURS
MOST_BOOSTED = 30  # from outside what the search finds
# A person's own votes need no validation. On the same question they settle the order; on a related one they nudge it.
_OWN_SAME, _OWN_RELATED, _RELATED = 2.0, 0.6, 0.25
_NOTICEABLE = 0.01


class Neighbourhood(NamedTuple):
    """The votes on a question's nearest logged queries."""

    features: dict[int, MemoryFeatures]  # by passage
    votes: list[WeightedVote]
    similarities: dict[int, Similarity]  # by topic


def similar(
    index: Index,
    resources: Resources,
    question: str,
    *groups: QuerySet[Vote] | QuerySet[Correction],
    among: Set[int] | None = None,
) -> dict[int, Similarity]:
    """The similarity of the nearest questions that have any of each group, by topic."""
    topics, vector = LoggedQuery.objects.filter(collection=index.collection_id), resources.vector_if_up(question)
    if vector is None:  # the very same question still counts
        same = topics.filter(digest=digest_of(question)).values_list("pk", flat=True)
        return {pk: Similarity(1.0, 1.0) for pk in same if among is None or pk in among}
    ids, cosines = nearest.cosines(index.collection_id, index.encoder, vector)
    order = np.argsort(-cosines)
    if among is not None:
        order = order[np.isin(ids[order], list(among))]
    ids, cosines = ids[order], cosines[order]
    chosen: dict[int, float] = {}
    for given in groups if len(ids) else ():
        having = given.filter(collection=index.collection_id).order_by().values_list("topic", flat=True).distinct()
        matching = list(having.filter(topic__in=ids[:_TRIED_FIRST].tolist()))
        if len(matching) < NEIGHBOURS and len(ids) > _TRIED_FIRST:  # a group that is so rare here is small
            matching = list(having)
        places = np.flatnonzero(np.isin(ids, matching))[:NEIGHBOURS]
        chosen |= zip(ids[places].tolist(), cosines[places].tolist(), strict=True)
    if not chosen:
        return {}
    terms, rows = weighted_terms(resources.corpus, question), topics.filter(pk__in=chosen).values_list("pk", "terms")
    by_meaning = {pk: resources.calibration.similarity(cosine) for pk, cosine in chosen.items()}
    return {pk: value for pk, others in rows if (value := similarity(by_meaning[pk], terms, others)).whole}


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
    kinds = ((members, False), (others, False), (agents, True))
    groups = [Q(user__in=users, by_agent=by_agent) for users, by_agent in kinds if users]
    if run:
        groups.append(Q(**owner_fields(run), by_agent=False))
        trusted = {**trusted, run.user_id or 0: 1.0}
    among = None if allowed is None else {topic for _, topic in allowed}
    similarities = similar(index, resources, question, *map(Vote.objects.filter, groups), among=among)
    rows = Vote.objects.filter(Q(*groups, _connector=Q.OR), topic__in=similarities)
    judged = {key: marks for key, marks in judgments.marks_in(rows).items() if allowed is None or key in allowed}
    votes = [vote for (voter, topic), marks in judged.items() for vote in features.weigh_votes(voter, topic, marks)]
    siblings = features.load_siblings(index, rows) if with_siblings else {}
    return Neighbourhood(features.memory_features(votes, similarities, trusted, siblings), votes, similarities)


def feedback_boosts(
    run: Run, index: Index, resources: Resources, question: str, config: ReleaseConfig, nudges: Mapping[int, float]
) -> FeedbackBoosts:
    """What the release's ranker makes of the feedback features. `nudges` has that feature, by passage."""
    memory = Memory.objects.filter(collection=index.collection_id).first()
    ranker = config.ranker(MemoryWeights(**memory.proof).weights if memory else ())
    boosts = defaultdict(float, {pk: ranker.score({NUDGE: gain}) for pk, gain in nudges.items()})
    if not memory:
        return FeedbackBoosts(_noticeable(boosts), shared=bool(nudges))
    weighted = {name for name in MemoryFeatures._fields if ranker.weight(name)}
    trusted = trust.capped(run.collection, set(map(int, memory.trust)), memory.trust) if weighted else {}
    with_siblings = bool(weighted - {"support", "objection"})
    neighbourhood = compute_features(index, resources, question, trusted, run, with_siblings=with_siblings)
    for passage, values in neighbourhood.features.items():
        boosts[passage] += ranker.score(values._asdict())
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
