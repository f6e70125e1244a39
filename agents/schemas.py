"""These are stored as JSON, so a new field needs a default."""

from dataclasses import dataclass, field
from typing import NamedTuple

Numbers = dict[str, float]


@dataclass(frozen=True)
class ObservedPassage:
    """A listed passage, in numbers."""

    passage: int
    document: int
    features: Numbers  # how well it matches, and what the user did with it
    traits: Numbers  # what a preference can be about
    said: float | None = None  # from 0 to 1, if the user judged it
    weight: float = 1.0  # of that: less where it is only implied
    taste: float = 0.0  # the log-odds that the user's preferences added, as they were believed then


@dataclass(frozen=True)
class Observation:
    """What one search shows of its asker."""

    rows: tuple[ObservedPassage, ...] = ()
    asked: dict[str, str] = field(default_factory=dict)  # the question's terms, each with the word that they typed
    added: dict[str, str] = field(default_factory=dict)  # and those that they added to the plan
    options: dict[str, str] = field(default_factory=dict)  # the depth and the style, as far as they chose them
    replanned: bool = False
    upset: float = 0.0  # how far its judgments went against the preferences that were believed then, in nats

    @property
    def judged(self) -> bool:
        return any(row.said is not None for row in self.rows)


class Weight(NamedTuple):
    """In log-odds that the user likes a passage."""

    mean: float
    variance: float


@dataclass(frozen=True)
class Belief:
    """One sentence of a profile."""

    key: str  # a kind and, after a colon, what it is about
    sign: int  # 1 for a liking and -1 for a dislike; 0 for a topic that they merely ask about
    firm: bool  # only a firm one changes a search
    word: str = ""  # as the user typed it, where the key has a term
    evidence: tuple[int, ...] = ()  # the reviews that speak most for it

    @property
    def kind(self) -> str:
        return self.key.partition(":")[0]

    @property
    def subject(self) -> str:
        return self.key.partition(":")[2]


@dataclass(frozen=True)
class Profile:
    weights: dict[str, Weight] = field(default_factory=dict)  # of traits, and added to the collection's of features
    beliefs: tuple[Belief, ...] = ()

    def beliefs_about(self, *kinds: str) -> list[Belief]:
        return [belief for belief in self.beliefs if belief.kind in kinds]

    @property
    def topics(self) -> set[str]:
        return {belief.subject for belief in self.beliefs_about("topic")}


@dataclass(frozen=True)
class Ruling:
    """The user's word on a belief, which no evidence changes."""

    belief: Belief  # as they want it
    denied: bool = False


@dataclass(frozen=True)
class Opinion:
    """What a language model made of a run."""

    grades: dict[int, int] = field(default_factory=dict)  # by passage
    search: str = ""  # one more that the plan should have
    idle: str = ""  # the id of a sentence that does not help
