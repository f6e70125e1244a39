"""Where things are in a .doc file: its streams, and the tables that its first block points to."""

import struct
from enum import IntEnum
from itertools import accumulate

from search.messages import Problem
from search.messages import gettext_noop as _
from search.parsers import faults, limits
from search.parsers.richtext.compound import CompoundFile

_WORD_97 = 0xC0  # the first version number of this format
_ENCRYPTED, _SECOND_TABLE = 0x100, 0x200
_STORY_LENGTHS, _PART_PLACES = 76, 154
_STORIES = ("body", "footnotes", "margins", "macros", "comments", "endnotes", "boxes", "margin_boxes")


class Part(IntEnum):
    """By its place in FibRgFcLcb97."""

    STYLES = 1
    FOOTNOTE_MARKS = 2
    FOOTNOTES = 3
    SECTIONS = 6
    MARGINS = 11
    CHARACTER_PAGES = 12
    PARAGRAPH_PAGES = 13
    FONTS = 15
    SETTINGS = 31
    PIECES = 33
    ANCHORS = 40
    MARGIN_ANCHORS = 41
    ENDNOTE_MARKS = 46
    ENDNOTES = 47
    DRAWINGS = 50
    BOXES = 56
    MARGIN_BOXES = 58
    LISTS = 73
    LIST_USES = 74


def too_old() -> Problem:
    return Problem(_("The file is in the format of Word 95 or earlier. Open it and save it as .docx."))


def number(data: bytes, start: int = 0, size: int = 2, *, signed: bool = False) -> int:
    return int.from_bytes(data[start : start + size], "little", signed=signed)


def counted_text(data: bytes, start: int) -> tuple[str, int]:
    """A string that follows its length, and where it ends."""
    end = start + 2 + 2 * number(data, start)
    return data[start + 2 : end].decode("utf-16-le", "replace"), end


def spans(plc: bytes, size: int) -> list[tuple[int, int, bytes]]:
    """The start, end and data of each entry of a PLC: a list of positions, then `size` bytes for each gap."""
    count = max(len(plc) - 4, 0) // (4 + size)
    if count > limits.MAX_LINES:
        raise limits.too_many_elements()
    positions = struct.unpack_from(f"<{count + 1}I", plc) if count else ()
    first = 4 * (count + 1)
    return [(positions[at], positions[at + 1], plc[first + at * size : first + (at + 1) * size]) for at in range(count)]


class WordFile:
    def __init__(self, compound: CompoundFile) -> None:
        self.main = compound.main
        version, flags = struct.unpack_from("<2xH6xH", self.main)
        if version < _WORD_97:
            raise too_old()
        if flags & _ENCRYPTED:
            raise faults.encrypted()
        self.table = compound.stream("1Table" if flags & _SECOND_TABLE else "0Table")
        self.data = compound.stream("Data")
        lengths = struct.unpack_from(f"<{len(_STORIES)}I", self.main, _STORY_LENGTHS)
        self.body_length, self.length = lengths[0], sum(lengths)
        limits.check_text_length(self.length)
        self.story_starts = dict(zip(_STORIES, accumulate(lengths, initial=0), strict=False))

    def place(self, part: Part) -> tuple[int, int]:
        start, size = struct.unpack_from("<II", self.main, _PART_PLACES + 8 * part)
        return start, size

    def part(self, part: Part) -> bytes:
        start, size = self.place(part)
        return self.table[start : start + size]

    def stories(self, part: Part, kind: str, size: int = 0) -> list[range]:
        """The character positions of each note, header or text box."""
        first = self.story_starts[kind]
        return [range(first + start, first + end) for start, end, _data in spans(self.part(part), size)]
