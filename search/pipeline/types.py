"""The values that pass between stages, and the protocols that a stage's methods implement."""

import datetime
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, Protocol

from search.edits.vocabulary import Correction, Format, Length, Stage
from search.generator.briefs import Reader, Token
from search.ingest.layout import Part, with_context
from search.messages import Message

Depth = Literal["fast", "auto", "deep"]
Origin = Literal["source", "model", "user"]
# Why the evidence stage added a step: one side of a comparison, a hop through a name, a node of a language model's
# chain, a rewording after weak evidence, or a look-up for a sentence that the model was unsure of.
StepKind = Literal["", "side", "bridge", "node", "rewrite", "lookup"]
Check = Literal["read", "verified", "corrected", "completed", "unconfirmed"]
Strength = Literal["", "strong", "weak"]
Knowledge = Literal["", "known", "some_phrasings", "needed_documents"]

_MARK = re.compile(r"#([0-9]+)")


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
    lessons: tuple["Lesson", ...] = ()  # for the stage that is at work
    dismissed: frozenset[int] = frozenset()  # passages that the answerer may not look up for itself


@dataclass(frozen=True)
class Finding:
    """The answer that a step got. Only one that is `unconfirmed`, a language model's guess, has no passage."""

    text: str
    query: str  # that it answers
    check: Check = "read"
    passage: int = 0
    document: int = 0
    quote: str = ""
    guess: str = ""  # what the model had said, if it was corrected


@dataclass(frozen=True)
class Subquery:
    id: str
    text: str
    answer: str = ""  # the user's own
    kind: StepKind = ""
    found: Finding | None = None

    @property
    def result(self) -> str:
        return self.answer or (self.found.text if self.found else "")

    @property
    def number(self) -> int:
        return int(self.id[1:])


@dataclass(frozen=True)
class Plan:
    standalone: str  # the question, with whatever it borrows from earlier turns filled in
    subqueries: tuple[Subquery, ...]
    summary: bool = False  # the question asks for an overview of a document, not for a fact
    edited: bool = False

    @classmethod
    def of(cls, standalone: str, texts: Sequence[str], summary: bool = False) -> "Plan":
        subqueries = (Subquery(f"q{number}", text) for number, text in enumerate(dict.fromkeys(texts), 1))
        return cls(standalone, tuple(subqueries), summary)

    def query(self, subquery: Subquery) -> str:
        """What is searched for. `#1` stands for the answer to q1; a subquery's own answer helps to find its source."""
        return f"{self.filled(subquery)} {subquery.answer}".strip()

    def filled(self, subquery: Subquery, blank: str | None = None) -> str:
        """Its text with the answers that it refers to. `blank` stands in for those that are not known."""
        results = {str(each.number): each.result or blank for each in self.needs(subquery)}
        return _MARK.sub(lambda mark: mark[0] if (said := results.get(mark[1])) is None else said, subquery.text)

    def needs(self, subquery: Subquery) -> list[Subquery]:
        """The steps whose answers it refers to."""
        return [each for each in self.subqueries if str(each.number) in self.marks(subquery) and each.id != subquery.id]

    def marks(self, subquery: Subquery) -> set[str]:
        """A “#1” that the question itself has is just text, unless someone has given that step's answer."""
        answered = {str(each.number) for each in self.subqueries if each.answer and subquery.text != self.standalone}
        return set(_MARK.findall(subquery.text)) - (set(_MARK.findall(self.standalone)) - answered)

    @property
    def is_chain(self) -> bool:
        return any(step.kind == "side" or self.needs(step) for step in self.subqueries)

    @property
    def bare(self) -> "Plan":
        """Without what the documents answered, so that it holds none of their words and is never out of date."""
        return replace(self, subqueries=tuple(replace(step, found=None) for step in self.subqueries))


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
class Recalled:
    """What earlier feedback says about a question."""

    lifts: dict[int, float] = field(default_factory=dict)  # added to scores, by passage
    wanted: tuple[int, ...] = ()  # passages that the asker vouched for on this same question
    unwanted: tuple[int, ...] = ()  # and those that they dismissed
    shared: bool = True  # other people's feedback was drawn on


@dataclass(frozen=True)
class Lesson:
    """How a plan or a sentence was corrected for a similar question."""

    before: str  # the question, or the sentence
    after: tuple[str, ...]  # its searches, or the sentence's new wording; none if it was taken out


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
    gap: str = " "  # what stands between the previous sentence and this one: white space, or a list's dash
    id: str = ""  # given by the run, and never changed
    edit: str = ""  # the id of the edit that wrote it, if it is a user's
    unsupported: bool = False  # it states something that no passage was found to bear out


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


@dataclass(frozen=True)
class Probed:
    """What a language model knew without the documents."""

    knowledge: Knowledge
    from_memory: bool = False  # and the answer that follows is that, since the documents have none


@dataclass(frozen=True)
class LookedUp:
    """A search that the answerer made as it wrote, and the passages that it took from it."""

    search: Search
    evidence: tuple[Evidence, ...]


