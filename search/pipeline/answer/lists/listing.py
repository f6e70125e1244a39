"""A list that answers a question, and what it adds to the run's record."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, islice

from search.core.answer import Confidence, RowCount, Sentence
from search.core.corpus import Corpus, Layout
from search.core.evidence import Citation
from search.core.layout import Part
from search.core.passage import Passage
from search.core.question import Question
from search.core.record import Record
from search.messages import Message
from search.pipeline.answer.further_sources import Borrowed, FurtherSources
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
    document: int


@dataclass(frozen=True)
class Listing:
    """One without entries is only a warning about the ordinary answer."""

    entries: Sequence[Entry] = ()
    confidence: Confidence | None = None  # None leaves it as it is
    rows: RowCount | None = None
    counted: frozenset[int] = frozenset()  # the documents that `rows` draws on
    notices: tuple[Message, ...] = ()
    supplements: bool = False  # it follows the ordinary answer

    @property
    def passages(self) -> dict[int, Passage]:
        return {passage.id: passage for entry in self.entries for passage, _ in entry.quotes}

    def sentences(self, after: Sequence[Sentence] = ()) -> Iterator[Sentence]:
        """Each document's entries are an excerpt."""
        taken = max((sentence.excerpt for sentence in after), default=0)
        by_document = groupby(self.entries, lambda entry: entry.document)
        for excerpt, (_, group) in enumerate(by_document, taken + 1):
            for at, entry in enumerate(group):
                citations = tuple(Citation(passage.id, quote) for passage, quote in entry.quotes)
                first = entry is self.entries[0] and not after
                gap = "" if first else "\n" if at or after else "\n\n"
                yield Sentence(entry.text, "source", citations, gap, kind=entry.part.kind, excerpt=excerpt, key=first)

    def apply(self, record: Record, question: Question) -> Record:
        record = replace(record, confidence=self.confidence or record.confidence, rows=self.rows)
        record = FurtherSources(self.passages).apply(record, question)
        if self.rows:  # rows that differ do not disagree, and their count must go if a counted document does
            record = Borrowed(self.counted).apply(replace(record, conflicts=()), question)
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
        text = text_of(layout, part)
        quotes = tuple(_quotes(part, passages[layout.document]))
        if quotes and text not in flagged and not any(passage.id in question.dismissed for passage, _ in quotes):
            room -= width(text)
            if len(shown) == MOST_SHOWN or room < 0:
                break
            shown.append(Entry(part, text, quotes, layout.document))
    return shown


def text_of(layout: Layout, part: Part) -> str:
    """A block on one line, as an answer has it."""
    return " ".join(layout.text[part.start : part.end].split())


def _quotes(part: Part, passages: Sequence[Passage]) -> Iterator[tuple[Passage, str]]:
    for passage in passages:
        if quote := passage.text[max(0, part.start - passage.start) : max(0, part.end - passage.start)]:
            yield passage, quote
