"""An OpenDocument presentation: each slide's title, shapes and notes. Hidden slides are left out."""

import re
from collections.abc import Iterator

from search.core.blocks import Block, Parsed
from search.parsers import limits
from search.parsers.decks import Deck, SlideParagraph, in_reading_order, is_on_slide, shape_text
from search.parsers.decks.order import Box
from search.parsers.elements import Element, integer, name_of
from search.parsers.opendocument.drawings import Drawings, is_shape
from search.parsers.opendocument.inline import Inline
from search.parsers.opendocument.lists import Lists
from search.parsers.opendocument.package import Package, attributes
from search.parsers.opendocument.styles import Look, Styles
from search.parsers.opendocument.tables import Tables
from search.parsers.richtext.grids import grid_blocks
from search.parsers.richtext.lists import LEVELS, Level
from search.parsers.typography.runs import shown_run
from search.parsers.unread import Omission

_UNITS = {"cm": 360_000, "mm": 36_000, "in": 914_400, "pt": 12_700, "pc": 152_400, "px": 9525}  # in those of a Box
_LENGTH = re.compile(rf"(-?\d{{0,9}}\.?\d{{1,20}})({'|'.join(_UNITS)})")
_TRANSLATION = re.compile(r"translate ?\(([^\s,]+)[\s,]+([^\s)]+)")
_PAGINATION = ("date-time", "page-number")
_MARGINS = ("header", "footer")


def read_slides(package: Package, content: Element, body: Element) -> Parsed:
    shared, deck = package.xml("styles.xml"), Deck()
    drawings = Drawings(package, shared, content, deck.pictures, deck.unread)
    slides, masters = _Reader(shared, content, drawings), _Reader(shared, shared, drawings)
    masters.inline.page_number = ""
    unread_masters = {attributes(page).get("name"): page for page in shared.iterfind("{*}master-styles/{*}master-page")}
    sizes = {name: _size(page, masters.styles) for name, page in unread_masters.items()}
    margins = {(name_of(each), attributes(each).get("name")): each.text or "" for each in body}
    pages = body.findall("{*}page")
    if len(pages) > limits.MAX_PAGES:
        raise limits.too_many_elements()
    for number, page in enumerate(pages, 1):
        stated = attributes(page)
        style = slides.styles.properties("drawing-page", stated.get("style-name", ""))
        if style.get("visibility") == "hidden":
            continue
        slides.inline.page_number = str(number)
        size = sizes.get(stated.get("master-page-name"), Box())
        _read_slide(page, number, size, slides, deck)
        deck.add(drawings.fill(style, slides.styles), number)
        for side in _MARGINS:
            if style.get(f"display-{side}") != "false":
                deck.add_once(
                    [Block("text", margins.pop((f"{side}-decl", stated.get(f"use-{side}-name")), ""))], number
                )
        if style.get("background-objects-visible") != "false" and stated.get("master-page-name") in unread_masters:
            for shape in masters.shapes(unread_masters.pop(stated["master-page-name"])):
                if is_on_slide(_box(shape), size):
                    deck.add_once(masters.fixed_text(shape), number)
        for notes in page.iterfind("{*}notes"):
            for shape in slides.shapes(notes):
                if _role(shape) in ("notes", ""):
                    deck.add(slides.blocks(shape), number)
    return deck.parsed(*package.properties())


def _read_slide(page: Element, number: int, size: Box, reader: "_Reader", deck: Deck) -> None:
    """A title is put beside its slide in order to name the slide without showing."""
    shapes = [shape for shape in reader.shapes(page) if _role(shape) not in _PAGINATION]
    if (title := next((shape for shape in shapes if _role(shape) == "title"), None)) is not None:
        shapes.remove(title)
        deck.add_title(reader.blocks(title), number)
    for shape in shapes:
        if not is_on_slide(_box(shape), size):
            deck.unread.add(Omission.OFF_SLIDE, int(name_of(shape) == "frame" or any(shape.itertext())))
        elif _role(shape) in _MARGINS:
            deck.add_once(reader.blocks(shape), number)
        else:
            deck.add(reader.blocks(shape), number)
    deck.unread.add(Omission.COMMENT, len(page.findall("{*}annotation")))


