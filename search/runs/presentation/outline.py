"""An answer's sentences, arranged for reading: its lead and excerpts, each in blocks under its heading path."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise, takewhile
from typing import Literal, NamedTuple

from search.core.answer import Sentence
from search.core.passage import Passage
from search.core.record import Record

SEPARATOR = " › "
_CUT = "…"

# A `flow` is set out by its sentences' own gaps and, if they are a model's, by their Markdown.
Form = Literal["flow", "paragraph", "heading", "list", "rows", "code"]

_FORMS: dict[str, Form] = {"text": "paragraph", "heading": "heading", "item": "list", "row": "rows", "code": "code"}
_NUMBER = re.compile(r"(\d{1,9})[.)]\s+")


class Span(NamedTuple):
    passage: Passage
    start: int
    end: int


@dataclass(frozen=True)
class Statement:
    position: int  # among the record's sentences
    sentence: Sentence
    spans: tuple[Span, ...]  # what the citation marks after it open


@dataclass(frozen=True)
class Line:
    """A paragraph, list item, row or piece of code."""

    statements: tuple[Statement, ...]
    number: int | None = None  # of an item in an ordered list. It is taken off the first sentence's text

    @property
    def text(self) -> str:
        first, *rest = (statement.sentence for statement in self.statements)
        return first.text + "".join(sentence.gap + sentence.text for sentence in rest)

    @property
    def key(self) -> bool:
        return any(statement.sentence.key for statement in self.statements)


@dataclass(frozen=True)
class Block:
    form: Form
    lines: tuple[Line, ...]

    @property
    def statements(self) -> list[Statement]:
        return [statement for line in self.lines for statement in line.statements]


@dataclass(frozen=True)
class Section:
    """The lead, or an excerpt."""

    excerpt: int
    blocks: tuple[Block, ...]
    path: tuple[str, ...]  # the document's title, and the headings that all of it stands under
    continues: bool = False  # the one before it has the same path

    @property
    def statements(self) -> list[Statement]:
        return [statement for block in self.blocks for statement in block.statements]

    @property
    def spans(self) -> list[Span]:
        return [span for statement in self.statements for span in statement.spans]

    @property
    def title(self) -> str:
        return SEPARATOR.join(self.path)


def path_of(passage: Passage) -> tuple[str, ...]:
    return heading_path(passage.title or passage.source, passage.heading)


def heading_path(title: str, heading: str) -> tuple[str, ...]:
    return tuple(name for name in (title, *heading.split(SEPARATOR)) if name)


def statements(record: Record) -> list[Statement]:
    passages = {item.passage.id: item.passage for item in record.evidence or () if not item.deleted}
    read_to: dict[tuple[int, int], int] = {}  # an excerpt may hold the same words twice
    found = []
    for position, sentence in enumerate(record.sentences):
        spans = []
        for citation in sentence.citations:
            passage = passages.get(citation.passage)
            if passage is None or (start := passage.text.find(citation.quote)) < 0:
                continue
            if sentence.excerpt:
                start = max(start, passage.text.find(citation.quote, read_to.get((sentence.excerpt, passage.id), 0)))
                read_to[sentence.excerpt, passage.id] = start + len(citation.quote)
            spans.append(Span(passage, start, start + len(citation.quote)))
        if sentence.kind == "heading" or (sentence.kind == "row" and record.rows):
            sentence = replace(sentence, key=False)  # of those that a question lists, the first is no better
        found.append(Statement(position, _with_cuts_marked(sentence), tuple(spans)))
    return found


def _with_cuts_marked(sentence: Sentence) -> Sentence:
    gap = "\n" if sentence.kind == "code" else " "
    pieces = (_CUT * sentence.cut_before, sentence.text, _CUT * sentence.cut_after)
    return replace(sentence, text=gap.join(filter(None, pieces))) if sentence.origin == "source" else sentence


def once_each(record: Record) -> list[Statement]:
    """Without those of the lead that recur in an excerpt."""
    in_excerpts = {sentence.text for sentence in record.sentences if sentence.excerpt}
    return [
        said
        for said in statements(record)
        if said.sentence.excerpt or record.sentences[said.position].text not in in_excerpts
    ]


def sections(record: Record, *, repeat_lead: bool | None = None, mark_each_block: bool = True) -> list[Section]:
    """Unless told otherwise, only a sure answer says its key sentence first and then again in its excerpt.

    Without `mark_each_block`, blocks that follow each other in a passage share one citation mark.
    """
    if repeat_lead is None:
        repeat_lead = record.confidence == "high" and _lead_reads_alone(record.sentences)
    found: list[Section] = []
    for excerpt, group in _by_excerpt(statements(record) if repeat_lead else once_each(record)).items():
        sentences = [statement.sentence for statement in group]
        kinds = {sentence.kind for sentence in sentences}
        in_blocks = excerpt or "code" in kinds or kinds in ({"row"}, {"heading"})
        said = _with_joined_spans(group) if in_blocks and not mark_each_block else tuple(group)
        blocks = tuple(_blocks(said)) if in_blocks else (Block("flow", (Line(said),)),)
        path = _shared_path(group) if in_blocks or any(sentence.key for sentence in sentences) else ()
        found.append(Section(excerpt, blocks, path))
        if path and len(found) > 1 and _place(found[-2]) == _place(found[-1]):
            found[-1] = replace(found[-1], continues=True)
    return found


def _lead_reads_alone(sentences: Sequence[Sentence]) -> bool:
    """Code is too long to be read twice, and the middle of a list item lacks its subject."""
    in_items = {
        sentence.text
        for before, sentence in pairwise(sentences)
        if sentence.excerpt and before.kind == sentence.kind == "item" and "\n" not in sentence.gap
    }
    return not any(lead.kind == "code" or lead.text in in_items for lead in sentences[:1] if not lead.excerpt)


def _place(section: Section) -> tuple[set[int], tuple[str, ...]]:
    return {span.passage.document for span in section.spans}, section.path


def _by_excerpt(said: Sequence[Statement]) -> dict[int, list[Statement]]:
    """A sentence that a user added belongs with the one before it."""
    groups: dict[int, list[Statement]] = {}
    excerpt = 0
    for statement in said:
        excerpt = statement.sentence.excerpt or excerpt
        groups.setdefault(excerpt, []).append(statement)
    return groups


def _shared_path(said: Sequence[Statement]) -> tuple[str, ...]:
    passages = [span.passage for statement in said for span in statement.spans]
    if len({passage.document for passage in passages}) != 1:
        return ()
    levels = zip(*map(path_of, passages), strict=False)
    return tuple(names[0] for names in takewhile(lambda names: len(set(names)) == 1, levels))


def _blocks(said: Sequence[Statement]) -> Iterator[Block]:
    for form, group in groupby(said, _form_of):
        alike = list(group)
        if form == "heading" and len(alike) > 1:
            yield Block("list", tuple(Line((statement,)) for statement in alike))
        elif form == "list":
            yield Block(form, tuple(map(_item, _split(_with_joined_spans(alike), "\n"))))
        else:
            for block in map(_with_joined_spans, _split(alike, "\n\n")):
                yield Block(form, tuple(map(Line, _rows(block) if form == "rows" else [block])))


def _form_of(statement: Statement) -> Form:
    """A user's words are never shown as a document's code, row or heading."""
    sentence = statement.sentence
    return _FORMS[sentence.kind] if sentence.origin == "source" or sentence.kind == "item" else "paragraph"


def _split(said: Sequence[Statement], gap: str) -> list[tuple[Statement, ...]]:
    starts = [at for at, statement in enumerate(said) if at == 0 or gap in statement.sentence.gap]
    return [tuple(said[start:end]) for start, end in zip(starts, [*starts[1:], len(said)], strict=True)]


def _rows(said: Sequence[Statement]) -> Iterator[tuple[Statement, ...]]:
    """A row that was too long for a passage comes in pieces. In a lead, each statement is a row of its own."""
    for line in _split(said, "\n"):
        is_one = all(statement.sentence.excerpt for statement in line)
        yield from [line] if is_one else ((statement,) for statement in line)


def _item(said: tuple[Statement, ...]) -> Line:
    first = said[0]
    if not (number := _NUMBER.match(first.sentence.text)):
        return Line(said)
    unnumbered = replace(first.sentence, text=first.sentence.text[number.end() :])
    return Line((replace(first, sentence=unnumbered), *said[1:]), int(number[1]))


def _with_joined_spans(said: Sequence[Statement]) -> tuple[Statement, ...]:
    """Sentences that follow each other in a passage share one mark, after the last."""
    joined: list[Statement] = []
    for statement in said:
        if joined and len(joined[-1].spans) == len(statement.spans) == 1:
            (before,), (span,) = joined[-1].spans, statement.spans
            in_order = before.passage.id == span.passage.id and before.end <= span.start
            if in_order and not span.passage.text[before.end : span.start].strip():
                joined[-1] = replace(joined[-1], spans=())
                joined.append(replace(statement, spans=(span._replace(start=before.start),)))
                continue
        joined.append(statement)
    return tuple(joined)
