"""The evidence stage's output: ranked passages, the searches behind them, and what they disagree on."""

from dataclasses import dataclass, field, replace
from typing import Annotated, Literal

from pydantic import ConfigDict, Field, with_config

from search.core.fixes import AppliedFix
from search.core.passage import Passage
from search.core.question import Filters

Strength = Literal["", "strong", "weak"]
# Runs are stored with the API's names for these.
Features = Annotated[dict[str, float], Field(alias="signals")]
Contributions = Annotated[dict[str, float], Field(alias="shares")]
NOTICEABLE_LIFT = 0.2
_LEARNED = ("feedback", "fix", "grades", "profile", "list")
_stored_by_alias = with_config(ConfigDict(serialize_by_alias=True))


@dataclass(frozen=True)
class Candidate:
    """A retrieved passage with its named features, before the ranker has weighed them."""

    passage: Passage
    features: dict[str, float]  # on the scale of scores, where a passage with each of the query's words has about 1
    raw: dict[str, float] = field(default_factory=dict)  # of those that were rescaled: the BM25, the cosine, the logit

    @property
    def score(self) -> float:
        """With the default weights."""
        return sum(self.features.values())


@_stored_by_alias
@dataclass(frozen=True)
class Evidence:
    passage: Passage
    score: float
    kept: bool = False  # given to the answerer
    features: Features = field(default_factory=dict)  # the raw values behind `score`, by name
    subqueries: tuple[str, ...] = ()  # ids of those that found it, starting with the one that gave its score
    deleted: bool = False  # its document is gone, and so is its text
    contributions: Contributions = field(default_factory=dict)  # the parts of `score`, by name
    grade: int | None = None  # the user's
    pinned: bool = False
    raised: bool = False  # the user moved it to the top, or vouched for it when they last asked this

    @property
    def vouched(self) -> bool:
        """Whether the user wants the answer to come from it."""
        return self.pinned or self.raised or self.grade == 2

    @property
    def carried(self) -> bool:
        """Whether fixes of similar questions have lifted it noticeably."""
        return self.contributions.get("fix", 0) >= NOTICEABLE_LIFT

    @property
    def base_score(self) -> float:
        """The score without what feedback and the asker's profile added."""
        return self.score - sum(self.contributions.get(name, 0) for name in _LEARNED)

    def plus(self, name: str, boost: float) -> "Evidence":
        if not boost:
            return self
        return replace(self, score=self.score + boost, contributions=self.contributions | {name: boost})


@_stored_by_alias
@dataclass(frozen=True)
class Hit:
    """A passage that a search found, without its text."""

    passage: int
    score: float
    features: Features
    contributions: Contributions


@dataclass(frozen=True)
class Search:
    """What one subquery found, best first. It goes deeper than the run lists, and an edit starts from it."""

    query: str
    filters: Filters
    hits: tuple[Hit, ...]
    below: float | None = None  # for a hop: how far its best passage stands below the first search's


@_stored_by_alias
@dataclass(frozen=True)
class FeedbackBoosts:
    """What earlier feedback says about a question."""

    boosts: Annotated[dict[int, float], Field(alias="lifts")] = field(default_factory=dict)  # to scores, by passage
    wanted: tuple[int, ...] = ()  # passages that the asker vouched for on this same question
    unwanted: tuple[int, ...] = ()  # and those that they dismissed
    shared: bool = True  # other people's feedback was drawn on
    fixes: tuple[AppliedFix, ...] = ()
    carried: dict[int, float] = field(default_factory=dict)  # what fixes of similar questions add to scores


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
