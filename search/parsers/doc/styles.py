"""A .doc file's styles and fonts, and the formatting that results from them."""

from functools import cache
from typing import NamedTuple

from search.parsers import limits
from search.parsers.doc.binary import Part, WordFile, counted_text, number
from search.parsers.doc.properties import Properties, Sprm, modified

# Built-in styles have a number, and a name in the language of whoever saved the file.
_BUILT_IN = {62: "title"} | {n: f"heading {n}" for n in range(1, 10)} | {18 + n: f"toc {n}" for n in range(1, 10)}
_PARAGRAPH_STYLE, _CHARACTER_STYLE = 1, 2
_FONT_NAME = 40  # where it starts in a font's entry


class _Style(NamedTuple):
    name: str
    base: int
    grpprls: list[bytes]


class Styles:
    def __init__(self, file: WordFile) -> None:
        self._styles = _styles(file.part(Part.STYLES))
        self.fonts = _fonts(file.part(Part.FONTS))
        self.paragraph = cache(self._paragraph)
        self.characters = cache(self._characters)
        self._inherited = cache(self._inherit)

    def name(self, style: int) -> str:
        return self._styles[style].name if style in self._styles else ""

    def _paragraph(self, grpprl: bytes) -> Properties:
        return modified(self._inherited(modified({}, grpprl).get(Sprm.PARAGRAPH_STYLE, 0), None), grpprl)

    def _characters(self, paragraph_style: int, grpprl: bytes) -> Properties:
        return modified(self._inherited(paragraph_style, modified({}, grpprl).get(Sprm.CHARACTER_STYLE)), grpprl)

    def _inherit(self, paragraph_style: int, character_style: int | None) -> Properties:
        properties: Properties = {}
        for style in (*self._lineage(paragraph_style), *self._lineage(character_style)):
            for grpprl in style.grpprls:
                properties = modified(properties, grpprl)
        return properties

    def _lineage(self, index: int | None) -> list[_Style]:
        """A style, after those that it is based on."""
        lineage: dict[int, _Style] = {}
        while index in self._styles and index not in lineage and len(lineage) < limits.MAX_DEPTH:
            lineage[index] = self._styles[index]
            index = lineage[index].base
        return list(reversed(lineage.values()))


def _styles(sheet: bytes) -> dict[int, _Style]:
    styles, name_start, at = {}, number(sheet, 4), 2 + number(sheet)
    for index in range(number(sheet, 2)):
        entry = sheet[at + 2 : (at := at + 2 + number(sheet, at))]
        kind, base = number(entry, 2) & 0xF, number(entry, 2) >> 4
        if kind not in (_PARAGRAPH_STYLE, _CHARACTER_STYLE):
            continue
        name, end = counted_text(entry, name_start)
        first = entry[end + 4 : (end := end + 4 + number(entry, end + 2))]
        end += end % 2
        grpprls = [first[2:], entry[end + 2 : end + 2 + number(entry, end)]] if kind == _PARAGRAPH_STYLE else [first]
        styles[index] = _Style(_BUILT_IN.get(number(entry) & 0xFFF, name.lower()), base, grpprls)
    return styles


def _fonts(table: bytes) -> dict[int, str]:
    fonts, at = {}, 4
    for index in range(number(table)):
        entry = table[at : (at := at + 1 + number(table, at, 1))]
        fonts[index] = entry[_FONT_NAME:].decode("utf-16-le", "replace").partition("\0")[0]
    return fonts
