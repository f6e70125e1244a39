"""OpenDocument spreadsheets. A cell saves the text that it shows, so only dates are formatted again."""

import contextlib
import datetime
import re
import zipfile
from collections.abc import Iterator

from lxml import etree

from search.core.blocks import Block, Parsed
from search.parsers import limits
from search.parsers.archives import misnamed, open_archive, read_xml
from search.parsers.elements import Element, name_of
from search.parsers.number_formats import format_cell
from search.parsers.opendocument.package import Package
from search.parsers.opendocument.tables import count_of
from search.parsers.pictures import Pictures
from search.parsers.spreadsheets.ods_styles import DRAW, OFFICE, TABLE, TEXT, Styles
from search.parsers.spreadsheets.workbooks import (
    MAX_COLUMNS,
    Font,
    Merge,
    Sheet,
    Workbook,
    check_cell_count,
    visible_text,
)
from search.parsers.unread import Omission

_CALC_TYPE = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}value-type"
_LINK = "{http://www.w3.org/1999/xlink}href"
_READ = [OFFICE + "automatic-styles", *(TABLE + name for name in ("table", "table-column", "table-row", "shapes"))]
_SPACES = {"s": " ", "tab": " ", "line-break": "\n"}
_ERROR = re.compile(r"#[A-Z/0]+[!?]?|Err:\d+")


def parse(data: bytes) -> Parsed:
    archive = open_archive(data)
    package = Package(archive)
    if package.has("xl/workbook.xml"):
        raise misnamed(".xlsx")
    with archive.open("content.xml") as stream:  # many times quicker than reading the cells
        check_cell_count(sum(piece.count(b"office:value-type=") for piece in iter(lambda: stream.read(limits.MB), b"")))
    reader = _Reader(archive)
    if package.has("styles.xml"):
        reader.styles.add(read_xml(archive, "styles.xml"))
    reader.read()
    unread = reader.workbook.unread.messages() + reader.pictures.unread
    return Parsed(reader.workbook.blocks, *package.properties(), unread)


