"""Excel workbooks from before 2007 ([MS-XLS]), read to the same blocks as the newer ones."""

import io
import re
import struct
from collections.abc import Iterator
from itertools import compress, count, pairwise
from typing import Any

import xlrd

from search.core.blocks import Parsed
from search.messages import Problem
from search.messages import gettext_noop as _
from search.parsers import csv, faults, html, limits
from search.parsers.archives import COMPOUND_FILE, open_archive
from search.parsers.number_formats import BUILT_IN, format_cell
from search.parsers.richtext.compound import CompoundFile
from search.parsers.spreadsheets import ods, xlsx
from search.parsers.spreadsheets.workbooks import (
    MAX_CELLS,
    Font,
    Merge,
    Sheet,
    Workbook,
    check_area,
    check_cell_count,
)
from search.parsers.unread import Omission, Unread
from search.text.strings import decode

MAX_RECORDS = 4 * MAX_CELLS

_BOF, _SHEET, _PASSWORD, _STRINGS, _FILTER, _OBJECT, _FORMAT = 0x809, 0x85, 0x2F, 0xFC, 0x9B, 0x5D, 0x41E
_NUMBERS, _BLANKS, _BLANK = 0xBD, 0xBE, 0x201
_CELLS = frozenset({0x06, 0xD6, 0xFD, 0x203, 0x204, 0x205, 0x27E})
_OBJECTS = {
    5: Omission.GRAPHIC,
    6: Omission.TEXT_BOX,
    8: Omission.PICTURE,
    25: Omission.CELL_COMMENT,
    30: Omission.TEXT_BOX,
}
_CHART_SHEET = 2
_POSITIONS = {1: 1, 2: -1}
_PAIR = struct.Struct("<HH")
_BARE_STREAM = re.compile(rb"\x09[\x00\x02\x04\x08].\x00", re.DOTALL)  # the oldest files have no container
_OPENING_BYTES = 4096


def parse(data: bytes) -> Parsed:
    title, date, stream = "", None, data
    if data.startswith(COMPOUND_FILE):
        container = CompoundFile(data, "Workbook")
        stream, (title, date) = container.main or container.stream("Book"), container.properties()
    elif not _BARE_STREAM.match(data):
        return _parse_disguised(data)
    workbook = Workbook()
    workbook.unread, own_formats = _survey(stream)
    book = xlrd.open_workbook(
        file_contents=stream, logfile=io.StringIO(), formatting_info=True, on_demand=True, ragged_rows=True
    )
    fonts = [
        Font(font.name, font.weight >= 600, bool(font.struck_out), _POSITIONS.get(font.escapement, 0))
        for font in book.font_list
    ]
    formats = {key: one.format_str for key, one in book.format_map.items()}
    formats |= {key: code for key, code in BUILT_IN.items() if key not in own_formats}
    for index in range(book.nsheets):
        if not (source := book.sheet_by_index(index)).visibility:
            workbook.add(_read_sheet(workbook, source, fonts, formats))
        book.unload_sheet(index)
    return Parsed(workbook.blocks, title, date, workbook.unread.messages())


def _parse_disguised(data: bytes) -> Parsed:
    """Many programs export other kinds of file under the name .xls, since Excel opens them all."""
    if data.startswith(b"PK"):
        return (ods if "content.xml" in open_archive(data).namelist() else xlsx).parse(data)
    text = decode(data)
    opening = text[:_OPENING_BYTES].lstrip().lower()
    if "urn:schemas-microsoft-com:office:spreadsheet" in opening and "<workbook" in opening:
        raise Problem(_("The file is in Excel's XML format, despite its name. Open it and save it as .xlsx."))
    if opening.startswith("<") and "<table" in text.lower():
        return html.parse(text)
    if opening.startswith(("<", "%pdf", "{\\rtf", "mime-version")) or not any(map(opening.count, csv.SEPARATORS)):
        raise ValueError("not a workbook")
    return csv.parse(text)


