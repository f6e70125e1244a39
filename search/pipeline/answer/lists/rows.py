"""All the rows of a table that a question selects."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from typing import NamedTuple

from search.core.answer import RowCount
from search.core.corpus import Corpus, Layout
from search.core.evidence import Evidence
from search.core.layout import Part
from search.core.passage import Passage
from search.core.question import Filters, Question
from search.messages import Message
from search.messages import gettext_noop as _
from search.pipeline.answer.lists.conditions import Cells, Selection, cells, select
from search.pipeline.answer.lists.listing import Listing, entries
from search.pipeline.answer.lists.wording import Wording
from search.text.terms import query_terms

MOST_CHARS = 5_000_000  # read for one question
MOST_DOCUMENTS = 12  # that one table may be spread over
_SEEDS = 3  # of the best passages, if the question asks for a list
_SAMPLED = 10  # passages that are looked at for more of the table

_UNAPPLIED = _("These words were not used to select the rows: %(words)s.")
_UNSELECTED = Message(_("Rows cannot be selected by this question, so this is not a full list."))
_NO_ROW = _("No row has all of: %(words)s.")
_TOO_LONG = Message(_("There are too many rows to read them all, so more may match."))


class _Row(NamedTuple):
    layout: Layout
    part: Part
    cells: Cells
    setting: tuple[str, ...]  # its document's title and source, and the headings above it


@dataclass(frozen=True)
class _Table:
    rows: list[_Row]
    setting: set[int]  # places of the question's words that name it
    complete: bool


def list_rows(corpus: Corpus, question: Question, wording: Wording, evidence: Sequence[Evidence]) -> Listing | None:
    seeds = (item.passage for item in evidence[: _SEEDS if wording.enumerates else 1])
    if not (seed := next(filter(_rows_in, seeds), None)):
        return None
    sample = [row for item in evidence for row in _rows_in(item.passage)]
    columns = {label for row in sample for label, value in row.items() if _may_hold(wording, value)}
    setting = wording.found_in([seed.title, seed.source, seed.heading])
    if not (wording.enumerates or _may_select(select(wording, sample, columns, setting))):
        return None
    table = _read_table(corpus, question.filters, wording, seed)
    selection = select(wording, [row.cells for row in table.rows], columns | {""}, table.setting)
    if seed != evidence[0].passage and not (selection.is_sure and selection.conditions):
        return None
    if not table.rows:
        return None if table.complete else Listing(confidence="low", notice=_TOO_LONG)
    if not _is_selection(wording, selection, table):
        return Listing(confidence="low", notice=_UNSELECTED) if _is_unmet(wording, selection, table) else None
    if not selection.rows:
        words = ", ".join(wording.phrases(condition.places)[0] for condition in selection.conditions)
        return Listing(confidence="low", notice=Message(_NO_ROW, {"words": words})) if selection.is_sure else None
    wants_rows = wording.commands or (wording.enumerates and selection.is_sure and not _asks_for_number(wording, table))
    if len(selection.rows) == 1 and table.complete and not wants_rows:
        return None
    return _listing(corpus, question, wording, table, selection)


def _listing(
    corpus: Corpus, question: Question, wording: Wording, table: _Table, selection: Selection
) -> Listing | None:
    matching = [table.rows[at] for at in sorted(selection.rows)]
    if not (shown := entries(corpus, question, ((row.layout, row.part) for row in matching))):
        return None
    notice = None if table.complete else _TOO_LONG
    if selection.unapplied:
        notice = Message(_UNAPPLIED, {"words": ", ".join(wording.phrases(selection.unapplied))})
    # After another question, "And how many in Bergen?" may keep that one's conditions.
    names_rows = wording.content.difference(*(condition.places for condition in selection.conditions))
    is_elliptical = bool(question.history) and not (wording.enumerates and names_rows)
    sure = selection.is_sure and table.complete and not is_elliptical
    counted = frozenset(row.layout.document for row in matching)
    return Listing(shown, "high" if sure else "low", RowCount(len(matching), len(shown)), counted, notice)


def _rows_in(passage: Passage) -> list[Cells]:
    return [cells(passage.text[part.start : part.end]) for part in passage.parts if part.kind == "row"]


def _may_hold(wording: Wording, value: str) -> bool:
    """Whether the column of a sampled cell is worth reading."""
    return bool(wording.found_in([value]) or (wording.numbers and any(map(str.isdigit, value))))


def _may_select(selection: Selection) -> bool:
    return selection.is_sure and any(condition.exact for condition in selection.conditions)


def _is_selection(wording: Wording, selection: Selection, table: _Table) -> bool:
    """Whether the question is about the selected rows, and does not merely share a word with them."""
    if not wording.enumerates:
        return _may_select(selection)
    if wording.negations & selection.unapplied:
        return False
    if not selection.conditions:
        return selection.is_sure and bool(wording.content) and not _asks_for_number(wording, table)
    is_data = _is_data(table)
    if selection.is_sure or (is_data and wording.commands):
        return True
    # A table of data, and a value that is named exactly, each excuse one unknown word for every word understood.
    excuses = is_data + any(condition.exact for condition in selection.conditions)
    understood = wording.weight(wording.content - selection.unapplied)
    return excuses > 0 and excuses * understood >= wording.weight(selection.unapplied)


def _is_unmet(wording: Wording, selection: Selection, table: _Table) -> bool:
    """Whether rows were clearly asked for, so that a few of them could be taken for all."""
    filters = wording.enumerates and bool(selection.unapplied & (wording.negations | wording.comparisons))
    if filters and any(condition.exact for condition in selection.conditions):
        return True
    return _is_data(table) and (wording.commands or (filters and bool(wording.numbers)))


def _is_data(table: _Table) -> bool:
    """Whether the table is most of its document, and not an aside in prose."""
    layout = table.rows[0].layout
    return 2 * sum(row.part.end - row.part.start for row in table.rows if row.layout is layout) > len(layout.text)


def _asks_for_number(wording: Wording, table: _Table) -> bool:
    """ "How many staff are there?" does not count rows, if a column has numbers of staff."""
    numeric = [label for label, value in table.rows[0].cells.items() if not any(map(str.isalpha, value))]
    return bool(wording.found_in(numeric) & wording.content - table.setting)


def _read_table(corpus: Corpus, filters: Filters, wording: Wording, seed: Passage) -> _Table:
    """The seed's table, with the tables of the same columns in any section or document that the question allows."""
    if not (layout := corpus.layout(seed.document, MOST_CHARS)):
        return _Table([], set(), complete=False)
    rows = list(_rows_of(layout, seed))
    near = [row for row in rows if row.part.start < seed.start + len(seed.text) and row.part.end > seed.start]
    if not near:  # the document has just been replaced
        return _Table([], set(), complete=True)
    best = max(near, key=lambda row: (len(wording.found_in(row.cells.values()) & wording.content), len(row.cells)))
    labels = {
        label
        for row in rows
        if row.setting == best.setting and _is_alike(row.cells, {*best.cells})
        for label in row.cells
    }
    rows = [row for row in rows if _is_alike(row.cells, labels) or _runs_on(row, best)]
    complete, room, seen = True, MOST_CHARS - len(layout.text), {_text(row) for row in rows}
    for count, passage in enumerate(_other_documents(corpus, filters, seed, labels - {""}), 2):
        if count > MOST_DOCUMENTS or not (other := corpus.layout(passage.document, room)):
            complete = False
            break
        new = [row for row in _rows_of(other, passage) if _is_alike(row.cells, labels) and _text(row) not in seen]
        rows += new
        seen.update(map(_text, new))
        room -= len(other.text)
    named = {setting: wording.found_in(setting) & wording.content for setting in {row.setting for row in rows}}
    required = named[best.setting] - wording.found_in(labels)
    return _Table([row for row in rows if named[row.setting] >= required], named[best.setting], complete)


