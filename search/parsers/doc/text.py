"""A .doc file's characters and their direct formatting. The text is stored in pieces, in any order."""

import struct
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from search.parsers import faults, limits
from search.parsers.doc.binary import Part, WordFile, number, spans
from search.parsers.doc.properties import Sprm, modifiers

_PAGE_BYTES = 512
_ONE_BYTE_CHARACTERS = 0x40000000
# A fast save can put one modifier into a piece itself, by a short code (Prm0).
_SHORT_CODES = {
    0x0C: Sprm.LIST_LEVEL,
    0x18: Sprm.IN_TABLE,
    0x19: Sprm.ENDS_ROW,
    0x41: Sprm.DELETED,
    0x55: Sprm.BOLD,
    0x57: Sprm.STRUCK,
    0x5C: Sprm.HIDDEN,
    0x68: Sprm.SCRIPT,
    0x73: Sprm.STRUCK_TWICE,
    0x75: Sprm.SPECIAL,
    0x78: Sprm.OUTLINE_LEVEL,
}


class _Piece(NamedTuple):
    start: int  # as a character position
    end: int
    offset: int  # in the main stream
    width: int  # of a character, in bytes
    grpprl: bytes

    def offset_of(self, position: int) -> int:
        return self.offset + (position - self.start) * self.width


class _Formatting:
    """The property lists of characters or of paragraphs, by offset in the main stream."""

    def __init__(self, file: WordFile, part: Part) -> None:
        found = {}
        for page_number in {number(data, size=4) & 0x3FFFFF for _start, _end, data in spans(file.part(part), 4)}:
            if page := file.main[page_number * _PAGE_BYTES : (page_number + 1) * _PAGE_BYTES]:
                of_paragraphs = part == Part.PARAGRAPH_PAGES
                size = 13 if of_paragraphs else 1
                for _start, end, place in spans(page[: 4 + page[-1] * (4 + size)], size):
                    read = _paragraph_grpprl if of_paragraphs else _character_grpprl
                    found[end] = read(page, place[0] * 2) if place[0] else b""
            if len(found) > limits.MAX_ELEMENTS:
                raise limits.too_many_elements()
        self._ends, self._grpprls = sorted(found), found

    def at(self, offset: int) -> tuple[bytes, int | None]:
        """The property list, and the offset where it stops applying."""
        index = bisect_right(self._ends, offset)
        return (self._grpprls[self._ends[index]], self._ends[index]) if index < len(self._ends) else (b"", None)


def _character_grpprl(page: bytes, start: int) -> bytes:
    return page[start + 1 : start + 1 + page[start]]


def _paragraph_grpprl(page: bytes, start: int) -> bytes:
    """It opens with the number of its style, which becomes a modifier like the others."""
    start, size = (start + 1, page[start] * 2 - 1) if page[start] else (start + 2, page[start + 1] * 2)
    return struct.pack("<H", Sprm.PARAGRAPH_STYLE) + page[start : start + size]


class Text:
    def __init__(self, file: WordFile) -> None:
        self._data = file.data
        self._pieces = list(_pieces(file))
        self._ends = [piece.end for piece in self._pieces]
        self.characters = "".join(_decode(file.main, piece) for piece in self._pieces)
        if sum(map(self.characters.count, "\r\x07\x0c\x13")) > limits.MAX_LINES:
            raise limits.too_many_elements()
        self._runs = _Formatting(file, Part.CHARACTER_PAGES)
        self._paragraphs = _Formatting(file, Part.PARAGRAPH_PAGES)

    def runs(self, start: int, end: int) -> Iterator[tuple[int, int, bytes]]:
        """The start, end and property list of each run between two positions."""
        while start < end:
            piece = self._pieces[bisect_right(self._ends, start)]
            grpprl, limit = self._runs.at(piece.offset_of(start))
            stop = min(end, piece.end)
            if limit:
                stop = min(stop, max(piece.start + (limit - piece.offset) // piece.width, start + 1))
            yield start, stop, grpprl + piece.grpprl
            start = stop

    def paragraph(self, mark: int) -> bytes:
        """The property list of the paragraph that ends at this position."""
        piece = self._pieces[bisect_right(self._ends, mark)]
        grpprl, _limit = self._paragraphs.at(piece.offset_of(mark))
        if grpprl[4:6] == struct.pack("<H", Sprm.MORE_PROPERTIES):  # too long for its page
            place = number(dict(modifiers(grpprl))[Sprm.MORE_PROPERTIES], size=4)
            grpprl = grpprl[:4] + self._data[place + 2 : place + 2 + number(self._data, place)]
        return grpprl + piece.grpprl


def _pieces(file: WordFile) -> Iterator[_Piece]:
    table, at, grpprls = file.part(Part.PIECES), 0, []
    while table[at] == 1:
        grpprls.append(table[at + 3 : (at := at + 3 + number(table, at + 1))])
    expected = 0
    for start, end, data in spans(table[at + 5 : at + 5 + number(table, at + 1, 4)], 8):
        if start != expected or end < start:
            raise ValueError("The pieces of the text are out of order.")
        expected = end
        offset, change = struct.unpack("<2xIH", data)
        if change & 1:
            grpprl = grpprls[change >> 1]
        else:
            code = _SHORT_CODES.get(change >> 1 & 0x7F)
            grpprl = struct.pack("<HB", code, change >> 8) if code else b""
        offset, width = ((offset - _ONE_BYTE_CHARACTERS) // 2, 1) if offset & _ONE_BYTE_CHARACTERS else (offset, 2)
        if start < file.length:
            yield _Piece(start, min(end, file.length), offset, width, grpprl)


def _decode(stream: bytes, piece: _Piece) -> str:
    """One character for each position, so the halves of a surrogate pair stay apart."""
    if piece.offset_of(piece.end) > len(stream):
        raise faults.truncated()
    data = stream[piece.offset : piece.offset_of(piece.end)]
    if piece.width == 1:
        return data.decode("cp1252", "replace")
    widened = bytearray(2 * len(data))
    widened[::4], widened[1::4] = data[::2], data[1::2]
    return widened.decode("utf-32-le", "surrogatepass")
