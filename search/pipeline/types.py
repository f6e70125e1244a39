"""The values that pass between stages, and the protocols that a stage's methods implement."""

import datetime
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, Protocol

from search.ingest.layout import Part, with_context
from search.messages import Message

Depth = Literal["fast", "auto", "deep"]
Origin = Literal["source", "model", "user"]


@dataclass(frozen=True)
class Filters:
    """Which documents may be searched. Dates are inclusive, and leave out undated documents."""

    sources: tuple[str, ...] = ()
    exclude_sources: tuple[str, ...] = ()
    after: datetime.date | None = None
    before: datetime.date | None = None

    def __bool__(self) -> bool:
        return bool(self.sources or self.exclude_sources or self.after or self.before)


@dataclass(frozen=True)
class Turn:
    """An earlier question of the same session."""

    question: str
    standalone: str
    answer: str
    titles: tuple[str, ...] = ()  # of the documents that the answer cited


@dataclass(frozen=True)
class Question:
    text: str
    depth: Depth = "auto"
    limit: int = 10
    filters: Filters = Filters()
    history: tuple[Turn, ...] = ()  # oldest first


@dataclass(frozen=True)
class Subquery:
    id: str
    text: str


@dataclass(frozen=True)
class Plan:
    standalone: str  # the question, with whatever it borrows from earlier turns filled in
    subqueries: tuple[Subquery, ...]
    summary: bool = False  # the question asks for an overview of a document, not for a fact

    @classmethod
    def of(cls, standalone: str, texts: Sequence[str], summary: bool = False) -> "Plan":
        subqueries = (Subquery(f"q{number}", text) for number, text in enumerate(dict.fromkeys(texts), 1))
        return cls(standalone, tuple(subqueries), summary)


@dataclass(frozen=True)
class Passage:
    id: int
    document: int
    source: str
    title: str
    heading: str
    text: str
    start: int = 0  # offset of `text` in the document's text
    page: int | None = None
    date: datetime.date | None = None
    url: str = ""
    context: str = ""  # the title and headings that it was indexed with
    parts: tuple[Part, ...] = ()  # its sentences, rows and headings, as offsets into `text`

    @property
    def indexed(self) -> str:
        return with_context(self.context, self.text)

    def page_at(self, offset: int) -> int | None:
        return next((part.page for part in self.parts if offset < part.end), self.page)


@dataclass(frozen=True)
class Evidence:
    passage: Passage
    score: float
    kept: bool = False  # given to the answerer
    signals: dict[str, float] = field(default_factory=dict)  # the raw scores behind `score`, by name
    subqueries: tuple[str, ...] = ()  # ids of those that found it
    deleted: bool = False  # its document is gone, and so is its text


@dataclass(frozen=True)
class Citation:
    passage: int
    quote: str  # an exact substring of the passage's text


@dataclass(frozen=True)
class Sentence:
    """One sentence of an answer. A model's is Markdown without citation marks; any other is plain text."""

    text: str
    origin: Origin
    citations: tuple[Citation, ...] = ()
    gap: str = " "  # the white space between the previous sentence and this one
    id: str = ""  # given by the run, and never changed


@dataclass(frozen=True)
class Draft:
    """The unfinished, unchecked sentence that a model is writing. It replaces the previous draft."""

    text: str


@dataclass(frozen=True)
class Restart:
    """What the answerer has yielded so far was not the answer, and is dropped."""


@dataclass(frozen=True)
class Record:
    """A run's three stages, as far as they have got. Stored as JSON, so a new field needs a default."""

    plan: Plan | None = None
    evidence: tuple[Evidence, ...] | None = None
    borrowed: tuple[int, ...] = ()  # documents whose words may have come into the plan from earlier answers
    sentences: tuple[Sentence, ...] = ()
    draft: str = ""
    abstained: bool = False
    model: str = ""  # the language model that wrote the answer, if one did
    notices: tuple[Message, ...] = ()
    timings_ms: dict[str, float] = field(default_factory=dict)

    @property
    def answer(self) -> str:
        return "".join(sentence.gap + sentence.text for sentence in self.sentences).strip()

    @property
    def documents(self) -> set[int]:
        """Those whose words it holds."""
        return {*self.borrowed, *(item.passage.document for item in self.evidence or ())}

    @property
    def cited(self) -> list[Passage]:
        ids = {citation.passage for sentence in self.sentences for citation in sentence.citations}
        return [item.passage for item in self.evidence or () if item.passage.id in ids]

    def with_notice(self, *notices: Message) -> "Record":
        return replace(self, notices=(*self.notices, *(notice for notice in notices if notice not in self.notices)))


class Planner(Protocol):
    def plan(self, question: Question) -> Plan:
        """Raises `Problem` if it cannot; the run then falls back to the model-free planner, with a notice."""


class Answerer(Protocol):
    def answer(
        self, question: Question, plan: Plan, evidence: Sequence[Evidence]
    ) -> Iterator[Sentence | Draft | Restart | Message]:
        """Stream an answer from the kept evidence, best first. A `Message` is a notice for the reader.

        To yield no sentence is to abstain. After a `Problem`, the run drops what was yielded and falls back to the
        extractive answerer, with the problem as a notice.
        """
