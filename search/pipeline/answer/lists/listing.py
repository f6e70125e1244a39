"""A list that answers a question, and what it adds to the run's record."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from search.core.answer import Confidence, RowCount, Sentence
from search.core.corpus import Corpus, Layout
from search.core.evidence import Citation, Evidence
from search.core.layout import Part
from search.core.passage import Passage
from search.core.question import Question
from search.core.record import Record
from search.messages import Message
from search.text.language import width

MOST_SHOWN = 50
_MOST_WIDTH = 20_000
_MOST_TRIED = 4 * MOST_SHOWN  # some may be flagged or excluded


@dataclass(frozen=True)
class Entry:
    """A row or a heading, with a quote from each passage that it runs through."""

    part: Part
    text: str
    quotes: tuple[tuple[Passage, str], ...]


@dataclass(frozen=True)
class Listing:
    """One without entries is only a warning about the ordinary answer."""

    entries: Sequence[Entry] = ()
    confidence: Confidence | None = None  # None leaves it as it is
    rows: RowCount | None = None
    counted: frozenset[int] = frozenset()  # the documents that `rows` draws on
    notice: Message | None = None
    supplements: bool = False  # it follows the ordinary answer

    @property
    def passages(self) -> dict[int, Passage]:
        return {passage.id: passage for entry in self.entries for passage, _ in entry.quotes}

    def sentences(self, after: Sequence[Sentence] = ()) -> Iterator[Sentence]:
        excerpt = 1 + max((sentence.excerpt for sentence in after), default=0)
        for at, entry in enumerate(self.entries):
            citations = tuple(Citation(passage.id, quote) for passage, quote in entry.quotes)
            first = not (at or after)
            gap = "" if first else "\n"
            yield Sentence(entry.text, "source", citations, gap, kind=entry.part.kind, excerpt=excerpt, key=first)

    def apply(self, record: Record, question: Question) -> Record:
        """The passages that it cites are kept, after those that were kept already."""
        record = replace(record, confidence=self.confidence or record.confidence, rows=self.rows)
        listed = {item.passage.id: item for item in record.evidence or ()}
        kept = {item.passage.id: item for item in record.kept}
        if not self.passages.keys() <= kept.keys():
            for pk, passage in self.passages.items():
                kept.setdefault(pk, replace(listed.get(pk) or Evidence(passage, 0.0), kept=True))
            others = [item for pk, item in listed.items() if pk not in kept]
            evidence = (*kept.values(), *others[: max(0, question.limit - len(kept))])
            remaining = {item.passage.id for item in evidence}
            conflicts = tuple(conflict for conflict in record.conflicts if conflict.passages <= remaining)
            record = replace(record, evidence=evidence, conflicts=conflicts)
        if self.rows:  # rows that differ do not disagree, and their count must go if a counted document does
            uncited = self.counted - {item.passage.document for item in record.kept}
            record = replace(record, conflicts=(), borrowed=tuple(sorted({*record.borrowed, *uncited})))
        return record


def entries(corpus: Corpus, question: Question, blocks: Iterable[tuple[Layout, Part]]) -> list[Entry]:
    """As many of the blocks as can be shown, less those that the user has flagged or whose passage they excluded."""
    tried = list(islice(blocks, _MOST_TRIED))
    passages = {
        document: corpus.passages_over(document, [part for layout, part in tried if layout.document == document])
        for document in {layout.document for layout, _ in tried}
    }
    flagged = {" ".join(flag.text.split()) for flag in question.flags}
    shown: list[Entry] = []
    room = _MOST_WIDTH
    for layout, part in tried:
        text = " ".join(layout.text[part.start : part.end].split())
        quotes = tuple(_quotes(part, passages[layout.document]))
        if quotes and text not in flagged and not any(passage.id in question.dismissed for passage, _ in quotes):
            room -= width(text)
            if len(shown) == MOST_SHOWN or room < 0:
                break
            shown.append(Entry(part, text, quotes))
    return shown


def _quotes(part: Part, passages: Sequence[Passage]) -> Iterator[tuple[Passage, str]]:
    for passage in passages:
        if quote := passage.text[max(0, part.start - passage.start) : max(0, part.end - passage.start)]:
            yield passage, quote
