"""A text's formatting. Each entry is a mask, and then only the fields that the mask names ([MS-PPT] 2.9)."""

from collections.abc import Iterator
from typing import NamedTuple

from search.parsers import limits
from search.parsers.richtext.lists import Level
from search.parsers.richtext.officeart import Record

BULLET_FLAGS = 0xF
STYLE, FONT, SYMBOL_FONT, POSITION = 0xFFFF, 0x10000, 0x800000, 0x80000

_TAB_STOPS, _SMART_TAGS = 0x100000, 0x200
_IS_NUMBERED, _SCHEME = 0x2000000, 0x1000000
_LIST = 0  # as a field's size: it is a count, and four bytes for each entry
# The sizes of the fields, by their bits in the mask, in the order that they are stored in.
_PARAGRAPH = {BULLET_FLAGS: 2, 0x80: 2, 0x10: 2, 0x40: 2, 0x20: 4, 0x800: 2, 0x1000: 2, 0x2000: 2, 0x4000: 2}
_PARAGRAPH |= {0x100: 2, 0x400: 2, 0x8000: 2, _TAB_STOPS: _LIST, 0x10000: 2, 0xE0000: 2, 0x200000: 2}
_CHARACTERS = {STYLE: 2, FONT: 2, 0x200000: 2, 0x400000: 2, SYMBOL_FONT: 2, 0x20000: 2, 0x40000: 4, POSITION: 2}
_LATER_PARAGRAPH = {0x800000: 2, _IS_NUMBERED: 2, _SCHEME: 4}
_LATER_CHARACTERS = {0x100000: 4}
_LANGUAGE = {0x1: 2, 0x2: 2, 0x4: 2, 0x40: 2, 0x20: 4, _SMART_TAGS: _LIST}

_ARABIC_PERIOD = 3
_SCHEMES = {  # TextAutoNumberSchemeEnum
    "lowerLetter": {0: "#.", 8: "(#)", 9: "#)"},
    "upperLetter": {1: "#.", 10: "(#)", 11: "#)"},
    "decimal": {2: "#)", _ARABIC_PERIOD: "#.", 12: "(#)", 13: "#", 28: "#", 29: "#．"},
    "lowerRoman": {4: "(#)", 5: "#)", 6: "#."},
    "upperRoman": {7: "#.", 14: "(#)", 15: "#)"},
    "chineseCounting": {16: "#", 17: "#.", 21: "#", 22: "#.", 26: "#", 27: "#.", 38: "#．"},
    "decimalEnclosedCircle": {18: "#", 19: "#", 20: "#"},
}


class Span(NamedTuple):
    end: int  # the position after its last character
    mask: int = 0
    fields: dict[int, int] = {}
    depth: int = 0  # of paragraphs


class _Fields:
    def __init__(self, record: Record) -> None:
        self._record, self._at = record, 0

    @property
    def has_more(self) -> bool:
        return self._at < len(self._record.body)

    def number(self, size: int) -> int:
        self._at += size
        return self._record.number(self._at - size, size)

    def masked(self, sizes: dict[int, int]) -> tuple[int, dict[int, int]]:
        mask, fields = self.number(4), {}
        for bits, size in sizes.items():
            if mask & bits and size != _LIST:
                fields[bits] = self.number(size)
            elif mask & bits:
                count = self.number(2 if bits == _TAB_STOPS else 4)
                self._at += 4 * count
        return mask, fields


def read_spans(style: Record, length: int) -> tuple[list[Span], list[Span]]:
    """Those of paragraphs and those of characters. Each list also covers the mark that ends the text."""
    if len(style.body) > 10 * limits.MAX_LINES:
        raise limits.too_many_elements()
    fields = _Fields(style)

    def spans(sizes: dict[int, int]) -> Iterator[Span]:
        end = 0
        while end <= length and fields.has_more:
            end += fields.number(4)
            depth = fields.number(2) if sizes is _PARAGRAPH else 0
            yield Span(end, *fields.masked(sizes), depth)
        yield Span(length + 1)

    return list(spans(_PARAGRAPH)), list(spans(_CHARACTERS))


def read_numbering(record: Record) -> list[Level | None]:
    """How each stretch of a text is numbered, if it is. A level's template has `#` for the number."""
    fields = _Fields(record)
    levels: list[Level | None] = []
    while fields.has_more:
        _mask, paragraph = fields.masked(_LATER_PARAGRAPH)
        fields.masked(_LATER_CHARACTERS)
        fields.masked(_LANGUAGE)
        start, scheme = divmod(paragraph.get(_SCHEME, 1 << 16 | _ARABIC_PERIOD), 1 << 16)
        number_format = next((name for name, schemes in _SCHEMES.items() if scheme in schemes), "decimal")
        level = Level(number_format, _SCHEMES[number_format].get(scheme, "#."), start)
        levels.append(level if paragraph.get(_IS_NUMBERED) else None)
        if len(levels) > limits.MAX_LINES:
            raise limits.too_many_elements()
    return levels
