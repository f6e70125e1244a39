"""What the memory says about a new question."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from django.db.models import Q, QuerySet

from feedback.memory import features, judgments, nearest, trust
from feedback.memory.features import MemoryFeatures, WeightedVote
from feedback.memory.similarity import SAME, Similarity, digest_of, ramp, similarity, weighted_terms
from feedback.memory.validation import MemoryWeights
from feedback.models import Correction, LoggedQuery, Memory, Vote
from feedback.owners import whose
from search.core.evidence import FeedbackBoosts
from search.models import Index, Run
from search.pipeline.resources import Resources

NEIGHBOURS = 48
_TRIED_FIRST = 2 * NEIGHBOURS
MOST_LIFTED = 30  # from outside what the search finds
# A person's own votes need no proof. On the same question they settle the order; on a related one they nudge it.
_OWN_SAME, _OWN_RELATED, _RELATED = 2.0, 0.6, 0.25
_NOTICEABLE = 0.01


def similar(
    index: Index, resources: Resources, question: str, *groups: QuerySet[Vote] | QuerySet[Correction]
) -> dict[int, Similarity]:
    """The likeness of the nearest questions that have any of each group, by topic."""
    topics, vector = LoggedQuery.objects.filter(collection=index.collection_id), resources.vector_if_up(question)
    if vector is None:  # the very same question still counts
        return dict.fromkeys(
            topics.filter(digest=digest_of(question)).values_list("pk", flat=True), Similarity(1.0, 1.0)
        )
    ids, cosines = nearest.cosines(index.collection_id, index.encoder, vector)
    order = np.argsort(-cosines)
    ids, cosines = ids[order], cosines[order]
    chosen: dict[int, float] = {}
    for given in groups if len(ids) else ():
        having = given.filter(collection=index.collection_id).order_by().values_list("topic", flat=True).distinct()
        found = list(having.filter(topic__in=ids[:_TRIED_FIRST].tolist()))
        if len(found) < NEIGHBOURS and len(ids) > _TRIED_FIRST:  # a group that is so rare here is small
            found = list(having)
        places = np.flatnonzero(np.isin(ids, found))[:NEIGHBOURS]
        chosen |= zip(ids[places].tolist(), cosines[places].tolist(), strict=True)
    if not chosen:
        return {}
    terms, rows = weighted_terms(resources.corpus, question), topics.filter(pk__in=chosen).values_list("pk", "terms")
    return {pk: like for pk, others in rows if (like := similarity(chosen[pk], terms, others)).whole}


def feedback_boosts(
    run: Run,
    index: Index,
    resources: Resources,
    question: str,
    weights: MemoryFeatures | None,
    more: Mapping[int, float],
) -> FeedbackBoosts:
    """`weights` are a trained ranker's, if it has any, and `more` is what the release adds by itself."""
    memory = Memory.objects.filter(collection=index.collection_id).first()
    if not memory:
        return FeedbackBoosts(_noticeable(more), shared=bool(more))
    weights, me = weights or MemoryWeights(**memory.proof).weights, run.user_id or 0
    trusted = trust.capped(run.collection, set(map(int, memory.trust)), memory.trust) if any(weights) else {}
    # Each group brings its own nearest questions, so that no flood from a less trusted one crowds them out.
    members = [voter for voter in trusted if voter > 0 and trusted[voter] >= trust.MEMBER]
    others = [voter for voter in trusted if voter > 0 and 0 < trusted[voter] < trust.MEMBER]
    agents = [-voter for voter in trusted if voter < 0 < trusted[voter]]
    kinds = ((members, False), (others, False), (agents, True))
    groups = [Q(**whose(run), by_agent=False), *(Q(user__in=users, by_agent=kind) for users, kind in kinds if users)]
    alike = similar(index, resources, question, *(Vote.objects.filter(group) for group in groups))
    rows = Vote.objects.filter(Q(*groups, _connector=Q.OR), topic__in=alike)
    votes = [vote for ballot, marks in judgments.marks_in(rows).items() for vote in features.cast(*ballot, marks)]
    spread = features.siblings(index, rows) if any(weights[2:]) else {}
    lifts = defaultdict[int, float](float, more)
    for passage, each in features.memory_features(votes, alike, trusted | {me: 1.0}, spread).items():
        lifts[passage] += sum(a * b for a, b in zip(weights, each, strict=True))
    own = [vote for vote in votes if vote.voter == me]
    found = _with_own(lifts, own, {topic: each.whole for topic, each in alike.items()}, shared=any(weights))
    return replace(found, shared=any(weights) or bool(more))


def _with_own(
    lifts: dict[int, float], votes: Sequence[WeightedVote], alike: Mapping[int, float], shared: bool
) -> FeedbackBoosts:
    closest = {vote.passage: vote for vote in sorted(votes, key=lambda vote: alike[vote.topic])}
    for passage, vote in closest.items():
        lift = lifts[passage] + vote.value * (0 if shared else _OWN_RELATED) * ramp(alike[vote.topic], _RELATED)
        lifts[passage] = lift + ramp(alike[vote.topic], SAME) * (_OWN_SAME * vote.value - lift)
    same = {passage: vote.value for passage, vote in closest.items() if alike[vote.topic] >= SAME}
    wanted, unwanted = (tuple(passage for passage in same if same[passage] == value) for value in (1, -1))
    return FeedbackBoosts(_noticeable(lifts), wanted, unwanted)


def _noticeable(lifts: Mapping[int, float]) -> dict[int, float]:
    raised = sorted((pk for pk in lifts if lifts[pk] > _NOTICEABLE), key=lambda pk: -lifts[pk])[:MOST_LIFTED]
    return {pk: round(lifts[pk], 4) for pk in (*raised, *(pk for pk in lifts if lifts[pk] < -_NOTICEABLE))}
