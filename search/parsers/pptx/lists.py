"""The paragraphs of a shape on a slide, with their automatic numbers."""

import re
from collections.abc import Iterator, Sequence

from search.core.blocks import Block
from search.parsers.elements import Element, integer, name_of
from search.parsers.ooxml.text import paragraph_text
from search.parsers.typography.numerals import numeral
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


def text_blocks(body: Element, styles: Sequence[Element], unread: Unread) -> Iterator[Block]:
    """A list goes on past deeper paragraphs and empty ones. Any other paragraph ends it."""
    paragraphs = [(each, text) for each in body.iterchildren("{*}p") if (text := paragraph_text(each, unread))]
    lists: dict[int, tuple[tuple[str, int], int]] = {}  # at each level, its scheme and start, and the last number
    for paragraph, text in paragraphs:
        properties = paragraph.findall("{*}pPr")[:1]
        level = min(max(integer(properties[0].get("lvl")), 0), LEVELS - 1) if properties else 0
        properties += [each for style in styles for each in style.iterchildren(f"{{*}}lvl{level + 1}pPr")]
        bullet = next((bullet for each in properties for bullet in each.iterchildren(*_BULLETS)), None)
        previous = lists.get(level)
        lists = {above: state for above, state in lists.items() if above < level}
        if bullet is not None and name_of(bullet) == "buAutoNum":
            scheme, start = bullet.get("type", ""), integer(bullet.get("startAt"), 1)
            number = previous[1] + 1 if previous and previous[0] == (scheme, start) else start
            lists[level] = (scheme, start), number
            yield Block("item", f"{_label(scheme, number)} {text}")
        else:
            has_bullet = bullet is not None and name_of(bullet) != "buNone"
            yield Block("item" if level or (has_bullet and len(paragraphs) > 1) else "text", text)


def _label(scheme: str, number: int) -> str:
    numerals, punctuation = _NUMERALS.match(scheme), _PUNCTUATION.search(scheme)
    template = _TEMPLATES[punctuation[0]] if punctuation else "{}"
    return template.format(numeral(number, _NUMBER_FORMATS[numerals[0]] if numerals else "decimal"))
