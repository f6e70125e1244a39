"""One slide's shapes as blocks."""

from collections.abc import Iterator

from search.core.blocks import Block
from search.parsers.decks import Deck, in_reading_order, is_on_slide, shape_text
from search.parsers.decks.order import Box
from search.parsers.elements import Element, integer, is_true, name_of
from search.parsers.ooxml.graphics import Graphics, is_hidden
from search.parsers.ooxml.parts import Part
from search.parsers.pptx.layouts import TITLES, Layout, role_of
from search.parsers.pptx.lists import paragraphs
from search.parsers.richtext.grids import Cell, GridRow, grid_blocks
from search.parsers.unread import Omission

_SHAPES = ("{*}sp", "{*}grpSp", "{*}graphicFrame", "{*}pic", "{*}contentPart")
_OFF = ("0", "false")
_PAGINATION = ("dt", "sldNum")
_MARGINS = ("hdr", "ftr")


class SlideReader:
    def __init__(self, presentation: Element, deck: Deck) -> None:
        self.deck, self.unread = deck, deck.unread
        self.graphics = Graphics(deck.pictures, deck.unread)
        size = next(presentation.iterchildren("{*}sldSz"), presentation)
        self.size = Box(width=integer(size.get("cx")), height=integer(size.get("cy")))
        self._layouts: dict[Part, Layout] = {}
        self._read_parts: set[Part] = set()

    def read(self, part: Part, page: int) -> None:
        slide = part.xml()
        if slide.get("show") in _OFF:
            return
        layout = self._layout(part, "slideLayout")
        shapes = []
        for shape in _shapes(slide.find("{*}cSld/{*}spTree"), layout):
            # A title is put beside its slide in order to name the slide without showing.
            if role_of(shape) in TITLES or is_on_slide(_box(shape, layout), self.size):
                shapes.append(shape)
            elif shape.findtext(".//{*}t") or name_of(shape) in ("pic", "graphicFrame"):
                self.unread.add(Omission.OFF_SLIDE)
        if (title := next((shape for shape in shapes if role_of(shape) in TITLES), None)) is not None:
            shapes.remove(title)
            self.deck.add_title(self._shape(title, part, layout), page)
        for background in slide.iterfind("{*}cSld/{*}bg"):
            self.deck.add(self.graphics.blocks(background, part), page)
        for shape in shapes:
            add = self.deck.add_once if role_of(shape) in _MARGINS else self.deck.add
            add(self._shape(shape, part, layout), page)
        self.deck.add_once(self._inherited_text(slide, layout), page)
        for comments in filter(self._is_new, part.related("comments")):
            self.unread.add(Omission.COMMENT, len(comments.xml().findall("{*}cm")))
        for notes in filter(self._is_new, part.related("notesSlide")):
            for shape in _shapes(notes.xml().find("{*}cSld/{*}spTree"), None):
                if role_of(shape) in ("body", ""):
                    self.deck.add(self._shape(shape, notes, None), page)

    def _shape(self, shape: Element, part: Part, layout: Layout | None) -> Iterator[Block]:
        if name_of(shape) == "grpSp":
            for member in _shapes(shape, layout):
                yield from self._shape(member, part, layout)
        elif (table := shape.find("{*}graphic/{*}graphicData/{*}tbl")) is not None:
            yield from self._table(table)
        elif name_of(shape) != "sp":
            yield from self.graphics.blocks(shape, part)
        elif role_of(shape) not in _PAGINATION:
            yield from self._text(shape, layout.list_styles(shape) if layout else [])
            for fill in shape.iterfind("{*}spPr/{*}blipFill"):
                yield from self.graphics.blocks(fill, part)

    def _text(self, parent: Element, styles: list[Element]) -> list[Block]:
        body = parent.find("{*}txBody")
        return [] if body is None else shape_text(paragraphs(body, styles, self.unread))

    def _table(self, table: Element) -> list[Block]:
        grid = []
        for row in table.iterchildren("{*}tr"):
            cells: list[Cell] = []
            for column, cell in enumerate(row.iterchildren("{*}tc")):
                if cells and is_true(cell.get("hMerge")):
                    cells[-1] = cells[-1]._replace(right=column + 1)
                else:
                    cells.append(Cell(column, column + 1, self._text(cell, []), is_true(cell.get("vMerge"))))
            grid.append(GridRow(cells))
        has_header = any(is_true(properties.get("firstRow")) for properties in table.iterchildren("{*}tblPr"))
        return grid_blocks(grid, expect_header=has_header)

    def _inherited_text(self, slide: Element, layout: Layout | None) -> Iterator[Block]:
        """A layout's placeholders only prompt the author, and its pictures are decoration."""
        if layout is None or slide.get("showMasterSp") in _OFF:
            return
        if self._is_new(layout.part):
            for shape in _shapes(layout.root.find("{*}cSld/{*}spTree"), None):
                if is_on_slide(_box(shape, None), self.size):
                    yield from self._fixed_text(shape)
            yield from self._inherited_text(layout.root, layout.master)

    def _fixed_text(self, shape: Element) -> Iterator[Block]:
        for member in _shapes(shape, None):
            yield from self._fixed_text(member)
        if not role_of(shape):
            for field in shape.findall("{*}txBody/{*}p/{*}fld"):  # the slide's number, or today's date
                field.clear()
            yield from self._text(shape, [])

    def _layout(self, part: Part, kind: str) -> Layout | None:
        if not (parts := part.related(kind)):
            return None
        if parts[0] not in self._layouts:
            master = self._layout(parts[0], "slideMaster") if kind == "slideLayout" else None
            self._layouts[parts[0]] = Layout(parts[0], master)
        return self._layouts[parts[0]]

    def _is_new(self, part: Part) -> bool:
        is_new = part not in self._read_parts
        self._read_parts.add(part)
        return is_new


def _shapes(group: Element | None, layout: Layout | None) -> list[Element]:
    shown = [] if group is None else [shape for shape in group.iterchildren(*_SHAPES) if not is_hidden(shape)]
    return in_reading_order(shown, lambda shape: _box(shape, layout))


def _box(shape: Element, layout: Layout | None) -> Box:
    for source in layout.lineage(shape) if layout else [shape]:
        for holder in (source, *source.iterchildren("{*}spPr", "{*}grpSpPr")):
            offset, extent = holder.find("{*}xfrm/{*}off"), holder.find("{*}xfrm/{*}ext")
            if offset is not None and extent is not None:
                return Box(*map(integer, (offset.get("y"), offset.get("x"), extent.get("cy"), extent.get("cx"))))
    return Box()
