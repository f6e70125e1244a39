"""The numbers of clauses and list items, counted from the definitions of their lists (ECMA-376, 17.9)."""

import re
from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

from search.parsers.docx.styles import Style, Styles
from search.parsers.elements import Element, attribute, by_name, integer, is_on, value
from search.parsers.richtext.lists import LEVELS, Counter, Level, WordList
from search.parsers.typography.symbol_fonts import PRIVATE_USE, symbol_text

_PLACEHOLDER = re.compile("%([1-9])")


class _Levels(NamedTuple):
    levels: dict[int, Level]
    depths: dict[str, int]  # of the paragraph styles that its levels are linked to


class _Definition(NamedTuple):
    counter: str  # lists with one abstract definition count together
    levels: dict[int, Level]
    depths: dict[str, int]
    restarts: dict[int, int]


class Numbering:
    def __init__(self, root: Element, styles: Styles) -> None:
        abstracts = {attribute(each, "abstractNumId"): each for each in root.iterchildren("{*}abstractNum")}
        levels = {key: _read_levels(list(each.iterchildren("{*}lvl"))) for key, each in abstracts.items()}
        links = {key: value(each, "{*}numStyleLink") for key, each in abstracts.items()}
        uses = {attribute(use, "numId"): use for use in root.iterchildren("{*}num")}
        self._definitions: dict[str, _Definition] = {}
        for list_id, use in uses.items():
            abstract = value(use, "{*}abstractNumId")
            if link := links.get(abstract):  # to a list style, which names the list that has the levels
                abstract = value(uses.get(styles.get(link).list_id), "{*}abstractNumId") or abstract
            if abstract in levels:
                self._definitions[list_id] = _define(abstract, levels[abstract], use)
        self._counters: dict[tuple[str, str], Counter] = defaultdict(Counter)
        self._lists: dict[tuple[str, str], WordList] = {}

    def next_label(self, story: str, style: Style, own: Element | None) -> str | None:
        """None outside a list, and empty for a bullet. The body, the notes and the text boxes each count apart."""
        list_id = value(own, "{*}numId") or style.list_id
        if list_id in ("", "0"):
            return None
        if (definition := self._definitions.get(list_id)) is None:
            return ""
        linked = next((definition.depths[key] for key in style.ids if key in definition.depths), 0)
        depth = _depth(value(own, "{*}ilvl") or style.list_depth or str(linked))
        if (story, list_id) not in self._lists:
            counter = self._counters[story, definition.counter]
            self._lists[story, list_id] = WordList(definition.levels, counter, dict(definition.restarts))
        return self._lists[story, list_id].next_label(depth)


def _define(abstract: str, inherited: _Levels, use: Element) -> _Definition:
    own = _read_levels(use.findall("{*}lvlOverride/{*}lvl"))
    levels = inherited.levels | own.levels
    restarts = {
        _depth(attribute(override, "ilvl")): integer(start)
        for override in use.iterchildren("{*}lvlOverride")
        if (start := value(override, "{*}startOverride"))
    }
    levels |= {depth: replace(levels[depth], start=start) for depth, start in restarts.items() if depth in levels}
    return _Definition(abstract, levels, inherited.depths | own.depths, restarts)


def _read_levels(elements: list[Element]) -> _Levels:
    by_depth = {_depth(attribute(element, "ilvl")): element for element in elements}
    return _Levels(
        {depth: _read_level(element) for depth, element in by_depth.items()},
        {value(element, "{*}pStyle"): depth for depth, element in by_depth.items()},
    )


def _read_level(element: Element) -> Level:
    properties = by_name(element)
    font = attribute(element.find("{*}rPr/{*}rFonts"), "ascii")
    template = "" if is_on(element.find("{*}rPr/{*}vanish")) else value(properties.get("lvlText"))
    template = "".join(symbol_text(sign, font) if ord(sign) >= PRIVATE_USE else sign for sign in template)
    return Level(
        number_format=value(properties.get("numFmt")) or "decimal",
        template=_PLACEHOLDER.sub(lambda level: chr(int(level[1]) - 1), template),
        start=integer(value(properties.get("start"))),
        is_legal=is_on(properties.get("isLgl")),
        restarts_above=integer(value(properties.get("lvlRestart")), LEVELS),
    )


def _depth(text: str) -> int:
    return min(max(integer(text), 0), LEVELS - 1)
