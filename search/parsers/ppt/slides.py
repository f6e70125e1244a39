"""The shapes of a .ppt file's slides as blocks."""

import struct
from bisect import bisect_left
from collections.abc import Iterator

from search.core.blocks import Block
from search.parsers import limits
from search.parsers.decks import Deck, in_reading_order, is_on_slide, shape_text
from search.parsers.decks.order import Box
from search.parsers.ppt.presentation import MASTERS, NOTES, SLIDES, Presentation, Sheet
from search.parsers.ppt.records import Type, extension, wide_text
from search.parsers.ppt.text import Text
from search.parsers.richtext.grids import Cell, GridRow, grid_blocks
from search.parsers.richtext.officeart import DRAWING, GROUP, SHAPE, Record, Shape
from search.parsers.unread import Omission

_UNIT = 914_400 / 576  # the file's, in those of a Box
_HIDDEN, _SHOWS_MASTER, _HAS_FOOTER = 0x4, 0x1, 0x20
_SLIDE_MARGINS, _FOOTER_TEXT = 3, 2
_TABLE = 0x39F
_PAGINATION, _MARGINS, _NOTES_BODY = (7, 8), (9, 10), (6, 12)  # PlaceholderEnum


class SlideReader:
    def __init__(self, presentation: Presentation, deck: Deck) -> None:
        self._presentation, self._deck = presentation, deck
        document = presentation.document
        size = document.find(Type.DOCUMENT_ATOM)
        self._size = _scaled(0, 0, size.number(0), size.number(4))
        self._margins = next(
            (each for each in document.children(Type.MARGINS) if each.instance == _SLIDE_MARGINS), None
        )
        self._masters, self._notes = presentation.sheets(MASTERS), presentation.sheets(NOTES)
        self._values: dict[int, str] = {}
        self._length = self._paragraphs = self._cells = 0

    def read(self) -> None:
        for page, slide in enumerate(self._presentation.sheets(SLIDES).values(), 1):
            if slide.record.type != Type.SLIDE:
                raise ValueError("A slide is missing.")
            if not slide.record.find(Type.SHOW_SETTINGS).number(10, 2) & _HIDDEN:
                self._slide(slide, page)

    def _slide(self, slide: Sheet, page: int) -> None:
        deck, settings = self._deck, slide.record.find(Type.SLIDE_ATOM)
        footer = _footer(next(slide.record.children(Type.MARGINS), self._margins))
        self._values = {Type.SLIDE_NUMBER: str(page)}
        shapes = [shape for shape in _shapes(slide) if _role(shape) not in _PAGINATION]
        # A title is put beside its slide in order to name the slide without showing.
        if title := next((shape for shape in shapes if _text(shape, slide).is_title), None):
            shapes.remove(title)
            deck.add_title(self._blocks(title, slide), page)
        deck.add(self._picture(Shape(slide.record.find(Type.DRAWING, DRAWING, SHAPE))), page)  # the background
        for shape in shapes:
            if not is_on_slide(_box(shape), self._size):
                has_content = shape.is_group or shape.picture_number or _text(shape, slide).characters
                deck.unread.add(Omission.OFF_SLIDE, int(bool(has_content)))
            elif _role(shape) in _MARGINS:
                deck.add_once(self._blocks(shape, slide), page)
            else:
                deck.add(self._blocks(shape, slide), page)
        deck.add_once([Block("text", footer)], page)
        self._values = {}
        if settings.number(20, 2) & _SHOWS_MASTER and (master := self._masters.pop(settings.number(12), None)):
            for shape in _shapes(master):
                if is_on_slide(_box(shape), self._size):
                    deck.add_once(self._fixed_text(shape, master), page)
        deck.unread.add(Omission.COMMENT, len(list(extension(slide.record, 10).children(Type.COMMENT))))
        if notes := self._notes.pop(settings.number(16), None):
            for shape in _shapes(notes):
                if _role(shape) in (0, *_NOTES_BODY):
                    deck.add(self._blocks(shape, notes), page)

    def _blocks(self, shape: Shape, sheet: Sheet) -> Iterator[Block]:
        if shape.is_group and shape.number(_TABLE) & 1:
            yield from self._table(shape, sheet)
        elif shape.is_group:
            for member in in_reading_order(shape.members(), _box):
                yield from self._blocks(member, sheet)
        elif shape.is_embedded_object or shape.record.find(Type.CLIENT_DATA, Type.OBJECT_REFERENCE).type:
            self._deck.unread.add(Omission.OBJECT)
        else:
            yield from self._text_blocks(shape, sheet)
            yield from self._picture(shape)

    def _fixed_text(self, shape: Shape, master: Sheet) -> Iterator[Block]:
        """A master's placeholders only prompt the author, and its pictures are decoration."""
        for member in in_reading_order(shape.members(), _box):
            yield from self._fixed_text(member, master)
        if not _role(shape):
            yield from self._text_blocks(shape, master)

    def _text_blocks(self, shape: Shape, sheet: Sheet) -> list[Block]:
        text = _text(shape, sheet)
        characters = text.characters
        self._length += len(characters)
        self._paragraphs += characters.count("\r")
        limits.check_text_length(self._length)
        if self._paragraphs > limits.MAX_LINES:
            raise limits.too_many_elements()
        if not characters:
            return [Block("text", shape.word_art)] if shape.word_art else []
        return shape_text(text.paragraphs(self._presentation.fonts, self._values, self._deck.unread))

    def _picture(self, shape: Shape) -> list[Block]:
        if shape.picture_number and shape.is_cropped:  # the file keeps what the author cut off
            self._deck.unread.add(Omission.CROPPED)
        elif picture := self._presentation.pictures.take(shape.picture_number):
            return self._deck.pictures.read(picture)
        return []

    def _table(self, table: Shape, sheet: Sheet) -> list[Block]:
        """A group of rectangles and the lines between them. A merged cell is one larger rectangle."""
        members = [(box, member) for member in table.members() if (box := _box(member)).height and box.width]
        tops = sorted({box.top for box, _member in members})
        rows: list[list[Cell]] = [[] for _top in tops]
        for box, member in sorted(members, key=lambda pair: pair[0].left):
            first, stop = bisect_left(tops, box.top), bisect_left(tops, box.top + box.height - 2 * _UNIT)
            self._cells += stop - first
            if self._cells > limits.MAX_LINES:
                raise limits.too_many_elements()
            rows[first].append(Cell(box.left, box.left + box.width, self._text_blocks(member, sheet)))
            for row in rows[first + 1 : stop]:
                row.append(Cell(box.left, box.left + box.width, [], continues=True))
        return grid_blocks([GridRow(cells) for cells in rows])


