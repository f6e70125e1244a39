"""A whole table, read from the documents that it is spread over."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from search.core.corpus import Corpus, Layout
from search.core.layout import Part
from search.core.passage import Passage
from search.core.question import Filters
from search.core.rows import cells
from search.messages import Message
from search.messages import gettext_noop as _
from search.pipeline.answer.lists.conditions import Cells
from search.pipeline.answer.lists.listing import text_of
from search.pipeline.answer.lists.wording import Wording
from search.text.terms import query_terms

MOST_CHARS = 5_000_000  # read for one question
MOST_DOCUMENTS = 12  # that one table may be spread over
_SAMPLED = 10  # passages that are looked at for more of the table

TOO_LONG = Message(_("There are too many rows to read them all, so more may match."))


class Row(NamedTuple):
    layout: Layout
    part: Part
    cells: Cells
    setting: tuple[str, ...]  # its document's title and source, and the headings above it

    @property
    def source(self) -> str:
        return self.setting[1]

    @property
    def sheet(self) -> str:
        return " > ".join(self.setting[1:])

    @property
    def text(self) -> str:
        return text_of(self.layout, self.part)


@dataclass(frozen=True)
class Table:
    rows: list[Row]
    setting: set[int]  # places of the question's words that name it
    complete: bool


def rows_in(passage: Passage) -> list[Cells]:
    return [cells(passage.text[part.start : part.end]) for part in passage.parts if part.kind == "row"]


def by_document(rows: Sequence[Row]) -> list[list[Row]]:
    """A document that has just the same rows as an earlier one is left out."""
    found: dict[tuple[str, ...], list[Row]] = {}
    for _document, group in groupby(rows, lambda row: row.layout.document):
        own = list(group)
        found.setdefault(tuple(sorted(row.text for row in own)), own)
    return list(found.values())


def read(corpus: Corpus, filters: Filters, wording: Wording, seed: Passage) -> Table:
    """The seed's table, with the tables of the same columns in any section or document that the question allows."""
    if not (layout := corpus.layouts([seed.document], MOST_CHARS).get(seed.document)):
        return Table([], set(), complete=False)
    rows = list(_rows_of(layout, seed))
    near = [row for row in rows if row.part.start < seed.start + len(seed.text) and row.part.end > seed.start]
    if not near:  # the document has just been replaced
        return Table([], set(), complete=True)
    best = max(near, key=lambda row: (len(wording.found_in(row.cells.values()) & wording.content), len(row.cells)))
    labels = {
        label
        for row in rows
        if row.setting == best.setting and _is_alike(row.cells, {*best.cells})
        for label in row.cells
    }
    rows = [row for row in rows if _is_alike(row.cells, labels) or _runs_on(row, best)]
    complete, room = True, MOST_CHARS - len(layout.text)
    for count, passage in enumerate(_other_documents(corpus, filters, seed, labels - {""}), 2):
        if count > MOST_DOCUMENTS or not (other := corpus.layouts([passage.document], room).get(passage.document)):
            complete = False
            break
        rows += (row for row in _rows_of(other, passage) if _is_alike(row.cells, labels))
        room -= len(other.text)
    named = {setting: wording.found_in(setting) & wording.content for setting in {row.setting for row in rows}}
    required = named[best.setting] - wording.found_in(labels)
    return Table([row for row in rows if named[row.setting] >= required], named[best.setting], complete)


def _is_alike(row: Cells, labels: Set[str]) -> bool:
    """A row lacks the labels of its empty cells, and gains some where a cell has colons."""
    return 2 * len((row.keys() & labels) - {""}) > min(len(row), len(labels))


def _runs_on(row: Row, other: Row) -> bool:
    return row.cells.keys() == {""} and row.setting == other.setting


def _rows_of(layout: Layout, passage: Passage) -> Iterator[Row]:
    path: dict[int, str] = {}
    setting: tuple[str, ...] = (passage.title, passage.source)
    for part in layout.parts:
        if part.kind == "heading":
            path = {level: name for level, name in path.items() if level < part.level}
            path[part.level] = layout.text[part.start : part.end]
            setting = (passage.title, passage.source, *path.values())
        elif part.kind == "row":
            yield Row(layout, part, cells(layout.text[part.start : part.end]), setting)


def _other_documents(corpus: Corpus, filters: Filters, seed: Passage, labels: Set[str]) -> Iterator[Passage]:
    """One passage of each other document that has these columns."""
    weights, seen = corpus.idf(query_terms(" ".join(sorted(labels)))), {seed.source}
    while len(labels) > 1:
        unseen = Filters(filters.sources, (*filters.exclude_sources, *sorted(seen)), filters.after, filters.before)
        passages = corpus.passages(list(corpus.keyword(weights, unseen, _SAMPLED)))
        alike = {p.source: p for p in passages if any(row.keys() == labels for row in rows_in(p))}
        if not alike:
            return
        seen |= alike.keys()
        yield from alike.values()
