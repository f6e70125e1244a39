"""A Word file's paragraphs and tables as blocks, in its body, headers, footers, notes and text boxes."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from search.core.blocks import Block
from search.parsers.docx.imports import WordFile, parse_chunk
from search.parsers.docx.inline import Line, find_shown
from search.parsers.docx.numbering import Numbering
from search.parsers.docx.styles import BODY_TEXT, Style, Styles
from search.parsers.elements import Element, attribute, by_name, integer, is_on, name_of, reference, value
from search.parsers.ooxml.graphics import Graphics
from search.parsers.ooxml.parts import Part, check_kind
from search.parsers.richtext.documents import Document
from search.parsers.richtext.grids import Cell, GridRow, grid_blocks
from search.parsers.richtext.paragraphs import Paragraph
from search.parsers.typography.runs import close_gaps
from search.parsers.unread import Omission

MAX_COLUMNS = 64


class _Place(NamedTuple):
    part: Part
    story: str = "body"
    is_margin: bool = False
    table_style: Style | None = None


class Reader:
    def __init__(self, file: WordFile, document: Document, graphics: Graphics) -> None:
        self.file = file
        self.document = document
        self.graphics = graphics
        self.unread = graphics.unread
        self.styles = Styles(file.main.related_xml("styles"))
        self.numbering = Numbering(file.main.related_xml("numbering"), self.styles)
        self._notes = {
            (f"{kind}Reference", attribute(note, "id")): (note, part)
            for kind in ("footnote", "endnote")
            for part in file.main.related(f"{kind}s")[:1]
            for note in part.xml().iterchildren("*")
        }
        self._read_chunks: set[Part] = set()

    def read(self) -> list[Block]:
        """The body. Headers, footers and notes go to the document."""
        root = self.file.main.xml()
        check_kind(root, ".docx")
        for part in dict.fromkeys(self._margins(root)):
            self.document.add_margin(list(self._blocks(part.xml(), _Place(part, part.name, is_margin=True))))
        return list(self._blocks(root, _Place(self.file.main)))

    def _margins(self, root: Element) -> Iterator[Part]:
        """A section inherits those that it lacks. The file keeps a first or even page's after they are switched off."""
        has_even = is_on(self.file.main.related_xml("settings").find("{*}evenAndOddHeaders"))
        current: dict[tuple[str, str], Part | None] = {}
        for section in root.iter("{*}sectPr"):
            if next(section.iterancestors("{*}sectPrChange", "{*}pPrChange"), None) is not None:
                continue
            shown = {"default": True, "even": has_even, "first": is_on(section.find("{*}titlePg"))}
            for margin in section.iterchildren("{*}headerReference", "{*}footerReference"):
                if (pages := attribute(margin, "type") or "default") in shown:
                    current[name_of(margin), pages] = self.file.main.target(reference(margin))
            yield from (part for (_side, pages), part in current.items() if part and shown[pages])

    def _blocks(self, parent: Element, place: _Place) -> Iterator[Block]:
        for element in find_shown(parent, "p", "tbl", "altChunk"):
            match name_of(element):
                case "p":
                    yield from self._paragraph(element, place)
                case "tbl":
                    yield from self._table(element, place)
                case _:
                    yield from self._chunk(place.part.target(reference(element)))

    def _paragraph(self, element: Element, place: _Place) -> Iterator[Block]:
        properties = by_name(element.find("{*}pPr"))
        style = self.styles.paragraph_style(value(properties.get("pStyle")))
        outer = (place.table_style, style) if place.table_style else (style,)
        line = Line(self.styles, outer, self.unread, self._note_mark, is_margin=place.is_margin)
        runs, mark = line.read(element), by_name(properties.get("rPr"))
        is_gone = "del" in mark or "moveFrom" in mark or ("sectPr" in properties and not runs)
        label = None if is_gone else self.numbering.next_label(place.story, style, properties.get("numPr"))
        outline = integer(value(properties.get("outlineLvl")) or style.outline_level, BODY_TEXT)
        level = outline + 1 if 0 <= outline < BODY_TEXT else 0
        paragraph = Paragraph(runs, style=style.role, outline_level=level, label=label)
        blocks = self.document.paragraph_blocks(paragraph)
        if label and not runs and place.table_style and not self.styles.run_format(outer, mark).toggles:
            blocks = [Block("text", label)]  # a column that numbers the rows
        for block in self._counted(blocks):
            yield replace(block, text=self.unread.mark_symbols(close_gaps(block.text)))
        for drawing in line.drawings:
            yield from self._drawing(drawing, place)

    def _drawing(self, drawing: Element, place: _Place) -> Iterator[Block]:
        box = place._replace(story=f"boxes in {place.part.name}", table_style=None)
        for block in self.graphics.blocks(drawing, place.part, lambda content: self._blocks(content, box)):
            if block.text:
                yield block

    def _table(self, table: Element, place: _Place) -> list[Block]:
        place = place._replace(table_style=self.styles.get(value(table, "{*}tblPr/{*}tblStyle")))
        grid = []
        for row in find_shown(table, "tr"):
            properties = by_name(row.find("{*}trPr"))
            if "del" in properties or is_on(properties.get("hidden")):
                continue
            cells = self._cells(row, _columns(properties.get("gridBefore"), 0), place)
            if any(cell.blocks for cell in cells) or next(row.iter("{*}t"), None) is None:
                grid.append(GridRow(cells, is_on(properties.get("tblHeader"))))
        return grid_blocks(grid)

    def _cells(self, row: Element, left: int, place: _Place) -> list[Cell]:
        cells: list[Cell] = []
        for cell in find_shown(row, "tc"):
            properties = by_name(cell.find("{*}tcPr"))
            right = left + max(1, _columns(properties.get("gridSpan"), 1))
            if cells and _continues(properties.get("hMerge")):
                cells[-1] = cells[-1]._replace(right=right)
            else:
                blocks = [] if "cellDel" in properties else list(self._blocks(cell, place))
                cells.append(Cell(left, right, blocks, _continues(properties.get("vMerge"))))
            left = right
        return cells

    def _note_mark(self, mark: Element) -> str:
        """A note is read where its mark shows, so that one on hidden or deleted text stays out."""
        if (found := self._notes.pop((name_of(mark), attribute(mark, "id")), None)) is None:
            return ""
        note, part = found
        return self.document.add_note(list(self._blocks(note, _Place(part, part.name))))

    def _chunk(self, part: Part | None) -> list[Block]:
        if part is None:
            self.unread.add(Omission.LINK)
            return []
        if part in self._read_chunks:
            return []
        self._read_chunks.add(part)
        if imported := self.file.imported.get(part):
            return Reader(imported, self.document, self.graphics).read()
        if (parsed := parse_chunk(part, self.document.pictures)) is None:
            self.unread.add(Omission.OBJECT)
            return []
        self.unread.inherited += parsed.unread
        return self._counted(parsed.blocks)

    def _counted(self, blocks: list[Block]) -> list[Block]:
        for block in blocks:
            self.document.count_text(block.text)
        return blocks


def _columns(count: Element | None, default: int) -> int:
    return min(max(integer(value(count), default), 0), MAX_COLUMNS)


def _continues(merge: Element | None) -> bool:
    return merge is not None and value(merge) != "restart"
