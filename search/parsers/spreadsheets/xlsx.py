"""Excel workbooks: each visible sheet as tables, with values as the sheet shows them.

The sheets' XML is read here, in one pass. openpyxl's streaming mode tells neither hidden rows nor merged cells, and
takes several times as long.
"""

import datetime
import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from lxml import etree

from search.core.blocks import Parsed
from search.parsers import limits
from search.parsers.archives import office_properties, open_archive
from search.parsers.elements import Element, by_name, integer, is_on, is_true, name_of, reference, value
from search.parsers.number_formats import BUILT_IN, format_cell
from search.parsers.ooxml.graphics import Graphics, is_hidden
from search.parsers.ooxml.parts import Package, Part
from search.parsers.pictures import Pictures
from search.parsers.spreadsheets.workbooks import Font, Merge, Sheet, Workbook, check_cell_count
from search.parsers.unread import Omission

Text = str | list[tuple[str, Font | None]]  # runs with no font of their own have the cell's

_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
_ADDRESS = re.compile(r"\$?([A-Za-z]{1,3})\$?(\d+)")
_VALUE_ENDS = (b"</v>", b"</is>", b":v></", b":is></")
_POSITIONS = {"superscript": 1, "subscript": -1}


class _Style(NamedTuple):
    number_format: str = ""
    font: Font = Font()


def parse(data: bytes) -> Parsed:
    archive = open_archive(data)
    main = Package(archive).main
    listing = main.xml()
    if name_of(listing) != "workbook":
        raise ValueError("not a workbook")
    shown = [entry for entry in listing.iterfind("{*}sheets/{*}sheet") if entry.get("state", "visible") == "visible"]
    parts = {part: entry.get("name", "") for entry in shown if (part := main.target(reference(entry)))}
    if len(parts) < len(shown):
        raise ValueError("a sheet is missing")
    check_cell_count(sum(map(_count_cells, parts)))
    reader = _Reader(main, listing)
    for part, name in parts.items():
        reader.read_sheet(part, name)
    unread = reader.workbook.unread.messages() + reader.graphics.pictures.unread
    return Parsed(reader.workbook.blocks, *office_properties(archive), unread)


class _Reader:
    def __init__(self, main: Part, listing: Element) -> None:
        self.workbook = Workbook()
        self.graphics = Graphics(Pictures(), self.workbook.unread)
        self.styles = _styles(main.related_xml("styles"))
        self.strings = [_text(item) for part in main.related("sharedStrings")[:1] for item in _stream(part, "si")]
        settings = {name: element.attrib for name, element in by_name(listing).items()}
        self.date1904 = is_true(settings.get("workbookPr", {}).get("date1904"))
        # A program that cannot calculate saves 0 for each result, and asks Excel to work them out.
        self.is_uncalculated = is_true(settings.get("calcPr", {}).get("fullCalcOnLoad"))

    def read_sheet(self, part: Part, name: str) -> None:
        sheet, number, is_filtered = Sheet(self.workbook, name), -1, False
        for element in _stream(part, "row", "col", "mergeCell", "filterColumn"):
            match name_of(element):
                case "row":
                    number = integer(element.get("r"), number + 2) - 1
                    if _is_collapsed(element, "ht"):
                        sheet.hidden_rows.add(number)
                    self._read_row(sheet, number, element)
                case "col" if _is_collapsed(element, "width"):
                    sheet.hide_columns(integer(element.get("min"), 1) - 1, integer(element.get("max")))
                case "mergeCell":
                    first, _colon, last = element.get("ref", "").partition(":")
                    sheet.merges.append(Merge(*_place(first), *_place(last or first)))
                case "filterColumn":
                    is_filtered = True
        is_filtered |= any(table.xml().find(".//{*}filterColumn") is not None for table in part.related("table"))
        self.workbook.unread.add(Omission.FILTER, is_filtered and bool(sheet.hidden_rows))
        self.workbook.unread.add(Omission.CELL_COMMENT, len(part.related_xml("comments").findall(".//{*}comment")))
        self.workbook.unread.add(Omission.OBJECT, len(part.related("oleObject") + part.related("package")))
        for drawing in part.related("drawing"):
            self._read_drawing(sheet, drawing)
        self.workbook.add(sheet)

    def _read_row(self, sheet: Sheet, number: int, row: Element) -> None:
        column = -1
        for cell in row:
            address = cell.get("r")
            column = _column(address.rstrip("0123456789")) if address else column + 1
            if len(cell):
                self._read_cell(sheet, number, column, cell)

    def _read_cell(self, sheet: Sheet, row: int, column: int, cell: Element) -> None:
        kind, style = cell.get("t"), self.styles.get(cell.get("s", "0")) or _Style()
        stored: Text = ""
        has_formula = False
        for child in cell:
            match name_of(child):
                case "v":
                    stored = child.text or stored
                case "is":
                    stored = _text(child)
                case "f":
                    has_formula = True
        if has_formula and ((not stored and kind != "str") or (stored == "0" and self.is_uncalculated)):
            sheet.omit(row, column, Omission.FORMULA)
            return
        if kind == "s" and isinstance(stored, str) and stored:
            stored = self.strings[int(stored)]
        if kind == "e":
            sheet.omit(row, column, Omission.ERROR)
        elif isinstance(stored, list):
            if format_cell("text", style.number_format):
                sheet.put_runs(row, column, [(text, font or style.font) for text, font in stored])
        elif stored:
            sheet.put(row, column, format_cell(_value(stored, kind), style.number_format, self.date1904), style.font)

    def _read_drawing(self, sheet: Sheet, drawing: Part) -> None:
        """A chart's values are on the sheets, where they are read once."""
        for anchor in drawing.xml().iterchildren("*"):
            corners = [
                (integer(corner.findtext("{*}row")), integer(corner.findtext("{*}col")))
                for corner in anchor.iterchildren("{*}from", "{*}to")
            ]
            if corners and not any(sheet.is_shown(*corner) for corner in corners):
                continue
            for chart in list(anchor.iter("{*}chart")):
                self.workbook.unread.add(Omission.GRAPHIC, not any(map(is_hidden, chart.iterancestors())))
                chart.tag = "counted"
            sheet.drawings += self.graphics.blocks(anchor, drawing)