class _Reader:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.archive = archive
        self.workbook = Workbook()
        self.pictures = Pictures()
        self.styles = Styles()
        self._start_sheet()

    def _start_sheet(self) -> None:
        self.sheet = Sheet(self.workbook, "")
        self.column_styles: list[str] = []
        self.row = 0
        self.is_filtered = False

    def read(self) -> None:
        with self.archive.open("content.xml") as stream:
            for _event, element in etree.iterparse(
                stream, tag=_READ, resolve_entities=False, remove_comments=True, remove_pis=True
            ):
                table = (
                    element if element.tag == TABLE + "table" else next(element.iterancestors(TABLE + "table"), None)
                )
                if table is None:
                    self.styles.add(element)
                elif name_of(table.getparent()) != "spreadsheet":  # in a drawing, or the cache of a link
                    continue
                elif not self.styles.hides_sheet(table.get(TABLE + "style-name", "")):
                    self._read_part(element)
                if table is not None:
                    element.clear()

    def _read_part(self, element: Element) -> None:
        match name_of(element):
            case "table-column":
                start, count = len(self.column_styles), count_of(element, "columns-repeated")
                if element.get(TABLE + "visibility", "visible") != "visible":
                    self.sheet.hide_columns(start, start + count)
                style = element.get(TABLE + "default-cell-style-name", "")
                self.column_styles += [style] * min(count, MAX_COLUMNS - start)
            case "table-row":
                self._read_row(element)
            case "shapes":
                self._read_drawings(element)
            case "table":
                self.sheet.name = element.get(TABLE + "name", "")
                self.workbook.unread.add(Omission.FILTER, self.is_filtered)
                self.workbook.add(self.sheet)
                self._start_sheet()

    def _read_row(self, row: Element) -> None:
        """Empty rows and cells are repeated up to the sheet's edge, so only filled ones are counted out."""
        rows = range(self.row, self.row + count_of(row, "rows-repeated"))
        self.row, column = rows.stop, 0
        if (visibility := row.get(TABLE + "visibility", "visible")) != "visible":
            self.is_filtered |= visibility == "filter"
            if any(map(_is_filled, row)) or len(rows) <= MAX_COLUMNS:
                self.workbook.count_area(len(rows))
                self.sheet.hidden_rows.update(rows)
        for cell in row:
            columns = range(column, column + count_of(cell, "columns-repeated"))
            column = columns.stop
            if cell.tag == TABLE + "table-cell" and _is_filled(cell):
                check_cell_count(self.workbook.cells + len(rows) * len(columns))
                self.workbook.count_area(len(rows) * len(columns) - 1)  # even if they turn out to show nothing
                self._read_cell(cell, rows, columns, row.get(TABLE + "default-cell-style-name"))

    def _read_cell(self, cell: Element, rows: range, columns: range, row_style: str | None) -> None:
        height, width = count_of(cell, "rows-spanned"), count_of(cell, "columns-spanned")
        paragraphs = [child for child in cell if child.tag == TEXT + "p"]
        if len(paragraphs) < len(cell) and self.sheet.is_shown(rows[0], columns[0]):
            self._read_drawings(cell)
        omission = _omission(cell, paragraphs)
        for column in columns:
            style = cell.get(TABLE + "style-name") or row_style or "".join(self.column_styles[column : column + 1])
            runs = [] if omission else self._content(cell, paragraphs, style)
            for row in rows:
                if omission:
                    self.sheet.omit(row, column, omission)
                elif len(runs) == 1:
                    self.sheet.put(row, column, runs[0][0].strip(), runs[0][1])
                else:
                    self.sheet.put_runs(row, column, runs)
                if height > 1 or width > 1:
                    self.sheet.merges.append(Merge(row, column, row + height - 1, column + width - 1))

    def _content(self, cell: Element, paragraphs: list[Element], style: str) -> list[tuple[str, Font]]:
        font = self.styles.font(style)
        runs = [run for paragraph in paragraphs for run in (("\n", font), *self._runs(paragraph, font))][1:]
        if (kind := cell.get(OFFICE + "value-type", "string")) == "string" and paragraphs:
            return runs
        shown = " ".join("".join(text for text, _font in runs).split())
        if paragraphs and not shown:
            return []
        with contextlib.suppress(ValueError):
            shown = self._value(cell, kind, shown, style)
        return [(shown, font)]

    def _value(self, cell: Element, kind: str, shown: str, style: str) -> str:
        stored = cell.get(f"{OFFICE}{kind}-value") or cell.get(OFFICE + "value") or ""
        match kind:
            case "date":
                number_format = self.styles.date_format(style)
                return format_cell(datetime.datetime.fromisoformat(stored), number_format)
            case "boolean":
                return stored.upper() if shown.isalpha() or not shown else shown
            case "float" | "currency" | "percentage" if not shown:
                return format_cell(float(stored), "0.#############%" if kind == "percentage" else None)
            case "float" | "currency" | "percentage" if stored.startswith("-") and self.styles.lacks_minus(style):
                return f"-{shown}"
        return shown or stored

    def _runs(self, element: Element, font: Font) -> Iterator[tuple[str, Font]]:
        if element.text:
            yield element.text, font
        for child in element:
            if space := _SPACES.get(name_of(child)):
                yield space, font
            elif child.tag.startswith(TEXT):
                yield from self._runs(child, self.styles.font(child.get(TEXT + "style-name", ""), font))
            if child.tail:
                yield child.tail, font

    def _read_drawings(self, parent: Element) -> None:
        for child in parent:
            if child.tag == OFFICE + "annotation":
                self.workbook.unread.add(Omission.CELL_COMMENT)
            elif child.tag.startswith(DRAW) and child.get(DRAW + "display") != "none":
                self.sheet.drawings += self._drawing(child)

    def _drawing(self, shape: Element) -> Iterator[Block]:
        if shape.find(DRAW + "object") is not None:
            self.workbook.unread.add(Omission.GRAPHIC)
        elif shape.find(DRAW + "object-ole") is not None:
            self.workbook.unread.add(Omission.OBJECT)
        elif (image := shape.find(DRAW + "image")) is not None:
            try:
                picture = self.archive.read(image.get(_LINK, ""))
            except KeyError:  # a link
                self.workbook.unread.add(Omission.PICTURE)
            else:
                yield from self.pictures.read(picture)
        elif shape.tag in (DRAW + "g", DRAW + "a"):
            self._read_drawings(shape)
        else:
            lines = (visible_text(list(self._runs(paragraph, Font()))) for paragraph in shape.iter(TEXT + "p"))
            yield Block("text", " ".join(lines).strip())


def _is_filled(cell: Element) -> bool:
    return bool(len(cell) or cell.get(OFFICE + "value-type") or cell.get(TABLE + "formula"))


def _omission(cell: Element, paragraphs: list[Element]) -> Omission | None:
    if not cell.get(TABLE + "formula"):
        return None
    if cell.get(_CALC_TYPE) == "error" or any(_ERROR.fullmatch(paragraph.text or "") for paragraph in paragraphs):
        return Omission.ERROR
    return None if paragraphs or cell.get(OFFICE + "value-type") else Omission.FORMULA
