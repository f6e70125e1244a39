"""Read the votes of groups of voters. Every search does, so each read is one statement, written out."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from django.db import connection

from feedback.memory.judgments import VoteRow
from feedback.memory.neighbours import NEIGHBOURS
from search.index.tables import id_array

_OF_USERS = "(user_id = ANY(%(users{n})s::integer[]) AND by_agent = %(by_agent{n})s)"
_OF_VISITOR = "(user_id IS NULL AND visitor = %(visitor{n})s AND NOT by_agent)"
# A group that is rare among the nearest topics is small, and is read whole.
_TOPICS = """
SELECT CASE WHEN cardinality(near) >= %(enough)s THEN near
    ELSE ARRAY(SELECT DISTINCT topic_id FROM feedback_vote WHERE collection_id = %(collection)s AND {voters}) END
FROM (
    SELECT ARRAY(SELECT DISTINCT topic_id FROM feedback_vote WHERE topic_id = ANY(%(topics)s::bigint[]) AND {voters})
    OFFSET 0
) AS tried (near)
"""
_VOTES = """
SELECT user_id, by_agent, topic_id, passage, value, score, document_id FROM feedback_vote
WHERE topic_id = ANY(%(topics)s::bigint[]) AND ({voters}) ORDER BY id
"""


class Voters(NamedTuple):
    """Some users, or their agents. Without users it is one visitor."""

    users: Sequence[int]
    by_agent: bool = False
    visitor: str = ""


def topics_voted_on(collection_id: int | None, groups: Sequence[Voters], nearest: list[int]) -> list[list[int]]:
    """For each group, as `neighbours.similar` wants them."""
    if not groups:
        return []
    conditions, values = _conditions(groups)
    statement = " UNION ALL ".join(_TOPICS.format(voters=voters) for voters in conditions)
    with connection.cursor() as cursor:
        cursor.execute(
            statement, values | {"collection": collection_id, "topics": id_array(nearest), "enough": NEIGHBOURS}
        )
        return [topics for (topics,) in cursor.fetchall()]


def votes_on(topics: Collection[int], groups: Sequence[Voters]) -> list[VoteRow]:
    """Oldest first."""
    if not (topics and groups):
        return []
    conditions, values = _conditions(groups)
    with connection.cursor() as cursor:
        cursor.execute(_VOTES.format(voters=" OR ".join(conditions)), values | {"topics": id_array(topics)})
        return list(map(VoteRow._make, cursor.fetchall()))


def _conditions(groups: Sequence[Voters]) -> tuple[list[str], dict[str, Any]]:
    conditions = [(_OF_USERS if group.users else _OF_VISITOR).format(n=n) for n, group in enumerate(groups)]
    return conditions, {
        f"{name}{n}": value for n, group in enumerate(groups) for name, value in group._asdict().items()
    }
