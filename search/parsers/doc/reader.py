"""The text of a .doc file, as Word shows it."""

import re
from dataclasses import dataclass

from search.core.blocks import Block
from search.parsers import limits
from search.parsers.doc.binary import Part, WordFile, number, spans
from search.parsers.doc.lists import read_lists
from search.parsers.doc.objects import anchored_shapes, form_value, inline_picture
from search.parsers.doc.properties import Properties, Sprm, modified, row_layout
from search.parsers.doc.styles import Styles
from search.parsers.doc.text import Text
from search.parsers.richtext.documents import PAGE_NUMBER, Document
from search.parsers.richtext.fields import MAX_INSTRUCTION_CHARS, PAGE_FIELDS, drawn_text, field_name
from search.parsers.richtext.officeart import PictureStore, Shape
from search.parsers.richtext.paragraphs import Paragraph
from search.parsers.richtext.stories import Story
from search.parsers.typography.runs import MIN_RAISE, OBJECT_MARK, Run, shown_run
from search.parsers.typography.symbol_fonts import symbol_text
from search.parsers.unread import Omission, Unread

_PICTURE, _COMMENT, _CELL_END, _SHAPE, _BREAK = "\x01", "\x05", "\x07", "\x08", "\x0c"
_FIELD_START, _FIELD_RESULT, _FIELD_END = "\x13", "\x14", "\x15"
_PARAGRAPH_END = re.compile("[\r\x07\x0c]")
_TOKEN = re.compile("[^\x00-\x08\x13-\x15]+|.")
_CHARACTERS = str.maketrans({"\x0b": "\n", _BREAK: "\n", "\x0e": " ", "\x1e": "-", "\x1f": ""})
_HIDING, _STRIKING = (Sprm.HIDDEN, Sprm.DELETED), (Sprm.STRUCK, Sprm.STRUCK_TWICE)
_SCRIPTS = {1: 1, 2: -1}
_SEPARATORS = 6  # the stories before the first section's headers, which are the lines above notes
_BOX_BYTES, _SECTION_BYTES = 22, 12
_TEXT_BOX = 0x80  # the property of a shape that has its story's number in the upper half


@dataclass
class _Field:
    instruction: str = ""
    has_result: bool = False
    shows_result: bool = False
    form_value: str = ""

    @property
    def name(self) -> str:
        return field_name(self.instruction)


class Reader:
    def __init__(self, file: WordFile, document: Document, unread: Unread) -> None:
        self.file, self.document, self.unread = file, document, unread
        self.text, self.styles, self.lists = Text(file), Styles(file), read_lists(file)
        drawing_group, self.shapes = anchored_shapes(file)
        self._pictures = PictureStore(drawing_group, file.main)
        self._inline_pictures: set[int] = set()
        self._sections = spans(file.part(Part.SECTIONS), _SECTION_BYTES)
        self.section_ends = {end - 1 for _start, end, _data in self._sections}
        self._boxes = {
            False: dict(enumerate(file.stories(Part.BOXES, "boxes", _BOX_BYTES), 1)),
            True: dict(enumerate(file.stories(Part.MARGIN_BOXES, "margin_boxes", _BOX_BYTES), 1)),
        }
        self.notes = {
            mark: story
            for marks, notes, kind in (
                (Part.FOOTNOTE_MARKS, Part.FOOTNOTES, "footnotes"),
                (Part.ENDNOTE_MARKS, Part.ENDNOTES, "endnotes"),
            )
            for (mark, _next, _number), story in zip(
                spans(file.part(marks), 2), file.stories(notes, kind), strict=False
            )
        }

    def read(self) -> list[Block]:
        """The body. The rest goes to the document."""
        for story in self._margins():
            self.document.add_margin(self.story(story, in_margin=True))
        return self.story(range(self.file.body_length))

    def story(self, positions: range, *, in_margin: bool = False) -> list[Block]:
        characters = self.text.characters[positions.start : positions.stop]
        self.document.count_text(characters)
        return _StoryReader(self, in_margin).read(positions.start, positions.start + len(characters))

    def shape(self, shape: Shape, in_margin: bool) -> list[Block]:
        if shape.is_group:
            return [block for member in shape.members() for block in self.shape(member, in_margin)]
        if box := self._boxes[in_margin].pop(shape.number(_TEXT_BOX) >> 16, None):
            return self.story(box, in_margin=in_margin)
        if shape.is_embedded_object:
            self.unread.add(Omission.OBJECT)
        elif shape.picture_number and shape.is_cropped:  # the file keeps what the author cut off
            self.unread.add(Omission.CROPPED)
        elif picture := self._pictures.take(shape.picture_number):
            return self.document.pictures.read(picture)
        return [Block("text", shape.word_art)] if shape.word_art else []

    def picture(self, place: int) -> list[Block]:
        if place in self._inline_pictures:
            return []
        self._inline_pictures.add(place)
        shape, picture = inline_picture(self.file.data, place)
        if picture and shape.is_cropped:
            self.unread.add(Omission.CROPPED)
            return []
        return self.document.pictures.read(picture) if picture else []

    def _margins(self) -> list[range]:
        """Each section has six. Those for even and first pages are kept even when they are switched off."""
        main, has_title_page = self.file.main, False
        for place in {number(data, 2, 4) for *_span, data in self._sections}:
            section = modified({}, main[place + 2 : place + 2 + number(main, place)])
            has_title_page |= bool(section.get(Sprm.TITLE_PAGE))
        has_even_pages = bool(number(self.file.part(Part.SETTINGS)) & 1)
        shown = (has_even_pages, True, has_even_pages, True, has_title_page, has_title_page)
        stories = self.file.stories(Part.MARGINS, "margins")[_SEPARATORS:]
        return [story for index, story in enumerate(stories) if shown[index % len(shown)]]


