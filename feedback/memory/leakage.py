"""Leakage guard: which feedback may be used to predict which, in a test.

A liked passage is boosted into later lists and a disliked one sunk out of them. So to have been judged later at all
betrays the earlier vote, and a test that allowed it would find a gain even in random labels.
"""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Provenance:
    first: int = 0  # the id of its first event. With none it is a question of today, which anything may predict
    last: int = 0
    people: frozenset[int] = frozenset()
    guided: bool = True  # other people's feedback had a part in what was shown

    @classmethod
    def union(cls, parts: Iterable["Provenance"]) -> "Provenance":
        some = list(parts)
        people = frozenset(person for part in some for person in part.people)
        return cls(
            min(part.first for part in some), max(part.last for part in some), people, any(part.guided for part in some)
        )

    def may_predict(self, other: "Provenance") -> bool:
        earlier = not other.first or self.last < other.first
        return earlier or (not self.guided and self.people.isdisjoint(other.people))


@dataclass(frozen=True)
class LeakageFilter:
    """Which feedback may go into a query's features. The default is for serving, and allows all of it."""

    key: str | None = None  # the query's: nothing that was said about it may help to rank it
    provenance: Provenance = Provenance()  # of its own feedback

    def allows(self, key: str, provenance: Provenance) -> bool:
        return key != self.key and provenance.may_predict(self.provenance)
