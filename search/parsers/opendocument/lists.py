"""The numbers of an OpenDocument file's lists and headings."""

import re
from functools import cache

from search.parsers.elements import Element, integer, name_of
from search.parsers.opendocument.package import attributes
from search.parsers.opendocument.styles import Styles
from search.parsers.richtext.lists import LEVELS, Counter, Level

# A format is named by its first numerals.
_NUMBER_FORMATS = {
    "": "none",
    "a": "lowerLetter",
    "A": "upperLetter",
    "i": "lowerRoman",
    "I": "upperRoman",
    "01": "decimalZero",
    "1st": "ordinal",
    "One": "cardinalText",
    "First": "ordinalText",
    "一": "chineseCountingThousand",
    "壹": "chineseLegalSimplified",
    "①": "decimalEnclosedCircle",
    "甲": "ideographTraditional",
    "子": "ideographZodiac",
    "ア": "aiueoFullWidth",
    "가": "ganada",
    "ㄱ": "chosung",
    "\N{CYRILLIC SMALL LETTER A}": "russianLower",
    "\N{CYRILLIC CAPITAL LETTER A}": "russianUpper",
}
_PLACEHOLDER = re.compile(r"%(10|[1-9])%")


class Lists:
    def __init__(self, styles: Styles) -> None:
        self._styles = styles
        self._by_id: dict[str, Counter] = {}
        self._by_style: dict[str, Counter] = {}
        self.outline = Counter()
        self.outline_name = attributes(styles.outline).get("name", "Outline")
        self.levels = cache(self._levels)

    def counter(self, stated: dict[str, str], style: str) -> Counter:
        """That of an outermost list with these attributes, which may go on from an earlier one."""
        earlier = self._by_id.get(stated.get("continue-list", ""))
        if style == self.outline_name:
            earlier = self.outline
        elif earlier is None and stated.get("continue-numbering") == "true":
            earlier = self._by_style.get(style)
        counter = self._by_style[style] = earlier or Counter()
        if identity := stated.get("id"):
            self._by_id[identity] = counter
        return counter

    def _levels(self, name: str) -> dict[int, Level]:
        style = self._styles.outline if name == self.outline_name else self._styles.get("list-style", name)
        levels: dict[int, Level] = {}
        for element in () if style is None else style.iterchildren("*"):
            if 0 <= (depth := integer(attributes(element).get("level")) - 1) < LEVELS:
                levels[depth] = _level(element, depth, levels)
        return levels


def _level(element: Element, depth: int, above: dict[int, Level]) -> Level:
    if name_of(element).endswith(("bullet", "image")):
        return Level()
    stated = attributes(element)
    number_format = _NUMBER_FORMATS.get(stated.get("num-format", "").partition(",")[0], "decimal")
    if whole := stated.get("num-list-format") if number_format != "none" else "":
        template = _PLACEHOLDER.sub(lambda level: chr(int(level[1]) - 1), whole)
    else:
        first = max(depth + 1 - integer(stated.get("display-levels"), 1), 0)
        shown = [at for at in range(first, depth) if above.get(at, Level()).number_format not in ("none", "bullet")]
        numbers = ".".join(map(chr, [*shown, depth])) if number_format != "none" else ""
        template = stated.get("num-prefix", "") + numbers + stated.get("num-suffix", "")
    return Level(number_format, template, integer(stated.get("start-value"), 1), stated.get("is-legal") == "true")
