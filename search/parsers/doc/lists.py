"""A .doc file's lists (PlfLst), and the uses of them (PlfLfo) that paragraphs refer to."""

import struct

from search.parsers.doc.binary import Part, WordFile, counted_text, number
from search.parsers.richtext.lists import LEVELS, NUMBER_FORMATS, Counter, Level, WordList

_LIST = struct.Struct("<I22xBx")
_LEVEL = struct.Struct("<iBB18xBBBx")
_USE = struct.Struct("<I8xB3x")
_OVERRIDE = struct.Struct("<iB3x")
_ONE_LEVEL, _LEGAL, _NO_RESTART, _NEW_START, _NEW_FORMAT = 0x1, 0x4, 0x8, 0x10, 0x20
_MAX_USES = 0x7FE


def read_lists(file: WordFile) -> dict[int, WordList]:
    """By the number that a paragraph gives."""
    definitions, uses, lists = _definitions(file), file.part(Part.LIST_USES), {}
    count = number(uses, size=4)
    at = 4 + count * _USE.size
    for index in range(min(count, _MAX_USES)):
        identity, overrides = _USE.unpack_from(uses, 4 + index * _USE.size)
        levels, counter = definitions.get(identity, ({}, Counter()))
        levels, restarts, at = dict(levels), {}, at + 4
        for _override in range(overrides):
            start, flags = _OVERRIDE.unpack_from(uses, at)
            depth, at = flags & 0xF, at + _OVERRIDE.size
            if flags & _NEW_FORMAT:
                levels[depth], at = _level(uses, at)
                start = levels[depth].start
            if flags & _NEW_START:
                restarts[depth] = start
        lists[index + 1] = WordList(levels, counter, restarts)
    return lists


def _definitions(file: WordFile) -> dict[int, tuple[dict[int, Level], Counter]]:
    """The levels follow the table, outside the size that is stated for it."""
    start, _size = file.place(Part.LISTS)
    count = number(file.part(Part.LISTS))
    definitions, at = {}, start + 2 + count * _LIST.size
    for identity, flags in _LIST.iter_unpack(file.table[start + 2 : at]):
        levels = {}
        for depth in range(1 if flags & _ONE_LEVEL else 9):
            levels[depth], at = _level(file.table, at)
        definitions[identity] = levels, Counter()
    return definitions


def _level(data: bytes, at: int) -> tuple[Level, int]:
    start, code, flags, character_bytes, paragraph_bytes, restarts_above = _LEVEL.unpack_from(data, at)
    template, end = counted_text(data, at + _LEVEL.size + character_bytes + paragraph_bytes)
    restarts_above = restarts_above if flags & _NO_RESTART else LEVELS
    return Level(NUMBER_FORMATS.get(code, "decimal"), template, start, bool(flags & _LEGAL), restarts_above), end
