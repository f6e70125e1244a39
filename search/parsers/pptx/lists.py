"""The paragraphs of a shape on a slide, with their automatic numbers."""

import re
from collections.abc import Iterator, Sequence

from search.parsers.decks import SlideParagraph
from search.parsers.elements import Element, integer, name_of
from search.parsers.ooxml.text import paragraph_text
from search.parsers.richtext.lists import Level
from search.parsers.unread import Unread

LEVELS = 9

# A scheme's name is that of its numerals, then that of its punctuation (ECMA-376, 20.1.10.61).
_NUMBER_FORMATS = {
    "alphaLc": "lowerLetter",
    "alphaUc": "upperLetter",
    "romanLc": "lowerRoman",
    "romanUc": "upperRoman",
    "circleNum": "decimalEnclosedCircle",
    "ea1": "chineseCounting",
}
_TEMPLATES = {"ParenBoth": "({})", "ParenR": "{})", "DbPeriod": "{}．", "Period": "{}.", "Minus": "{}-"}
_NUMERALS = re.compile("|".join(_NUMBER_FORMATS))
_PUNCTUATION = re.compile(f"(?:{'|'.join(_TEMPLATES)})$")
_BULLETS = ("{*}buNone", "{*}buAutoNum", "{*}buChar", "{*}buBlip")


def paragraphs(body: Element, styles: Sequence[Element], unread: Unread) -> Iterator[SlideParagraph]:
    for paragraph in body.iterchildren("{*}p"):
        properties = paragraph.findall("{*}pPr")[:1]
        depth = min(max(integer(properties[0].get("lvl")), 0), LEVELS - 1) if properties else 0
        properties += [each for style in styles for each in style.iterchildren(f"{{*}}lvl{depth + 1}pPr")]
        bullet = next((bullet for each in properties for bullet in each.iterchildren(*_BULLETS)), None)
        yield SlideParagraph(paragraph_text(paragraph, unread), depth, _level(bullet, depth))


def _level(bullet: Element | None, depth: int) -> Level | None:
    if bullet is None or name_of(bullet) == "buNone":
        return None
    if name_of(bullet) != "buAutoNum":
        return Level()
    scheme = bullet.get("type", "")
    numerals, punctuation = _NUMERALS.match(scheme), _PUNCTUATION.search(scheme)
    template = _TEMPLATES[punctuation[0]] if punctuation else "{}"
    number_format = _NUMBER_FORMATS[numerals[0]] if numerals else "decimal"
    return Level(number_format, template.format(chr(depth)), integer(bullet.get("startAt"), 1))
