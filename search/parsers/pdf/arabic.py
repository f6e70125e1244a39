"""Undoes PDFium's reordering of right-to-left lines, which turns ligatures round and sometimes whole words."""

import unicodedata
from collections.abc import Iterator
from itertools import chain, pairwise

from search.parsers.layout.bidi import RIGHT_TO_LEFT
from search.parsers.pdf.glyphs import Glyph

SPACE = 0.18  # of the font size

# What Unicode's Arabic presentation forms stand for
_LIGATURES = frozenset(
    unicodedata.normalize("NFKC", chr(code)) for code in chain(range(0xFBEA, 0xFDFC), range(0xFEF5, 0xFEFD))
)


def in_visual_order(glyphs: list[Glyph]) -> list[Glyph]:
    """Each line that has such text goes from left to right, with one glyph for a ligature or a letter with marks."""
    if not RIGHT_TO_LEFT.search("".join([glyph.text for glyph in glyphs])):
        return glyphs
    ordered: list[Glyph] = []
    for line in _lines(glyphs):
        is_mixed = not line[0].pen.angle and any(RIGHT_TO_LEFT.match(glyph.text) for glyph in line)
        ordered += _from_the_left(line) if is_mixed else line
    return ordered


def _lines(glyphs: list[Glyph]) -> Iterator[list[Glyph]]:
    line = glyphs[:1]
    for glyph in glyphs[1:]:
        if abs(glyph.pen.baseline - line[0].pen.baseline) > glyph.pen.style.size * 0.7 and not _is_mark(glyph):
            yield line
            line = []
        line.append(glyph)
    yield line


def _from_the_left(line: list[Glyph]) -> list[Glyph]:
    letters = _join_ligatures([glyph for glyph in line if not _is_mark(glyph)])
    if not letters:
        return line
    letters.sort(key=lambda glyph: glyph.centre)
    for mark in filter(_is_mark, line):
        min(letters, key=lambda letter: abs(letter.centre - mark.centre)).text += mark.text
    letters[0].spaced = True
    for before, glyph in pairwise(letters):
        glyph.spaced = glyph.left - before.right > glyph.pen.style.size * SPACE
    return letters


def _join_ligatures(glyphs: list[Glyph]) -> list[Glyph]:
    """The letters of a ligature share one box. They come reversed, unless the font names a presentation form."""
    shapes: dict[tuple[float, float], list[Glyph]] = {}
    for glyph in glyphs:
        shapes.setdefault((glyph.left, glyph.right), []).append(glyph)
    for first, *others in shapes.values():
        text = first.text + "".join(glyph.text for glyph in others)
        is_reversed = RIGHT_TO_LEFT.match(text) and (text not in _LIGATURES or text[::-1] in _LIGATURES)
        first.text = text[::-1] if is_reversed else text
    return [letters[0] for letters in shapes.values()]


def _is_mark(glyph: Glyph) -> bool:
    return bool(unicodedata.combining(glyph.text[0]))
