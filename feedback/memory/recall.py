"""What the memory says about a new question."""

from collections import defaultdict

from django.db.models import Q
from pgvector.django import MaxInnerProduct

from feedback.memory.likeness import SAME, likeness, ramp, weighted_terms
from feedback.memory.proof import Proof
from feedback.memory.tally import tally
from feedback.models import Memory, Topic, Vote
from feedback.people import whose
from search.models import Index, Run
from search.pipeline.resources import Resources

NEIGHBOURS = 48
# A person's own votes need no proof. On the same question they settle the order; on a related one they nudge it.
_OWN_SAME, _OWN_RELATED, _RELATED = 2.0, 0.6, 0.25
_NOTICEABLE = 0.005
_MOST_LIFTED = 30  # from outside what the search finds


def similar(index: Index, resources: Resources, question: str) -> dict[int, float]:
    """The likeness of the nearest questions that have had feedback, by topic."""
    topics = Topic.objects.filter(collection=index.collection_id, encoder=index.encoder)
    nearest = topics.annotate(distance=MaxInnerProduct("vector", resources.vector(question))).order_by("distance")
    terms = weighted_terms(resources.corpus, question)
    rows = nearest.values_list("pk", "distance", "terms")[:NEIGHBOURS]
    return {pk: like for pk, distance, others in rows if (like := likeness(-distance, terms, others))}


def lifts(run: Run, index: Index, resources: Resources, question: str) -> dict[int, float]:
    if not (memory := Memory.objects.filter(collection=index.collection_id).first()):
        return {}
    proof, alike = Proof(**memory.proof), similar(index, resources, question)
    heard = Q(**whose(run)) | Q(user__isnull=False) if proof.holds else Q(**whose(run))
    rows = Vote.objects.filter(heard, topic__in=alike).exclude(value=0).order_by("pk")
    latest = {row[:3]: row[3] for row in rows.values_list("user", "topic", "passage", "value")}
    votes: dict[int, list[tuple[int, float]]] = defaultdict(list)
    own: dict[int, list[tuple[float, float]]] = defaultdict(list)
    for (user, topic, passage), value in latest.items():
        votes[passage].append((user or 0, value * alike[topic]))
        if user == run.user_id:
            own[passage].append((alike[topic], value))
    trust = {int(user): trusted for user, trusted in memory.trust.items()} | {run.user_id or 0: 1.0}
    found = {}
    for passage, each in votes.items():
        lift = proof.lift(*tally(each, trust))
        if passage in own:
            like, value = max(own[passage], key=lambda vote: vote[0])
            lift += value * (0 if proof.holds else _OWN_RELATED) * ramp(like, _RELATED)
            lift += ramp(like, SAME) * (_OWN_SAME * value - lift)
        found[passage] = round(lift, 4)
    raised = sorted((pk for pk in found if found[pk] > _NOTICEABLE), key=lambda pk: -found[pk])[:_MOST_LIFTED]
    return {pk: found[pk] for pk in (*raised, *(pk for pk in found if found[pk] < -_NOTICEABLE))}
