"""Formatting. A property list (grpprl) is a series of modifiers (sprms), each a code and its operand."""

import struct
from collections.abc import Iterator
from enum import IntEnum

from search.parsers.doc.binary import number
from search.parsers.richtext.stories import CellLayout, RowLayout


class Sprm(IntEnum):
    DELETED = 0x0800
    BOLD = 0x0835
    STRUCK = 0x0837
    HIDDEN = 0x083C
    SPECIAL = 0x0855
    IN_TABLE = 0x2416
    ENDS_ROW = 0x2417
    ENDS_INNER_CELL = 0x244B
    ENDS_INNER_ROW = 0x244C
    LIST_LEVEL = 0x260A
    OUTLINE_LEVEL = 0x2640
    SCRIPT = 0x2A48
    STRUCK_TWICE = 0x2A53
    TITLE_PAGE = 0x300A
    HEADER_ROW = 0x3404
    PARAGRAPH_STYLE = 0x4600
    LIST = 0x460B
    RAISED = 0x4845
    CHARACTER_STYLE = 0x4A30
    FONT = 0x4A4F
    MORE_PROPERTIES = 0x6646
    TABLE_DEPTH = 0x6649
    DATA_PLACE = 0x6A03
    SYMBOL = 0x6A09
    CELLS = 0xD608
    MERGED_DOWN = 0xD62B


Properties = dict[int, int]

_OPERAND_SIZES = (1, 1, 2, 4, 2, 2, 0, 3)  # by a code's top three bits. With 0, the operand states its size
_TOGGLES = (Sprm.DELETED, Sprm.BOLD, Sprm.STRUCK, Sprm.HIDDEN, Sprm.SPECIAL, Sprm.STRUCK_TWICE)
_AS_STYLE, _AGAINST_STYLE = 0x80, 0x81
_KNOWN = frozenset(Sprm)
_CELL_BYTES = 20


def modifiers(grpprl: bytes) -> Iterator[tuple[int, bytes]]:
    start = 0
    while start + 2 < len(grpprl):
        code, start = number(grpprl, start), start + 2
        size = _OPERAND_SIZES[code >> 13]
        if code == Sprm.CELLS:
            size, start = max(number(grpprl, start) - 1, 0), start + 2
        elif not size:
            size, start = grpprl[start], start + 1
        if code in _KNOWN:
            yield code, grpprl[start : start + size]
        start += size


def modified(style: Properties, grpprl: bytes) -> Properties:
    properties = dict(style)
    for code, operand in modifiers(grpprl):
        value = number(operand, size=4, signed=code == Sprm.RAISED)
        if code in _TOGGLES and value in (_AS_STYLE, _AGAINST_STYLE):
            value = bool(style.get(code)) != (value == _AGAINST_STYLE)
        properties[code] = value
    return properties


def row_layout(grpprl: bytes) -> RowLayout:
    row = RowLayout()
    for code, operand in modifiers(grpprl):
        if code == Sprm.HEADER_ROW:
            row.is_header = any(operand)
        elif code == Sprm.CELLS:
            count = operand[0]
            row.left, *rights = struct.unpack_from(f"<{count + 1}h", operand, 1)
            flags = (number(operand, 3 + 2 * count + _CELL_BYTES * index) for index in range(count))
            row.cells = [
                CellLayout(right, merged_left=bool(bits & 2), merged_up=bits >> 5 & 3 == 1)
                for right, bits in zip(rights, flags, strict=True)
            ]
        elif code == Sprm.MERGED_DOWN and operand[0] < len(row.cells):
            row.cells[operand[0]].merged_up = operand[1] == 1
    return row
