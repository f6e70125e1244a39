"""What a profile's firm beliefs do to their user's searches."""

from collections.abc import Sequence
from typing import Any

from agents.profile import traits
from agents.profile.observations import OPTIONS
from agents.schemas import Profile
from search.core.passage import Passage
from search.core.question import Style
from search.plugins import Habits

_LOG_ODDS = 6.0  # for each unit of score. That is half of what a taste is worth: it may break ties, never bury a match
_MOST = 0.4


def habits(profile: Profile) -> Habits:
    usual: dict[str, Any] = {belief.kind: belief.subject for belief in profile.of(*OPTIONS) if belief.firm}
    return Habits(usual.pop("depth", "auto"), Style(**usual))


def boosts(profile: Profile, collection_id: int, query: str, passages: Sequence[Passage]) -> dict[int, float]:
    tastes = [belief for belief in profile.of(*traits.KINDS) if belief.firm and belief.sign]
    if not tastes:
        return {}
    weights = {belief.key: profile.weights[belief.key].mean / _LOG_ODDS for belief in tastes}
    topics = {belief.subject for belief in tastes if belief.kind == "topic"}
    sums = (
        sum(weights.get(name, 0) * value for name, value in own.items())
        for own in traits.of(passages, collection_id, topics, query)
    )
    return {passage.id: round(max(-_MOST, min(_MOST, boost)), 4) for passage, boost in zip(passages, sums, strict=True)}
