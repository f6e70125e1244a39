"""Word's styles, and the formatting that a paragraph or run has through them."""

import re
from functools import cached_property
from typing import NamedTuple

from search.parsers import limits
from search.parsers.elements import Element, attribute, by_name, integer, is_on, is_true, value
from search.parsers.typography.symbol_fonts import PRIVATE_USE, is_symbol_font, symbol_text

BODY_TEXT = 9  # the outline level of what is no heading

_INHERITED_ROLE = re.compile(r"heading [1-9]|toc \d")
_SIDES = {"superscript": 1, "subscript": -1}
_TOGGLES = ("vanish", "strike", "dstrike")
_SCRIPTS = ("ascii", "hAnsi", "eastAsia", "cs")

Properties = dict[str, Element]


class Style:
    """Its own properties over those of the styles that it is based on."""

    def __init__(self, lineage: list[Element]) -> None:
        self.lineage = lineage

    @cached_property
    def ids(self) -> list[str]:
        return [attribute(style, "styleId") for style in self.lineage]

    @cached_property
    def role(self) -> str:
        """Its name in lower case, or that of a heading or an entry of the contents that it is based on."""
        own, *bases = [value(style, "{*}name").lower() for style in self.lineage] or [""]
        if own == "title" or self.outline_level == str(BODY_TEXT):
            return own
        return next(filter(_INHERITED_ROLE.fullmatch, [own, *bases]), own)

    @cached_property
    def outline_level(self) -> str:
        return self._inherited("{*}pPr/{*}outlineLvl")

    @cached_property
    def list_id(self) -> str:
        return self._inherited("{*}pPr/{*}numPr/{*}numId")

    @cached_property
    def list_depth(self) -> str:
        return self._inherited("{*}pPr/{*}numPr/{*}ilvl")

    @cached_property
    def run_properties(self) -> list[Properties]:
        return [by_name(style.find("{*}rPr")) for style in self.lineage]

    def _inherited(self, path: str) -> str:
        return next(filter(None, (value(style, path) for style in self.lineage)), "")


class RunFormat(NamedTuple):
    toggles: frozenset[str] = frozenset()
    side: int = 0  # of the baseline, as a superscript or subscript
    offset: float = 0  # by which it is raised, in points
    fonts: tuple[str, ...] = ("",) * len(_SCRIPTS)

    @property
    def is_hidden(self) -> bool:
        return "vanish" in self.toggles

    @property
    def is_struck(self) -> bool:
        return "strike" in self.toggles or "dstrike" in self.toggles

    def updated(self, properties: Properties) -> "RunFormat":
        toggles, side, offset, fonts = self
        for name in _TOGGLES:
            if name in properties:
                toggles = toggles | {name} if is_on(properties[name]) else toggles - {name}
        if "vertAlign" in properties:
            side = _SIDES.get(value(properties["vertAlign"]), 0)
        if position := value(properties.get("position")):  # in half points, unless a strict file names its unit
            offset = float(position[:-2]) if position.endswith("pt") else integer(position) / 2
        if (named := properties.get("rFonts")) is not None:
            fonts = tuple(
                attribute(named, f"{script}Theme") or attribute(named, script) or font
                for script, font in zip(_SCRIPTS, fonts, strict=True)
            )
        return RunFormat(toggles, side, offset, fonts)

    def drawn(self, text: str) -> str:
        """Each character takes the font of its script. One for private use takes whichever font has symbols."""
        symbols = next(filter(is_symbol_font, self.fonts), "")
        if not symbols:
            return text
        basic, western = self.fonts[:2]
        return "".join(
            symbol_text(sign, basic if sign.isascii() else western if ord(sign) < PRIVATE_USE else symbols)
            for sign in text
        )


class Styles:
    def __init__(self, root: Element) -> None:
        self._definitions = {attribute(style, "styleId"): style for style in root.iterchildren("{*}style")}
        defaults = (
            key
            for key, style in self._definitions.items()
            if attribute(style, "type") == "paragraph" and is_true(attribute(style, "default"))
        )
        self._normal = next(defaults, "")
        self._default_format = RunFormat().updated(by_name(root.find("{*}docDefaults/{*}rPrDefault/{*}rPr")))
        self._styles: dict[str, Style] = {}
        self._formats: dict[tuple[Style, ...], RunFormat] = {}

    def get(self, style_id: str) -> Style:
        if style_id not in self._styles:
            lineage: dict[str, Element] = {}
            key = style_id
            while key and key in self._definitions and key not in lineage:
                if len(lineage) == limits.MAX_DEPTH:
                    raise limits.too_deep()
                lineage[key] = self._definitions[key]
                key = value(lineage[key], "{*}basedOn")
            self._styles[style_id] = Style(list(lineage.values()))
        return self._styles[style_id]

    def paragraph_style(self, style_id: str) -> Style:
        return self.get(style_id if style_id in self._definitions else self._normal)

    def run_format(self, outer: tuple[Style, ...], properties: Properties) -> RunFormat:
        """`outer` is the styles of the table and the paragraph. A style cannot show what another one hides."""
        styles = (*outer, self.get(value(properties.get("rStyle"))))
        if styles not in self._formats:
            inherited = self._default_format
            for style in styles:
                toggles = inherited.toggles
                for level in reversed(style.run_properties):
                    inherited = inherited.updated(level)
                inherited = inherited._replace(toggles=inherited.toggles | toggles)
            self._formats[styles] = inherited
        return self._formats[styles].updated(properties) if properties else self._formats[styles]
