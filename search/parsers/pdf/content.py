"""A page's words as a reader sees them, and its ruling lines, turned so that most text runs from left to right."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import pypdfium2 as pdfium

from search.parsers.layout.geometry import Box
from search.parsers.pdf.annotations import Field, read_annotations
from search.parsers.pdf.arabic import in_visual_order
from search.parsers.pdf.drawing import read_drawing, sheet_of
from search.parsers.pdf.glyphs import UNKNOWN, read_glyphs
from search.parsers.pdf.scripts import join_scripts
from search.parsers.pdf.strikes import mark_struck
from search.parsers.pdf.unmapped import UnmappedGlyphs, is_garbled
from search.parsers.pdf.visibility import Visibility
from search.parsers.pdf.words import Word, to_words, without

MIN_OUTLINE_SEGMENTS = 200  # on a page without words, which may then be text that was turned into curves


@dataclass
class Content:
    sheet: Box
    turns: int  # quarter turns, by which all of this was turned
    words: list[Word]
    rules: list[Box]
    fields: list[Field]
    pictures: list[Box]  # that have no text layer of their own
    is_only_drawn: bool  # its text can be read only by looking at it
    has_unknown_glyphs: bool


def read_page(page: pdfium.PdfPage, unmapped: UnmappedGlyphs) -> Content:
    drawing, annotations, sheet = read_drawing(page), read_annotations(page), sheet_of(page)
    visibility = Visibility(page, drawing)
    glyphs = in_visual_order(read_glyphs(page))
    mark_struck(glyphs, drawing.rules, visibility.shows_rule)
    for area in annotations.strikes:
        for glyph in glyphs:
            glyph.struck = glyph.struck or area.holds(glyph)
    words = to_words(glyphs)
    hidden = visibility.hidden(words)
    transcription = visibility.transcription(words, hidden)
    words = without([w for w in words if w not in hidden or w in transcription], {w for w in words if w.struck})
    garbled = is_garbled(words)
    words, unknown = ([], False) if garbled else _fill_holes(_without_watermarks(words), page, unmapped)
    angles = Counter(word.pen.angle for word in words if word.pen.angle % 90 == 0)
    turns = max(angles, key=angles.__getitem__, default=page.get_rotation()) // 90
    if not transcription:  # whose sizes and baselines are guesses
        words = _with_scripts(words, drawing.rules)
    for order, word in enumerate(words):
        word.order, word.turns = order, (word.pen.angle // 90 - turns) % 4
    pictures = [picture.clipped(sheet) for picture in drawing.pictures if picture.overlaps(sheet)]
    pictures = [picture for picture in pictures if not any(map(picture.holds, transcription))]
    fields = [field for field in annotations.fields if field.overlaps(sheet)]
    for box in (sheet, *words, *drawing.rules, *fields, *pictures):
        box.turn(turns)
    outlined = not glyphs and not fields and drawing.segments > MIN_OUTLINE_SEGMENTS
    return Content(sheet, turns, words, drawing.rules, fields, pictures, garbled or outlined, unknown)


def _without_watermarks(words: list[Word]) -> list[Word]:
    """Slanted text is a watermark or part of a drawing."""
    return [word for word in words if word.pen.angle % 90 == 0] or words


def _fill_holes(words: list[Word], page: pdfium.PdfPage, unmapped: UnmappedGlyphs) -> tuple[list[Word], bool]:
    """The words, and whether any still has a hole. A lone glyph that starts a line is a bullet."""
    kept, unknown = [], False
    for index, word in enumerate(words):
        if word.text == UNKNOWN and not (index and word.level_with(words[index - 1])) and _is_spaced(words, index + 1):
            word.text = "•"
        elif UNKNOWN in word.text:
            unmapped.fill(word, page)
            unknown = unknown or UNKNOWN in word.text
        kept.append(word)
    return kept, unknown


def _is_spaced(words: list[Word], index: int) -> bool:
    return index == len(words) or words[index].spaced


def _with_scripts(words: list[Word], rules: list[Box]) -> list[Word]:
    kept = set(_join_scripts_upright(words, rules))
    return [word for word in words if word in kept]


def _join_scripts_upright(words: list[Word], rules: list[Box]) -> Iterator[Word]:
    for turns in {word.pen.angle // 90 for word in words}:
        alike = [word for word in words if word.pen.angle // 90 == turns]
        for word in alike:
            word.turn(turns)
        for word in join_scripts(alike, [rule.turned(turns) for rule in rules]):
            word.turn(-turns)
            yield word
