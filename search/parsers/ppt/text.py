"""The text of one shape in a .ppt file, as paragraphs."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import groupby
from operator import attrgetter

from search.parsers.decks import SlideParagraph
from search.parsers.ppt.formatting import (
    BULLET_FLAGS,
    FONT,
    POSITION,
    STYLE,
    SYMBOL_FONT,
    Span,
    read_numbering,
    read_spans,
)
from search.parsers.ppt.presentation import TextRecords
from search.parsers.ppt.records import Type
from search.parsers.richtext.lists import LEVELS, Level
from search.parsers.richtext.officeart import Record
from search.parsers.typography.runs import Run, shown_run
from search.parsers.typography.symbol_fonts import PRIVATE_USE, symbol_text
from search.parsers.unread import Unread

_TITLES, _BODIES = (0, 6), (1, 7, 8)  # TextTypeEnum
_FIELDS = (Type.SLIDE_NUMBER, Type.DATE_TIME, Type.DATE, Type.HEADER, Type.FOOTER, Type.FORMATTED_DATE)
_STRUCK = 0x100  # which PowerPoint does not write, and LibreOffice reads
_STRETCH_NUMBERS = 16
_END = attrgetter("end")


class Text:
    def __init__(self, records: TextRecords) -> None:
        self._records = records
        self._by_type = {record.type: record for record in reversed(records)}
        self._kind = self._by_type[Type.TEXT_HEADER].number() if Type.TEXT_HEADER in self._by_type else None

    @property
    def is_title(self) -> bool:
        return self._kind in _TITLES

    @property
    def characters(self) -> str:
        """One for each position, so the halves of a surrogate pair stay apart."""
        if Type.WIDE_TEXT not in self._by_type:
            return bytes(self._body(Type.NARROW_TEXT).body).decode("latin-1")
        data = bytes(self._body(Type.WIDE_TEXT).body)
        widened = bytearray(2 * len(data))
        widened[::4], widened[1::4] = data[::2], data[1::2]
        return widened.decode("utf-32-le", "surrogatepass")

    def paragraphs(
        self, fonts: Mapping[int, str], values: Mapping[int, str], unread: Unread
    ) -> Iterator[SlideParagraph]:
        """`values` has what each type of field shows. A field is stored as an asterisk."""
        characters = self.characters
        paragraphs, spans = read_spans(self._body(Type.TEXT_STYLE), len(characters))
        numbering = _numbering(spans, read_numbering(self._body(Type.TEXT_NUMBERING)))
        fields = {record.number(): values.get(record.type, "") for record in self._records if record.type in _FIELDS}
        start = 0
        for line in characters.split("\r"):
            paragraph, end = paragraphs[bisect_right(paragraphs, start, key=_END)], start + len(line)
            depth, first = min(paragraph.depth, LEVELS - 1), bisect_right(spans, start, key=_END)
            has_bullet = paragraph.fields[BULLET_FLAGS] & 1 if paragraph.mask & 1 else self._kind in _BODIES
            level = numbering[first] or Level()
            runs = []
            while start < end:
                span = spans[bisect_right(spans, start, key=_END)]
                stop = min(span.end, end)
                text = "".join(fields.get(at, characters[at]) for at in range(start, stop)) if fields else ""
                runs.append(_run(text if fields else characters[start:stop], span, fonts))
                start = stop
            level = replace(level, template=level.template.replace("#", chr(depth)))
            yield SlideParagraph(shown_run(runs, unread).text, depth, level if has_bullet else None)
            start = end + 1

    def _body(self, record_type: Type) -> Record:
        return self._by_type.get(record_type, Record())


def _run(text: str, span: Span, fonts: Mapping[int, str]) -> Run:
    if symbol_font := fonts.get(span.fields.get(SYMBOL_FONT, -1)):
        text = "".join(symbol_text(sign, symbol_font) if ord(sign) >= PRIVATE_USE else sign for sign in text)
    text = symbol_text(text.replace("\v", "\n"), fonts.get(span.fields.get(FONT, -1), ""))
    raised = int.from_bytes(span.fields.get(POSITION, 0).to_bytes(2), signed=True)
    return Run(text, raised, struck=bool(span.mask & span.fields.get(STYLE, 0) & _STRUCK))


def _numbering(spans: list[Span], levels: list[Level | None]) -> list[Level | None]:
    """That of each span. Its style has the last four bits of its place among `levels`."""
    found: list[Level | None] = []
    place = 0
    for bits, stretch in groupby(spans, lambda span: span.fields.get(STYLE, 0) >> 10 & 0xF):
        place = place + (bits - place) % _STRETCH_NUMBERS if len(levels) > _STRETCH_NUMBERS else bits
        found += [levels[place] if place < len(levels) else None for _span in stretch]
    return found