class _StoryReader:
    def __init__(self, reader: Reader, in_margin: bool) -> None:
        self._reader, self._in_margin = reader, in_margin
        self._story, self._paragraph = Story(), Paragraph()
        self._fields: list[_Field] = []

    def read(self, start: int, end: int) -> list[Block]:
        text, styles = self._reader.text, self._reader.styles
        for mark in (match.start() for match in _PARAGRAPH_END.finditer(text.characters, start, end)):
            if text.characters[mark] == _BREAK and mark not in self._reader.section_ends:
                continue  # a page break, after which its paragraph goes on
            grpprl = text.paragraph(mark)
            style = styles.paragraph(grpprl).get(Sprm.PARAGRAPH_STYLE, 0)
            for first, last, direct in text.runs(start, mark):
                for token in _TOKEN.finditer(text.characters, first, last):
                    self._token(token[0], token.start(), styles.characters(style, direct))
            _first, _last, direct = next(text.runs(mark, mark + 1))
            self._end_paragraph(text.characters[mark], grpprl, styles.characters(style, direct))
            start = mark + 1
        self._paragraph.runs = [shown_run(self._paragraph.runs, self._reader.unread)]
        self._story.add(self._paragraph.blocks(), 0)
        return self._story.blocks()

    def _end_paragraph(self, mark: str, grpprl: bytes, mark_format: Properties) -> None:
        properties, paragraph = self._reader.styles.paragraph(grpprl), self._paragraph
        depth = properties.get(Sprm.TABLE_DEPTH) or properties.get(Sprm.IN_TABLE) or int(mark == _CELL_END)
        if depth and (properties.get(Sprm.ENDS_ROW) or properties.get(Sprm.ENDS_INNER_ROW)):
            self._story.end_row(row_layout(grpprl), depth)
            return
        ends_cell = depth and (mark == _CELL_END or properties.get(Sprm.ENDS_INNER_CELL))
        is_removed = mark_format.get(Sprm.DELETED) or mark_format.get(Sprm.HIDDEN)
        paragraph.style = self._reader.styles.name(properties.get(Sprm.PARAGRAPH_STYLE, 0))
        paragraph.outline_level = (properties.get(Sprm.OUTLINE_LEVEL, 9) + 1) % 10
        numbering = self._reader.lists.get(properties.get(Sprm.LIST, 0))
        if numbering and (paragraph.runs or not (is_removed or mark == _BREAK)):
            paragraph.label = numbering.next_label(properties.get(Sprm.LIST_LEVEL, 0))
        if paragraph.label and depth and not paragraph.runs:
            self._story.add([Block("text", paragraph.label)], depth)  # a column that numbers the rows
        paragraph.runs = [shown_run(paragraph.runs, self._reader.unread)]
        self._story.add(self._reader.document.paragraph_blocks(paragraph), depth)
        self._paragraph = Paragraph()
        if ends_cell:
            self._story.end_cell(depth)

    def _token(self, token: str, position: int, properties: Properties) -> None:
        reader = self._reader
        if token in (_FIELD_START, _FIELD_RESULT, _FIELD_END):
            self._field_mark(token, properties)
            return
        if (note := reader.notes.pop(position, None)) and self._is_shown(properties):
            self._paragraph.runs.append(Run(reader.document.add_note(reader.story(note)), bold=True))
            token = token[1:]
        if token == _PICTURE and Sprm.DATA_PLACE in properties:
            if self._is_shown(properties):
                self._paragraph.anchored += reader.picture(properties[Sprm.DATA_PLACE])
            elif self._fields and self._fields[-1].name in ("FORMCHECKBOX", "FORMDROPDOWN"):
                self._fields[-1].form_value = form_value(reader.file.data, properties[Sprm.DATA_PLACE])
        elif token == _COMMENT and self._is_shown(properties):
            reader.unread.add(Omission.COMMENT)
        elif token == _SHAPE and position in reader.shapes and self._is_shown(properties):
            self._paragraph.anchored += reader.shape(reader.shapes.pop(position), self._in_margin)
        elif Sprm.SYMBOL in properties and properties.get(Sprm.SPECIAL):
            code, font = divmod(properties[Sprm.SYMBOL], 0x10000)
            self._add(symbol_text(chr(code) * len(token), reader.styles.fonts.get(font, "")), properties)
        elif token >= "\t":
            font_name = reader.styles.fonts.get(properties.get(Sprm.FONT, -1), "")
            text = token.translate(_CHARACTERS)
            self._add(text if self._receiver() else symbol_text(text, font_name), properties)

    def _field_mark(self, mark: str, properties: Properties) -> None:
        if mark == _FIELD_START:
            self._fields.append(_Field())
            if len(self._fields) > limits.MAX_DEPTH:
                raise limits.too_deep()
        elif self._fields and mark == _FIELD_RESULT:
            current = self._fields[-1]
            current.has_result = True
            current.shows_result = not (current.name == "EMBED" or self._drawn(current))
        elif self._fields:
            current = self._fields.pop()
            if drawn := self._drawn(current):
                self._add(drawn, properties)
            elif current.name == "EMBED" and self._is_shown(properties):
                self._reader.unread.add(Omission.OBJECT)
                self._paragraph.runs.append(Run(OBJECT_MARK))

    def _drawn(self, current: _Field) -> str:
        if self._in_margin and current.name in PAGE_FIELDS:
            return PAGE_NUMBER
        return current.form_value or drawn_text(current.instruction)

    def _receiver(self) -> _Field | None:
        """The field that takes the text here, if the page does not."""
        return next((current for current in reversed(self._fields) if not current.shows_result), None)

    def _is_shown(self, properties: Properties) -> bool:
        return not (self._receiver() or any(map(properties.get, _HIDING + _STRIKING)))

    def _add(self, text: str, properties: Properties) -> None:
        if receiver := self._receiver():
            if not (receiver.has_result or properties.get(Sprm.DELETED)):
                receiver.instruction = (receiver.instruction + text)[:MAX_INSTRUCTION_CHARS]
        elif not any(map(properties.get, _HIDING)):
            raised = properties.get(Sprm.RAISED, 0)
            position = _SCRIPTS.get(properties.get(Sprm.SCRIPT, 0)) or (raised if abs(raised) >= MIN_RAISE else 0)
            self._paragraph.runs.append(
                Run(text, position, bool(properties.get(Sprm.BOLD)), any(map(properties.get, _STRIKING)))
            )