def _count_cells(part: Part) -> int:
    """Many times quicker than reading them."""
    with part.package.archive.open(part.name) as stream:
        return sum(piece.count(end) for piece in iter(lambda: stream.read(limits.MB), b"") for end in _VALUE_ENDS)


def _stream(part: Part, *names: str) -> Iterator[Element]:
    """The elements of these names, each of which is dropped from memory after its turn."""
    with part.package.archive.open(part.name) as stream:
        tags = [f"{{*}}{name}" for name in names]
        for _event, element in etree.iterparse(
            stream, tag=tags, resolve_entities=False, remove_comments=True, remove_pis=True
        ):
            yield element
            element.clear()
            while element.getprevious() is not None:
                del element.getparent()[0]


def _styles(stylesheet: Element) -> dict[str, _Style]:
    own = {integer(one.get("numFmtId")): one.get("formatCode", "") for one in stylesheet.iterfind("{*}numFmts/*")}
    formats, fonts = BUILT_IN | own, dict(enumerate(map(_font, stylesheet.iterfind("{*}fonts/{*}font"))))
    return {
        str(at): _Style(
            formats.get(integer(style.get("numFmtId")), ""), fonts.get(integer(style.get("fontId")), Font())
        )
        for at, style in enumerate(stylesheet.iterfind("{*}cellXfs/{*}xf"))
    }


def _font(element: Element) -> Font:
    properties = by_name(element)
    name = value(properties.get("name")) or value(properties.get("rFont"))
    position = _POSITIONS.get(value(properties.get("vertAlign")), 0)
    return Font(name, is_on(properties.get("b")), is_on(properties.get("strike")), position)


def _text(item: Element) -> Text:
    """Without its phonetic guide."""
    runs: list[tuple[str, Font | None]] = []
    for child in item:
        if name_of(child) == "t":
            runs.append((_unescape(child.text or ""), None))
        elif name_of(child) == "r":
            properties = child.find("{*}rPr")
            runs.append((_unescape(child.findtext("{*}t", "")), None if properties is None else _font(properties)))
    return runs[0][0] if len(runs) == 1 and runs[0][1] is None else runs


def _unescape(text: str) -> str:
    return _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), text) if "_x" in text else text


def _value(stored: str, kind: str | None) -> object:
    try:
        match kind:
            case None | "n":
                return float(stored) if len(stored) < 16 or not stored.isdigit() else stored
            case "b":
                return is_true(stored)
            case "d":  # in strict files, where a time may come without a date
                return datetime.datetime.fromisoformat(stored if "-" in stored else f"1899-12-30T{stored.lstrip('T')}")
    except ValueError:
        return stored
    return _unescape(stored) if kind == "str" else stored


def _is_collapsed(element: Element, size: str) -> bool:
    return is_true(element.get("hidden")) or element.get(size) in ("0", "0.0")


def _place(address: str) -> tuple[int, int]:
    letters, number = _ADDRESS.findall(address)[0]
    return int(number) - 1, _column(letters)


@cache
def _column(letters: str) -> int:
    number = 0
    for letter in letters.strip("$").upper()[:4]:
        number = number * 26 + ord(letter) - ord("A") + 1
    return number - 1
