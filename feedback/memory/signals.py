"""What the votes on similar questions say about each passage, as numbers for a ranker to weigh."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import NamedTuple

from feedback.memory.tally import tally
from search.models import Index

_SHORT_DOCUMENT = 4_000  # characters

Siblings = Mapping[int, Sequence[int]]


class Cast(NamedTuple):
    voter: int  # 0 for a visitor
    topic: int
    passage: int
    value: float


class Signals(NamedTuple):
    """Each is from 0 to 1, or to -1 for an objection. The first two are what `proof` weighs, the rest a ranker."""

    support: float = 0.0
    objection: float = 0.0
    # From here on, a vote on a passage of a short document counts for all its passages.
    wide_support: float = 0.0
    wide_objection: float = 0.0
    close_support: float = 0.0  # with likeness squared, so that only close questions count
    close_objection: float = 0.0
    sole_support: float = 0.0  # shared among all that the voter liked for that question


def siblings(index: Index, documents: Set[int]) -> dict[int, list[int]]:
    """For each passage of a short document, all the document's passages."""
    together, found = defaultdict[int, list[int]](list), {}
    rows = index.passages.filter(document__in=documents, document__characters__lte=_SHORT_DOCUMENT)
    for pk, document in rows.order_by("pk").values_list("pk", "document"):
        together[document].append(pk)
        found[pk] = together[document]
    return found


def signals(
    votes: Iterable[Cast], alike: Mapping[int, float], trust: Mapping[int, float], spread: Siblings
) -> dict[int, Signals]:
    """`alike` is each topic's likeness to the question."""
    sites: dict[tuple[int, ...], list[Cast]] = defaultdict(list)
    liked: Counter[tuple[int, int]] = Counter()
    for vote in votes:
        sites[tuple(spread.get(vote.passage, [vote.passage]))].append(vote)
        liked[vote.voter, vote.topic] += vote.value > 0
    found = {}
    for passages, cast in sites.items():
        wide = tally(((v.voter, v.value * alike[v.topic]) for v in cast), trust)
        close = tally(((v.voter, v.value * alike[v.topic] ** 2) for v in cast), trust)
        sole = tally(
            ((v.voter, v.value * alike[v.topic] / liked[v.voter, v.topic]) for v in cast if v.value > 0), trust
        )
        for pk in passages:
            own = tally(((v.voter, v.value * alike[v.topic]) for v in cast if v.passage == pk), trust)
            found[pk] = Signals(own[0], -own[1], wide[0], -wide[1], close[0], -close[1], sole[0])
    return found