def _shapes(sheet: Sheet) -> list[Shape]:
    return in_reading_order(Shape(sheet.record.find(Type.DRAWING, DRAWING, GROUP)).members(), _box)


def _role(shape: Shape) -> int:
    """The type of a placeholder, and 0 for any other shape."""
    return shape.record.find(Type.CLIENT_DATA, Type.PLACEHOLDER).number(4, 1)


def _text(shape: Shape, sheet: Sheet) -> Text:
    box = shape.record.find(Type.CLIENT_TEXT)
    reference = box.find(Type.OUTLINE_REFERENCE)
    records = sheet.outline.get(reference.number(), []) if reference.type else box.children()
    return Text([*records, *extension(shape.record.find(Type.CLIENT_DATA), 9).children(Type.TEXT_NUMBERING)])


def _footer(margins: Record | None) -> str:
    if margins is None or not margins.find(Type.MARGINS_ATOM).number(2, 2) & _HAS_FOOTER:
        return ""
    return "".join(wide_text(text) for text in margins.children(Type.STRING) if text.instance == _FOOTER_TEXT)


def _box(shape: Shape) -> Box:
    if len(anchor := shape.record.find(Type.CHILD_ANCHOR).body) == 16:
        return _scaled(*struct.unpack("<4i", anchor))
    if len(anchor := shape.record.find(Type.CLIENT_ANCHOR).body) not in (8, 16):
        return Box()
    top, left, right, bottom = struct.unpack("<4h" if len(anchor) == 8 else "<4i", anchor)
    return _scaled(left, top, right, bottom)


def _scaled(left: int, top: int, right: int, bottom: int) -> Box:
    return Box(*(round(length * _UNIT) for length in (top, left, bottom - top, right - left)))