@dataclass(frozen=True)
class Draft:
    """The unfinished, unchecked sentence that a model is writing. It replaces the previous draft."""

    text: str


@dataclass(frozen=True)
class Restart:
    """What the answerer has yielded so far was not the answer, and is dropped."""


@dataclass(frozen=True)
class Prompted:
    """What a language model was sent for the answer."""

    system: str
    user: str


@dataclass(frozen=True)
class Trace:
    """How the local generator came to its words."""

    model: str
    reader: Reader
    text: str
    weights: dict[int, float]  # each passage's share in them
    tokens: tuple[Token, ...] = ()
    used: bool = True  # they are the answer
    adapted: bool = False  # it wrote with a release's adapter


@dataclass(frozen=True)
class Applied:
    """An edit that stands in a run, with the thing that it named as that thing was then."""

    id: str
    edit: Correction
    run: str  # the version that it made
    position: int | None = None  # where the thing was shown
    subquery: Subquery | None = None
    passage: Passage | None = None
    sentence: Sentence | None = None  # as it was first written
    sources: tuple[Passage, ...] = ()  # what that sentence drew on
    actor: str = "person"  # or whatever made it for them

    @property
    def passages(self) -> tuple[Passage, ...]:
        return (self.passage,) if self.passage else self.sources


@dataclass(frozen=True)
class Unedited:
    """What a run's first version started from. Every later version is this with its own edits replayed."""

    plan: Plan
    filters: Filters
    style: Style
    filters_carry: bool


@dataclass(frozen=True, kw_only=True)
class Fallback(Message):
    """One notice of a model's failure and of what was done instead."""

    cause: Message

    def __str__(self) -> str:
        return f"{self.cause} {super().__str__()}"

    def translated(self) -> str:
        cause = self.cause.translated()
        return cause + ("" if cause.endswith("。") else " ") + super().translated()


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
    notices: tuple[Fallback | Message, ...] = ()
    timings_ms: dict[str, float] = field(default_factory=dict)
    searches: tuple[Search, ...] = ()
    recalled: Recalled = field(default_factory=Recalled)
    prompt: Prompted | None = None
    edits: tuple[Applied, ...] = ()  # those that stand, oldest first
    unedited: Unedited | None = None
    written: tuple[Sentence, ...] | None = None  # the answerer's sentences, where edits have changed them since
    reused: tuple[Stage, ...] = ()  # stages taken whole from an earlier version
    strength: Strength = ""  # of the evidence as it was first found; blank if it was not graded
    conflicts: tuple[Conflict, ...] = ()
    knowledge: Knowledge = ""
    from_memory: bool = False  # the answer is a language model's own, and no document's
    trace: Trace | None = None

    @property
    def answer(self) -> str:
        return "".join(sentence.gap + sentence.text for sentence in self.sentences).strip()

    @property
    def documents(self) -> set[int]:
        """Those whose words it holds."""
        listed = (item.passage for item in self.evidence or () if not item.deleted)
        edited = (passage for applied in self.edits for passage in applied.passages)
        read = (step.found.document for step in (self.plan.subqueries if self.plan else ()) if step.found)
        return {*self.borrowed, *filter(None, read), *(passage.document for passage in (*listed, *edited))}

    @property
    def kept(self) -> list[Evidence]:
        return [item for item in self.evidence or () if item.kept and not item.deleted]

    @property
    def corrections(self) -> list[Applied]:
        return [applied for applied in self.edits if applied.edit.op != "rate"]

    @property
    def by_agent(self) -> bool:
        return any(applied.actor == "agent" for applied in self.edits)

    def edits_of(self, stage: Stage) -> list[Applied]:
        return [applied for applied in self.edits if applied.edit.stage == stage]

    @property
    def cited(self) -> list[Passage]:
        ids = {citation.passage for sentence in self.sentences for citation in sentence.citations}
        return [item.passage for item in self.evidence or () if item.passage.id in ids]

    def with_notice(self, *notices: Message) -> "Record":
        """Of several fallbacks only the last is told: a model that is down fails at every stage."""
        told = list(self.notices)
        for notice in notices:
            if notice in told:
                continue
            if isinstance(notice, Fallback):
                told = [earlier for earlier in told if not isinstance(earlier, Fallback)]
            told.append(notice)
        return replace(self, notices=tuple(told))


class Planner(Protocol):
    def plan(self, question: Question) -> Plan:
        """Raises `Problem` if it cannot; the run then falls back to the model-free planner, with a notice."""


class Finds(Protocol):
    def steps(self, question: Question, record: Record, earlier: Record | None = None) -> Iterator[Record]:
        """The record as its plan grows and is answered, and last with its evidence."""


Output = Sentence | Draft | Restart | Prompted | Probed | LookedUp | Trace | Message


class Answerer(Protocol):
    def answer(self, question: Question, plan: Plan, evidence: Sequence[Evidence]) -> Iterator[Output]:
        """Stream an answer from the kept evidence, best first. A `Message` is a notice for the reader.

        To yield no sentence is to abstain. After a `Problem`, the run drops what was yielded and falls back to the
        extractive answerer, with the problem as a notice.
        """