def _records(stream: bytes) -> Iterator[tuple[int, int, int]]:
    """Each record's kind, and where its content starts and ends."""
    end = 0
    for _record in range(MAX_RECORDS):
        if end + 4 > len(stream):
            return
        kind, size = _PAIR.unpack_from(stream, end)
        yield kind, end + 4, (end := end + 4 + size)
    raise limits.too_many_elements()


def _survey(stream: bytes) -> tuple[Unread, set[int]]:
    """Check the limits before xlrd builds any cell. Returns what xlrd passes over, and the formats that are defined."""
    unread, formats, shown, widths = Unread(), set[int](), dict[int, bool](), dict[int, int]()
    is_shown, cells, area = True, 0, 0
    for kind, start, end in _records(stream):
        if kind in _CELLS or kind in (_NUMBERS, _BLANKS, _BLANK):
            row, column = _PAIR.unpack_from(stream, start)
            span = (end - start - 6) // (6 if kind == _NUMBERS else 2) if kind in (_NUMBERS, _BLANKS) else 1
            cells += 0 if kind in (_BLANKS, _BLANK) else span
            area += max(span, column + span - widths.get(row, 0))
            widths[row] = column + span
            check_cell_count(cells)
            check_area(area)
        elif kind == _BOF and start - 4 in shown:
            area += max(widths, default=0)  # xlrd builds the empty rows too
            is_shown, widths = shown[start - 4], {}
        elif kind == _SHEET:
            offset, hidden, sheet_kind = struct.unpack_from("<IBB", stream, start)
            shown[offset] = not hidden
            unread.add(Omission.GRAPHIC, sheet_kind == _CHART_SHEET and not hidden)
        elif kind == _PASSWORD:
            raise faults.encrypted()
        elif kind == _STRINGS:
            check_cell_count(struct.unpack_from("<II", stream, start)[1])
        elif kind == _FORMAT:
            formats.add(_PAIR.unpack_from(stream, start)[0])
        elif kind == _FILTER:
            unread.add(Omission.FILTER, is_shown)
        elif kind == _OBJECT and (reason := _OBJECTS.get(_PAIR.unpack_from(stream, start + 4)[0])):
            unread.add(reason, is_shown)
    return unread, formats


def _read_sheet(workbook: Workbook, source: Any, fonts: list[Font], formats: dict[int, str]) -> Sheet:
    sheet, book = Sheet(workbook, source.name), source.book
    sheet.hidden_rows = {number for number, row in source.rowinfo_map.items() if row.hidden}
    sheet.merges = [Merge(top, left, bottom - 1, right - 1) for top, bottom, left, right in source.merged_cells]
    for number, description in source.colinfo_map.items():
        if description.hidden or not description.width:
            sheet.hide_columns(number, number + 1)
    for row in range(source.nrows):
        kinds, values = source.row_types(row), source.row_values(row)
        for column in compress(count(), kinds):
            kind, value = kinds[column], values[column]
            if kind == xlrd.XL_CELL_BLANK:
                continue
            style = book.xf_list[source.cell_xf_index(row, column)]
            font, number_format = fonts[style.font_index], formats.get(style.format_key)
            if kind == xlrd.XL_CELL_ERROR:
                sheet.omit(row, column, Omission.ERROR)
            elif text := format_cell(
                bool(value) if kind == xlrd.XL_CELL_BOOLEAN else value, number_format, book.datemode
            ):
                if changes := source.rich_text_runlist_map.get((row, column)):
                    sheet.put_runs(row, column, list(_runs(value, [(0, style.font_index), *changes], fonts)))
                else:
                    sheet.put(row, column, text, font)
    return sheet


def _runs(text: str, changes: list[tuple[int, int]], fonts: list[Font]) -> Iterator[tuple[str, Font]]:
    """A change of font is placed by UTF-16 code units."""
    units = text.encode("utf-16-le", "surrogatepass")
    for (start, font), (stop, _next) in pairwise([*changes, (len(units), 0)]):
        yield units[2 * start : 2 * stop].decode("utf-16-le", "replace"), fonts[font]
