"""How far each person's votes count for others: by their role at first, and then by how often others agree with them.

Agreement with the ranking is no part of it, since people correct the ranking just where they disagree with it.
A voter is a user's id or, for that user's agent, its negative.
"""

from collections import defaultdict
from collections.abc import Mapping, Set
from typing import TYPE_CHECKING

from django.contrib.auth.models import User

from feedback.models import AgentWeight, Memory
from feedback.stats import Beta
from search.models import Collection, Role

if TYPE_CHECKING:
    from feedback.memory.judgments import JudgmentSet

BY_ROLE = {Role.OWNER: 1.0, Role.CONTRIBUTOR: 0.8, Role.READER: 0.6}
STRANGER = 0.25  # signed in, and searching a public collection
MEMBER = 0.5  # above a stranger's trust, and within a reader's
UNMEASURED = 0.3  # an agent whose accuracy is unknown, or a template, against 1 for a person
_COMPARABLE = 0.5  # the likeness of two questions on which people should agree
_CHANCE, _USUAL = 0.5, 0.8  # shares of agreement, for no trust and for all that the role allows
_PRIOR_VOTES = 5
_ROUNDS = 3


def by_role(collection: Collection, users: Set[int]) -> dict[int, float]:
    roles = collection.roles()
    active = User.objects.filter(pk__in=users, is_active=True).values_list("pk", flat=True)
    return {user: BY_ROLE[roles[user]] if user in roles else STRANGER * collection.public for user in active}


def ceilings(collection: Collection, voters: Set[int]) -> dict[int, float]:
    """The most that each can be trusted, with the person behind each agent."""
    people = by_role(collection, set(map(abs, voters)))
    if min(voters, default=0) >= 0:
        return people
    weights = dict(AgentWeight.objects.filter(collection=collection).values_list("user", "weight"))
    return people | {-user: most * weights.get(user, UNMEASURED) for user, most in people.items() if -user in voters}


def most_ballots(trust: float) -> int:
    """How many of a person's latest judged questions count: the owner's 2,000, a reader's 259, a stranger's 7."""
    return int(2_000 * trust**4)


def current(collection: Collection, voters: Set[int]) -> dict[int, float]:
    """What they have earned, within what their role allows just now."""
    known = Memory.objects.filter(collection=collection).values_list("trust", flat=True).first() or {}
    return capped(collection, voters, known)


def capped(collection: Collection, voters: Set[int], known: Mapping[str, float]) -> dict[int, float]:
    most = ceilings(collection, voters)
    return _with_agents({user: min(most[user], known.get(str(user), 1)) for user in most if user > 0}, most)


def _with_agents(people: Mapping[int, float], most: Mapping[int, float]) -> dict[int, float]:
    """An agent loses whatever share of their trust its person has lost."""
    return {voter: most[voter] and most[voter] * people[abs(voter)] / most[abs(voter)] for voter in most}


def earned(box: "JudgmentSet", most: Mapping[int, float]) -> dict[int, float]:
    """Each round weighs a disagreement by the last round's trust, so one hostile voter cannot drag the others down."""
    ceilings = {voter: each for voter, each in most.items() if voter > 0}
    met: dict[tuple[int, int], list[bool]] = defaultdict(list)
    for ballot in (each for each in box.ballots if len(ceilings) > 1 and each.voter > 0):
        for passage, mark in ballot.marks.items():
            views = {
                voter: value
                for voter, like, value in sorted(box.others(ballot, passage), key=lambda vote: vote[1])
                if mark.value and voter != ballot.voter and like >= _COMPARABLE
            }
            for voter, value in views.items():
                met[ballot.voter, voter].append((value > 0) == (mark.value > 0))
    trust = dict(ceilings)
    for _ in range(_ROUNDS):
        agreement = dict.fromkeys(ceilings, Beta.prior(_USUAL, _PRIOR_VOTES))
        for (voter, other), outcomes in met.items():
            # The owner never loses trust, and a member never loses it to a stranger. No one judge weighs without limit.
            if (
                voter in ceilings
                and ceilings.get(other, 0) >= min(ceilings[voter], BY_ROLE[Role.READER])
                and ceilings[voter] < 1
            ):
                weight = trust.get(other, 0) / max(1, len(outcomes) / (4 * _PRIOR_VOTES))
                agreement[voter] = agreement[voter].update(weight * sum(outcomes), weight * len(outcomes))
        standing = {voter: (agreement[voter].mean - _CHANCE) / (_USUAL - _CHANCE) for voter in ceilings}
        trust = {voter: round(ceilings[voter] * min(1, max(0, standing[voter])), 3) for voter in ceilings}
    return _with_agents(trust, most)