class _Reader:
    def __init__(self, shared: Element, part: Element, drawings: Drawings) -> None:
        self.styles, self._drawings = Styles(shared, part), drawings
        self._lists, self._tables = Lists(self.styles), Tables()
        self.inline = Inline(part, self.styles, drawings, lambda _note: "")

    def shapes(self, parent: Element) -> list[Element]:
        return in_reading_order(
            [each for each in parent if is_shape(each) and not self._drawings.is_hidden(each)], _box
        )

    def blocks(self, shape: Element) -> list[Block]:
        if name_of(shape) == "g":
            return [block for member in self.shapes(shape) for block in self.blocks(member)]
        return self._drawings.blocks(shape, self.styles, self._text)

    def fixed_text(self, shape: Element) -> list[Block]:
        """A master's placeholders only prompt the author, and its pictures are decoration."""
        if name_of(shape) == "g":
            return [block for member in self.shapes(shape) for block in self.fixed_text(member)]
        return [] if _role(shape) else self._text(next(shape.iterchildren("{*}text-box"), shape), shape)

    def _text(self, parent: Element, shape: Element) -> list[Block]:
        if (table := parent.find("{*}table")) is not None:
            grid = self._tables.grid(table, lambda cell: self._text(cell, cell))
            return grid_blocks(grid, expect_header=attributes(table).get("use-first-row-styles") == "true")
        name, look = attributes(shape).get("style-name", ""), Look()
        for family in ("table-cell", "graphic", "presentation"):
            look = self.styles.look(family, name, look)
        return shape_text(self._paragraphs(parent, look, "", -1))

    def _paragraphs(self, parent: Element, look: Look, style: str, depth: int) -> Iterator[SlideParagraph]:
        """Of a shape, whose `depth` is -1, or of a list's item."""
        level = self._lists.levels(style).get(depth, Level()) if name_of(parent) == "list-item" else None
        restart = integer(start) if (start := attributes(parent).get("start-value")) else None
        for element in parent:
            if name_of(element) == "list":
                inner = attributes(element).get("style-name", style)
                for item in element:
                    yield from self._paragraphs(item, look, inner, min(depth + 1, LEVELS - 1))
            elif name_of(element) in ("p", "h"):
                text = shown_run(self.inline.line(element, look).runs, self._drawings.unread).text
                yield SlideParagraph(text, max(depth, 0), level, restart)
                level = restart = None


def _role(shape: Element) -> str:
    return attributes(shape).get("class", "")


def _size(master: Element, styles: Styles) -> Box:
    layout = styles.properties("page-layout", attributes(master).get("page-layout-name", ""))
    return Box(height=_length(layout.get("page-height")), width=_length(layout.get("page-width")))


def _box(shape: Element) -> Box:
    if name_of(shape) in ("g", "a"):
        boxes = [_box(member) for member in shape if is_shape(member)] or [Box()]
        top, left = min(box.top for box in boxes), min(box.left for box in boxes)
        bottom, right = max(box.top + box.height for box in boxes), max(box.left + box.width for box in boxes)
        return Box(top, left, bottom - top, right - left)
    stated = attributes(shape)
    x, y = stated.get("x", stated.get("x1")), stated.get("y", stated.get("y1"))
    if turned := _TRANSLATION.search(stated.get("transform", "")):
        x, y = turned.groups()
    return Box(*map(_length, (y, x, stated.get("height"), stated.get("width"))))


def _length(text: str | None) -> int:
    length = _LENGTH.fullmatch(text or "")
    return round(float(length[1]) * _UNITS[length[2]]) if length else 0