def _text(row: _Row) -> str:
    return row.layout.text[row.part.start : row.part.end]


def _is_alike(row: Cells, labels: Set[str]) -> bool:
    """A row lacks the labels of its empty cells, and gains some where a cell has colons."""
    return 2 * len((row.keys() & labels) - {""}) > min(len(row), len(labels))


def _runs_on(row: _Row, other: _Row) -> bool:
    return row.cells.keys() == {""} and row.setting == other.setting


def _rows_of(layout: Layout, passage: Passage) -> Iterator[_Row]:
    path: dict[int, str] = {}
    setting: tuple[str, ...] = (passage.title, passage.source)
    for part in layout.parts:
        if part.kind == "heading":
            path = {level: name for level, name in path.items() if level < part.level}
            path[part.level] = layout.text[part.start : part.end]
            setting = (passage.title, passage.source, *path.values())
        elif part.kind == "row":
            yield _Row(layout, part, cells(layout.text[part.start : part.end]), setting)


def _other_documents(corpus: Corpus, filters: Filters, seed: Passage, labels: Set[str]) -> Iterator[Passage]:
    """One passage of each other document that has these columns."""
    weights, seen = corpus.idf(query_terms(" ".join(sorted(labels)))), {seed.source}
    while len(labels) > 1:
        unseen = Filters(filters.sources, (*filters.exclude_sources, *sorted(seen)), filters.after, filters.before)
        passages = corpus.passages(list(corpus.keyword(weights, unseen, _SAMPLED)))
        alike = {p.source: p for p in passages if any(row.keys() == labels for row in _rows_in(p))}
        if not alike:
            return
        seen |= alike.keys()
        yield from alike.values()
