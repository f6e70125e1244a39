"""The evidence stage's output: ranked passages, the searches behind them, and what they disagree on."""

from dataclasses import dataclass, field, replace
from typing import Literal

from search.core.passage import Passage
from search.core.question import Filters

Strength = Literal["", "strong", "weak"]


@dataclass(frozen=True)
class Evidence:
    passage: Passage
    score: float
    kept: bool = False  # given to the answerer
    signals: dict[str, float] = field(default_factory=dict)  # the raw scores behind `score`, by name
    subqueries: tuple[str, ...] = ()  # ids of those that found it, starting with the one that gave its score
    deleted: bool = False  # its document is gone, and so is its text
    shares: dict[str, float] = field(default_factory=dict)  # the parts of `score`, by name
    grade: int | None = None  # the user's
    pinned: bool = False
    raised: bool = False  # the user moved it to the top, or vouched for it when they last asked this

    @property
    def vouched(self) -> bool:
        """Whether the user wants the answer to come from it."""
        return self.pinned or self.raised or self.grade == 2

    @property
    def untaught(self) -> float:
        """The score without what feedback and the asker's profile added."""
        return self.score - sum(self.shares.get(name, 0) for name in ("feedback", "grades", "profile", "list"))

    def plus(self, name: str, share: float) -> "Evidence":
        return replace(self, score=self.score + share, shares=self.shares | {name: share}) if share else self


@dataclass(frozen=True)
class Hit:
    """A passage that a search found, without its text."""

    passage: int
    score: float
    signals: dict[str, float]
    shares: dict[str, float]


@dataclass(frozen=True)
class Search:
    """What one subquery found, best first. It goes deeper than the run lists, and an edit starts from it."""

    query: str
    filters: Filters
    hits: tuple[Hit, ...]
    below: float | None = None  # for a hop: how far its best passage stands below the first search's


@dataclass(frozen=True)
class FeedbackBoosts:
    """What earlier feedback says about a question."""

    lifts: dict[int, float] = field(default_factory=dict)  # added to scores, by passage
    wanted: tuple[int, ...] = ()  # passages that the asker vouched for on this same question
    unwanted: tuple[int, ...] = ()  # and those that they dismissed
    shared: bool = True  # other people's feedback was drawn on


@dataclass(frozen=True)
class Citation:
    passage: int
    quote: str  # an exact substring of the passage's text


@dataclass(frozen=True)
class Side:
    """One of the values that sources give for the same thing."""

    value: str
    citations: tuple[Citation, ...]


@dataclass(frozen=True)
class Conflict:
    kind: Literal["number", "date", "name"]
    sides: tuple[Side, ...]

    @property
    def passages(self) -> set[int]:
        return {citation.passage for side in self.sides for citation in side.citations}
