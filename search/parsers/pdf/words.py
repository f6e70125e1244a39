"""Joins glyphs into words."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from search.parsers.layout.bidi import RIGHT_TO_LEFT, logical_order
from search.parsers.layout.geometry import SPAN_GAP, Text
from search.parsers.pdf.glyphs import Glyph, Pen

_ACCENTS = dict(zip("´¨ˆ˜¸ˇ", "\u0301\u0308\u0302\u0303\u0327\u030c", strict=True))
_LOOSE_ACCENT = re.compile(f"([{''.join(_ACCENTS)}])([a-zA-Zı])")
_RADICAL = re.compile("[\u2f00-\u2fdf]")


@dataclass(slots=True, eq=False)
class Word(Text):
    """A run of adjoining glyphs that look alike."""

    pen: Pen = field(kw_only=True)
    struck: bool = field(kw_only=True)


def to_words(glyphs: list[Glyph]) -> list[Word]:
    words = []
    for order, run in enumerate(_runs(glyphs)):
        first, pieces = run[0], [glyph.text for glyph in run]
        text = "".join(pieces)
        if not text.isascii():
            text = _repair("".join(logical_order(pieces)) if RIGHT_TO_LEFT.search(text) else text)
        left, top = min([glyph.left for glyph in run]), min([glyph.top for glyph in run])
        right, bottom = max([glyph.right for glyph in run]), max([glyph.bottom for glyph in run])
        pen = first.pen
        words.append(Word(left, top, right, bottom, text, pen.style, order, first.spaced, pen=pen, struck=first.struck))
    return words


def without(words: list[Word], removed: Collection[Word]) -> list[Word]:
    """The other words. One that stood next to a removed word takes its place, so that no hole splits the line."""
    if not removed:
        return words
    kept: list[Word] = []
    hole: Word | None = None
    for word in words:
        if word not in removed:
            if hole and _adjoin(hole, word):
                word.left = hole.left
            word.spaced = word.spaced or bool(kept and kept[-1].order + 1 < word.order)
            kept.append(word)
            hole = None
        elif kept and _adjoin(kept[-1], word):
            kept[-1].right = max(kept[-1].right, word.right)
        elif hole and _adjoin(hole, word):
            hole.right = word.right
        else:
            hole = word
    for order, word in enumerate(kept):
        word.order = order
    return kept


def _adjoin(before: Word, word: Word) -> bool:
    gap = (word.left - before.right) / word.style.size
    return word.level_with(before) and -SPAN_GAP < gap < SPAN_GAP


def _runs(glyphs: list[Glyph]) -> Iterator[list[Glyph]]:
    run: list[Glyph] = []
    for glyph in glyphs:
        if run and (glyph.spaced or not _continues(glyph, run[-1])):
            yield run
            run = []
        run.append(glyph)
    if run:
        yield run


def _continues(glyph: Glyph, before: Glyph) -> bool:
    pen, other = glyph.pen, before.pen
    if glyph.struck != before.struck or (pen is not other and not _are_alike(pen, other)):
        return False
    across = max(glyph.left - before.right, before.left - glyph.right)
    down = max(glyph.top - before.bottom, before.top - glyph.bottom)
    along, aside = (down, across) if pen.angle % 180 == 90 else (across, down)
    return along < pen.style.size * 0.2 and aside < -pen.style.size * 0.5


def _are_alike(pen: Pen, other: Pen) -> bool:
    same = (pen.style, pen.angle, pen.colour, pen.invisible) == (
        other.style,
        other.angle,
        other.colour,
        other.invisible,
    )
    return same and abs(pen.baseline - other.baseline) < pen.style.size * 0.15


def _repair(text: str) -> str:
    """Join surrogate pairs and TeX's separate accents, and replace radicals by the characters that they look like."""
    text = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    text = _LOOSE_ACCENT.sub(lambda match: match[2].replace("ı", "i") + _ACCENTS[match[1]], text)
    return unicodedata.normalize("NFC", _RADICAL.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text))
