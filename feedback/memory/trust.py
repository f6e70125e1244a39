"""Trust: how far each person's votes count for others. It starts at their role's, and `agreement` may lower it.

A voter is a user's id or, for that user's agent, its negative.
"""

from collections.abc import Mapping, Set

from django.contrib.auth.models import User

from feedback.models import AgentWeight, Memory
from search import table_cache
from search.models import Collection, Role
from search.models.collections import ROLE_TABLES

BY_ROLE = {Role.OWNER: 1.0, Role.CONTRIBUTOR: 0.8, Role.READER: 0.6}
MEMBER = 0.5  # a member who has lost no more trust than this is still heard as one
UNMEASURED = 0.3  # an agent whose accuracy is unknown, or a template, against 1 for a person


def by_role(collection: Collection, users: Set[int]) -> dict[int, float]:
    roles = collection.roles()
    active = User.objects.filter(pk__in=users, is_active=True).values_list("pk", flat=True)
    return {user: BY_ROLE[roles[user]] if user in roles else 0.0 for user in active}


@table_cache.cached(*ROLE_TABLES, AgentWeight)
def ceilings(collection: Collection, voters: frozenset[int]) -> dict[int, float]:
    """The most that each can be trusted, with the person behind each agent."""
    people = by_role(collection, set(map(abs, voters)))
    if min(voters, default=0) >= 0:
        return people
    weights = dict(AgentWeight.objects.filter(collection=collection).values_list("user", "weight"))
    return people | {-user: most * weights.get(user, UNMEASURED) for user, most in people.items() if -user in voters}


def most_judged_queries(trust: float) -> int:
    """How many of a person's latest judged questions count: the owner's 2,000, and a reader's 259."""
    return int(2_000 * trust**4)


@table_cache.cached(Memory)
def memory_of(collection_id: int | None) -> Memory | None:
    """Without its counters, whose changes the cache does not see."""
    return Memory.objects.filter(collection=collection_id).only("trust", "proof").first()


def current(collection: Collection, voters: Set[int]) -> dict[int, float]:
    """What they have earned, within what their role allows just now."""
    memory = memory_of(collection.pk)
    return capped(collection, voters, memory.trust if memory else {})


def of_members(collection: Collection) -> dict[int, float]:
    """Of those who are still heard as members."""
    return {user: value for user, value in current(collection, set(collection.roles())).items() if value >= MEMBER}


def capped(collection: Collection, voters: Set[int], known: Mapping[str, float]) -> dict[int, float]:
    most = ceilings(collection, frozenset(voters))
    return with_agents({user: min(most[user], known.get(str(user), 1)) for user in most if user > 0}, most)


def with_agents(people: Mapping[int, float], most: Mapping[int, float]) -> dict[int, float]:
    """An agent loses whatever share of their trust its person has lost."""
    return {voter: most[voter] and most[voter] * people[abs(voter)] / most[abs(voter)] for voter in most}
