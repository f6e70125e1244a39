"""Glyphs that their font maps to no character, most often ligatures. Text recognition reads them off the page."""

import re

import pypdfium2 as pdfium

from search.parsers import ocr
from search.parsers.pdf.glyphs import UNKNOWN
from search.parsers.pdf.rendering import render
from search.parsers.pdf.words import Word

MAX_WORDS = 2000  # different ones that are looked at, in one document
HEIGHT = 48  # pixels, of the lines that the engine reads
MIN_GARBLED = 0.2  # of a page's characters. With more, the whole page is read as a scan

_STRAIGHT = str.maketrans("‘’“”–—−", "''\"\"---")


class UnmappedGlyphs:
    """Fills the holes in one document's words. Each different word is looked at once."""

    def __init__(self) -> None:
        self._readings: dict[tuple[str, str, int], str] = {}

    def fill(self, word: Word, page: pdfium.PdfPage) -> None:
        length = word.height if word.pen.angle % 180 else word.width
        key = (word.pen.font, word.text, round(length / word.style.size * 50))
        if key not in self._readings and len(self._readings) < MAX_WORDS:
            area = word.grown(word.style.size / 8)
            pixels = render(page, area, HEIGHT / max(min(area.width, area.height), 1))
            self._readings[key] = _filled(word.text, ocr.read_line(pixels, word.pen.angle // 90))
        word.text = self._readings.get(key, word.text)


def is_garbled(words: list[Word]) -> bool:
    text = "".join(word.text for word in words)
    return text.count(UNKNOWN) > max(len(text) * MIN_GARBLED, 10)


def _filled(text: str, reading: str) -> str:
    """`text` with its holes filled from `reading`, if the two agree on the letters and digits around them."""
    pieces = text.split(UNKNOWN)
    if len(pieces) > 5:
        return text
    known = [re.escape(piece.translate(_STRAIGHT)) for piece in pieces]
    match = re.fullmatch(r"(\S{1,3})".join(known), reading.replace(" ", "").translate(_STRAIGHT), re.IGNORECASE)
    if not match:
        return text
    return "".join(piece + hole for piece, hole in zip(pieces, [*match.groups(), ""], strict=True))
