"""Profile fitting: refit a user's profile, and a collection's baseline, from the stored observations."""

from collections.abc import Mapping

from django.db import transaction
from django.utils import timezone

from agents.models import OBSERVATION, PROFILE, Agent, Baseline, Review
from agents.profile import beliefs, features, local_judge
from agents.profile.local_judge import WeightedObservation
from agents.schemas import Numbers, Observation, Profile
from feedback.memory import trust
from search.models import Collection

HALF_LIFE_DAYS = 60
HALF_LIFE_SEARCHES = 15  # with judgments; one with weak signals only counts a quarter
HALF_LIFE_NATS = 3  # of upsets, so that a change of preference is followed sooner
_WITH_FEEDBACK, _LATEST, _SHARED = 80, 30, 300


def baselines(collections: set[int]) -> dict[int, Numbers]:
    learned = dict(Baseline.objects.filter(collection__in=collections).values_list("collection", "weights"))
    return {pk: features.DEFAULT_WEIGHTS | learned.get(pk, {}) for pk in collections}


@transaction.atomic
def relearn(user_id: int) -> Agent:
    agent = Agent.objects.select_for_update().get_or_create(user_id=user_id)[0]
    reviews = Review.objects.filter(user=user_id, sheet_data__isnull=False)
    evidence = list(
        reviews.filter(strength__gt=0).only("created", "collection", "strength", "sheet_data")[:_WITH_FEEDBACK]
    )
    latest = list(reviews.only("created", "collection", "strength", "sheet_data")[:_LATEST])
    shared = baselines({review.collection_id for review in (*evidence, *latest)})
    observations = {review.pk: review for review in (*latest, *evidence)}
    read = {
        pk: (OBSERVATION.validate_python(review.sheet_data), shared[review.collection_id])
        for pk, review in observations.items()
    }
    weighed, rulings = _apply_decay(evidence, read), agent.rulings
    weights = local_judge.fit_user_weights(weighed, rulings)
    profile = Profile(weights, beliefs.derive_beliefs(weighed, _apply_decay(latest, read), weights, rulings))
    agent.profile_data, agent.collections, agent.stale = PROFILE.dump_python(profile, mode="json"), list(shared), False
    agent.save(update_fields=["profile_data", "collections", "stale"])
    return agent


def relearn_baseline(collection: Collection) -> None:
    Baseline.objects.update_or_create(collection=collection, defaults={"stale": False})
    judged = Review.objects.filter(collection=collection, strength=1, sheet_data__isnull=False)
    trusted = trusted_members(collection)
    rows = judged.filter(user__in=trusted).values_list("sheet_data", "user")[:_SHARED]
    weights = local_judge.fit_baseline([(OBSERVATION.validate_python(data), trusted[user]) for data, user in rows])
    Baseline.objects.filter(collection=collection).update(weights=weights)


def trusted_members(collection: Collection) -> dict[int, float]:
    """Those whose judgments may teach other people's agents, with their trust."""
    users = set(collection.roles())
    return {user: level for user, level in trust.current(collection, users).items() if level >= trust.MEMBER}


def _apply_decay(reviews: list[Review], read: Mapping[int, tuple[Observation, Numbers]]) -> list[WeightedObservation]:
    """Evidence fades with time, as newer evidence comes, and faster if that contradicts it."""
    now, since, weighted = timezone.now(), 0.0, []
    for review in reviews:
        halvings = (now - review.created).days / HALF_LIFE_DAYS + since
        observation, baseline = read[review.pk]
        weighted.append(WeightedObservation(review.pk, observation, 0.5**halvings, baseline))
        since += review.strength / HALF_LIFE_SEARCHES + observation.upset / HALF_LIFE_NATS
    return weighted
