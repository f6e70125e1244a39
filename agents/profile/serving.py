"""Personalization: the score boosts and default options that a profile's firm beliefs give."""

from collections.abc import Sequence
from typing import Any

from agents.profile import traits
from agents.profile.observations import OPTIONS
from agents.schemas import Profile
from search.core.passage import Passage
from search.core.question import Style
from search.plugins import Habits

# For each unit of score. That is half of what a preference is worth: it may break ties, never bury a match.
_LOG_ODDS = 6.0
_MOST = 0.4


def habits(profile: Profile) -> Habits:
    usual: dict[str, Any] = {belief.kind: belief.subject for belief in profile.beliefs_about(*OPTIONS) if belief.firm}
    return Habits(usual.pop("depth", "auto"), Style(**usual))


def boosts(profile: Profile, collection_id: int, query: str, passages: Sequence[Passage]) -> dict[int, float]:
    preferences = [belief for belief in profile.beliefs_about(*traits.KINDS) if belief.firm and belief.sign]
    if not preferences:
        return {}
    weights = {belief.key: profile.weights[belief.key].mean / _LOG_ODDS for belief in preferences}
    topics = {belief.subject for belief in preferences if belief.kind == "topic"}
    sums = (
        sum(weights.get(name, 0) * value for name, value in own.items())
        for own in traits.passage_traits(passages, collection_id, topics, query)
    )
    return {passage.id: round(max(-_MOST, min(_MOST, boost)), 4) for passage, boost in zip(passages, sums, strict=True)}
