"""One description of a workbook, saved as .xlsx, .xls or .ods."""

import struct
from dataclasses import dataclass, field
from xml.sax.saxutils import escape

import openpyxl
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter

from tests.search.parsers.builders import saved, zipped
from tests.search.parsers.compound_files import compound_file

FONTS = ["plain", "bold", "struck", "raised", "symbol"]
ERROR = "#DIV/0!"


@dataclass
class Number:
    value: float
    format: str
    shown: str  # which only OpenDocument saves


@dataclass
class Sheet:
    """A cell is None, text, a number, a `Number`, or a list of runs: pairs of text and one of `FONTS`."""

    rows: list
    name: str = "Sheet1"
    is_hidden: bool = False
    hidden_rows: list = field(default_factory=list)
    hidden_columns: list = field(default_factory=list)
    merges: list = field(default_factory=list)  # top, left, bottom and right, from 0

    def cells(self):
        return [(r, c, cell) for r, row in enumerate(self.rows) for c, cell in enumerate(row) if cell is not None]


def xlsx(*sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for sheet in sheets:
        page = book.create_sheet(sheet.name)
        page.sheet_state = "hidden" if sheet.is_hidden else "visible"
        for row, column, content in sheet.cells():
            _fill_xlsx_cell(page.cell(row + 1, column + 1), content)
        for row in sheet.hidden_rows:
            page.row_dimensions[row + 1].hidden = True
        for column in sheet.hidden_columns:
            page.column_dimensions[get_column_letter(column + 1)].hidden = True
        for merge in sheet.merges:
            page.merge_cells(None, *(index + 1 for index in merge))
    return saved(book)


def _fill_xlsx_cell(cell, content):
    match content:
        case Number():
            cell.value, cell.number_format = content.value, content.format
        case [(text, font)]:
            cell.value, cell.font = text, Font(**_xlsx_font(font, "name"))
        case list():
            cell.value = CellRichText(*(TextBlock(InlineFont(**_xlsx_font(f, "rFont")), text) for text, f in content))
        case _:
            cell.value = content


def _xlsx_font(font, name_key):
    look = {"b": font == "bold", "strike": font == "struck", "vertAlign": "superscript" if font == "raised" else None}
    return {name_key: "Symbol" if font == "symbol" else "Arial", **look}


def xls(*sheets):
    """In the records of Excel 97 ([MS-XLS] 2.4)."""
    cells = [cell for sheet in sheets for *_place, cell in sheet.cells()]
    formats = list(dict.fromkeys(cell.format for cell in cells if isinstance(cell, Number)))
    strings = [cell for cell in cells if isinstance(cell, str | list) and cell != ERROR]
    styles = [(_font_index(font), 0) for font in FONTS] + [(0, 164 + at) for at in range(len(formats))]
    opening = [
        _beginning(0x05),
        *map(_xls_font, FONTS),
        *(record(0x41E, "H", 164 + at, tail=_string(code, "H")) for at, code in enumerate(formats)),
        *(record(0xE0, "HHH14x", font, code, 0xFFF4) for font, code in styles),
        record(0xFC, "II", len(strings), len(strings), tail=b"".join(map(_shared_string, strings))),
    ]
    bodies = [b"".join(_xls_sheet(sheet, formats, strings)) for sheet in sheets]
    offset = sum(map(len, opening)) + sum(len(_entry(sheet, 0)) for sheet in sheets) + len(record(0x0A))
    for sheet, body in zip(sheets, bodies, strict=True):
        opening.append(_entry(sheet, offset))
        offset += len(body)
    return compound_file({"Workbook": b"".join([*opening, record(0x0A), *bodies])})


def record(kind, layout="", *values, tail=b""):
    content = struct.pack(f"<{layout}", *values) + tail
    return struct.pack("<HH", kind, len(content)) + content


def _beginning(kind):
    return record(0x809, "HH12x", 0x600, kind)


def _entry(sheet, offset):
    return record(0x85, "IBB", offset, sheet.is_hidden, 0, tail=_string(sheet.name, "B"))


def _string(text, length):
    return struct.pack(f"<{length}B", len(text), 1) + text.encode("utf-16-le")


def _font_index(font):
    """The format has no font number 4."""
    return FONTS.index(font) + (FONTS.index(font) > 3)


def _xls_font(font):
    look = (8 * (font == "struck"), 0x7FFF, 700 if font == "bold" else 400, font == "raised")
    return record(0x31, "5H4x", 200, *look, tail=_string("Symbol" if font == "symbol" else "Arial", "B"))


def _shared_string(cell):
    if isinstance(cell, str) or len(cell) == 1:
        return _string(cell if isinstance(cell, str) else cell[0][0], "H")
    text, changes = "", b""
    for piece, font in cell:
        changes += struct.pack("<HH", len(text), _font_index(font))
        text += piece
    return struct.pack("<HBH", len(text), 9, len(cell)) + text.encode("utf-16-le") + changes


def _xls_sheet(sheet, formats, strings):
    yield _beginning(0x10)
    yield from (record(0x7D, "6H", column, column, 2048, 0, 1, 0) for column in sheet.hidden_columns)
    yield from (record(0x208, "4H4xI", row, 0, 0, 255, 0x120) for row in sheet.hidden_rows)
    for row, column, cell in sheet.cells():
        if isinstance(cell, Number):
            yield record(0x203, "3Hd", row, column, len(FONTS) + formats.index(cell.format), cell.value)
        elif cell == ERROR or isinstance(cell, bool):
            yield record(0x205, "3HBB", row, column, 0, 7 if cell == ERROR else cell, cell == ERROR)
        elif isinstance(cell, str | list):
            style = 0 if isinstance(cell, str) else FONTS.index(cell[0][1])
            yield record(0xFD, "3HI", row, column, style, strings.index(cell))
        else:
            yield record(0x203, "3Hd", row, column, 0, cell)
    yield from (record(0xE5, "5H", 1, top, bottom, left, right) for top, left, bottom, right in sheet.merges)
    yield record(0x0A)


_ODS_FONTS = {
    "bold": 'fo:font-weight="bold"',
    "struck": 'style:text-line-through-style="solid"',
    "raised": 'style:text-position="super 58%"',
    "symbol": 'style:font-name="Symbol"',
}
_PREFIXES = {"draw": "drawing", "number": "datastyle", "fo": "xsl-fo-compatible"}
_NAMESPACES = " ".join(
    f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{_PREFIXES.get(prefix, prefix)}:1.0"'
    for prefix in ("office", "table", "text", "style", *_PREFIXES)
)


def ods(*sheets):
    styles = "".join(
        f'<style:style style:name="{name}"><style:text-properties {look}/></style:style>'
        for name, look in _ODS_FONTS.items()
    )
    hidden = '<style:style style:name="hidden"><style:table-properties table:display="false"/></style:style>'
    return ods_package("".join(map(_ods_table, sheets)), styles + hidden)


def ods_package(tables, styles="", extra=()):
    content = (
        f"<office:document-content {_NAMESPACES}><office:automatic-styles>{styles}</office:automatic-styles>"
        f"<office:body><office:spreadsheet>{tables}</office:spreadsheet></office:body></office:document-content>"
    )
    return zipped({"mimetype": "application/vnd.oasis.opendocument.spreadsheet", "content.xml": content, **dict(extra)})


def _ods_table(sheet):
    def visibility(is_hidden):
        return f'table:visibility="{"collapse" if is_hidden else "visible"}"'

    width = max(map(len, sheet.rows))
    parts = [f"<table:table-column {visibility(at in sheet.hidden_columns)}/>" for at in range(width)]
    for number, row in enumerate(sheet.rows):
        cells = "".join(_ods_cell(cell, number, column, sheet.merges) for column, cell in enumerate(row))
        parts.append(f"<table:table-row {visibility(number in sheet.hidden_rows)}>{cells}</table:table-row>")
    style = "hidden" if sheet.is_hidden else "shown"
    return f'<table:table table:name="{sheet.name}" table:style-name="{style}">{"".join(parts)}</table:table>'


def _ods_cell(cell, row, column, merges):
    attributes = 'office:value-type="string"'
    match cell:
        case None:
            return "<table:table-cell/>"
        case bool():
            attributes, text = f'office:value-type="boolean" office:boolean-value="{str(cell).lower()}"', cell
        case Number():
            attributes, text = f'office:value-type="float" office:value="{cell.value}"', cell.shown
        case int() | float():
            attributes, text = f'office:value-type="float" office:value="{cell}"', cell
        case list():
            text = "".join(f'<text:span text:style-name="{font}">{escape(run)}</text:span>' for run, font in cell)
        case _:
            attributes, text = attributes + (' table:formula="of:=1/0"' if cell == ERROR else ""), escape(cell)
    for top, left, bottom, right in merges:
        if (top, left) == (row, column):
            attributes += f' table:number-rows-spanned="{bottom - top + 1}"'
            attributes += f' table:number-columns-spanned="{right - left + 1}"'
    return f"<table:table-cell {attributes}><text:p>{text}</text:p></table:table-cell>"
