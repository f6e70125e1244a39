"""What is asked: the question, its filters and style, and the turns before it."""

import datetime
from dataclasses import dataclass
from typing import Literal

from search.core.edits import Format, Length
from search.core.fixes import AppliedFix
from search.core.passage import Passage

Depth = Literal["fast", "auto", "deep"]


@dataclass(frozen=True)
class Filters:
    """Which documents may be searched. Dates are inclusive, and leave out undated documents."""

    sources: tuple[str, ...] = ()
    exclude_sources: tuple[str, ...] = ()
    after: datetime.date | None = None
    before: datetime.date | None = None

    def __bool__(self) -> bool:
        return bool(self.sources or self.exclude_sources or self.after or self.before)

    def allows(self, passage: "Passage") -> bool:
        if passage.source in self.exclude_sources or (self.sources and passage.source not in self.sources):
            return False
        date = passage.date
        return not (self.after or self.before) or bool(date and (self.after or date) <= date <= (self.before or date))


@dataclass(frozen=True)
class Style:
    length: Length = "medium"
    format: Format = "prose"
    language: str = ""  # a name or a code; blank is the question's
    instruction: str = ""

    def __bool__(self) -> bool:
        return self != Style()

    @property
    def needs_model(self) -> bool:
        return bool(self.language or self.instruction or self.format == "table")


@dataclass(frozen=True)
class Flag:
    """A sentence that the user does not want in the answer."""

    text: str
    reason: str


@dataclass(frozen=True)
class Turn:
    """An earlier question of the same session."""

    question: str
    standalone: str
    answer: str
    titles: tuple[str, ...] = ()  # of the documents that the answer cited
    told: bool = False  # by a chat client, so its answer may be from anywhere


@dataclass(frozen=True)
class Question:
    text: str
    depth: Depth = "auto"
    limit: int = 10
    filters: Filters = Filters()
    history: tuple[Turn, ...] = ()  # oldest first
    style: Style = Style()
    flags: tuple[Flag, ...] = ()
    examples: tuple["FewShotExample", ...] = ()  # for the stage that is at work
    dismissed: frozenset[int] = frozenset()  # passages that the answerer may not look up for itself
    verified: tuple[AppliedFix, ...] = ()  # answers that were written for similar questions, for a model to read


@dataclass(frozen=True)
class FewShotExample:
    """How a plan or a sentence was corrected for a similar question."""

    before: str  # the question, or the sentence
    after: tuple[str, ...]  # its searches, or the sentence's new wording; none if it was taken out
