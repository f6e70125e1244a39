"""What CSS does to the meaning of text: it hides it, strikes it out, raises it, lowers it or sets it apart."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import tinycss2
from lxml import etree
from lxml.html import HtmlElement

from search.parsers import limits
from search.parsers.typography.runs import Run, drop_struck

Style = dict[str, str]

STRUCK = "data-struck"  # an attribute of the elements whose struck-out text is gone

_PROPERTIES = {
    "animation", "display", "font-size", "height", "left", "max-height", "opacity", "overflow",
    "text-decoration", "text-decoration-line", "text-indent", "top", "transform", "transition", "vertical-align",
    "visibility",
}  # fmt: skip
_IMPORTANT_DISPLAY = "display !important"  # which no ordinary declaration overrules
_ADDRESS = re.compile(r"url\([^()]*\)")  # embedded fonts and pictures are most of a saved page's styles
_SIMPLE_SELECTOR = re.compile(r"[a-z\d]*[.#][\w-]+")
_ANY_SCREEN = re.compile(r"\s*(?:only )?(?:all|screen)\s*", re.IGNORECASE)
_CLASS_OR_ID = re.compile(r"[.#][\w-]+")
_ZERO = re.compile(r"0(?:\.0+)?[a-z%]*")
_TINY = re.compile(rf"{_ZERO.pattern}|1p[xt]")
_OFF_SCREEN = re.compile(r"-\d{4,}[a-z]+|-999[a-z]+")
_FOLDED = re.compile(r"(?<![a-z])(?:tabs?(?:pane|content)?|accordion|collaps\w+|answer)(?![a-z])", re.IGNORECASE)
_STREAMED = re.compile(r"S:\w+")  # the id of content that React sends hidden, and then moves into place
_SHIFTED = {"super": "sup", "sub": "sub"}
_POSITIONS = {"sup": 1, "sub": -1}
_INLINE_TAGS = {"a", "b", "em", "font", "i", "label", "small", "span", "strong", "time"}


def apply_styles(root: HtmlElement, linked_css: str = "") -> None:
    """Empty what is hidden or struck out, and give other styled text the tag that means the same."""
    sheet = _stylesheet("\n".join([linked_css, *root.xpath("//style[not(@media='print')]/text()")]))
    unfolded = {name for names in root.xpath("//@aria-controls") for name in names.split()}
    struck: dict[HtmlElement, str] = {}
    pending = list(root)
    while pending:
        element = pending.pop()
        style = sheet.style_of(element) if element.attrib else {}
        is_removed = _is_removed(element, style)
        if (is_removed or _is_invisible(element, style)) and not _is_folded(element, unfolded):
            _empty(element)
            if is_removed:
                element.tag = "template"
        elif _is_struck(element, style):
            struck[element] = element.text_content()
            if struck[element].strip():
                element.set(STRUCK, "")
            _empty(element)
        else:
            if style:
                _retag(element, style)
            pending.extend(element)
    if struck:
        _leave_gaps(root, struck)


def _leave_gaps(root: HtmlElement, struck: dict[HtmlElement, str]) -> None:
    """`struck` has the text that each emptied element had."""
    runs: list[tuple[Run, HtmlElement]] = []
    positions = [0]
    for event, element in etree.iterwalk(root, events=("start", "end")):
        if event == "start":
            positions.append(_POSITIONS.get(element.tag, positions[-1]))
            run = Run(struck.get(element) or element.text or "", positions[-1], struck=element in struck)
        else:
            positions.pop()
            run = Run(element.tail or "", positions[-1])
        if run.text:
            runs.append((run, element))
    for (run, element), kept in zip(runs, drop_struck(run for run, _element in runs), strict=True):
        if run.struck:
            element.text = kept.text


class _Stylesheet:
    """The rules that select by one class or id. No other rule hides anything, but any may show it again."""

    def __init__(self, css: str) -> None:
        css = _ADDRESS.sub("", css)
        limits.check_text_length(len(css))
        self.rules: dict[str, dict[str, tuple[int, str]]] = {}
        shown: set[str] = set()
        for order, (selector, style, is_conditional) in enumerate(_rules(tinycss2.parse_stylesheet(css, True, True))):
            if not is_conditional and _SIMPLE_SELECTOR.fullmatch(selector):
                self.rules.setdefault(selector, {}).update({name: (order, value) for name, value in style.items()})
            elif style.get("display", "none") != "none" or style.get("visibility") == "visible":
                shown.update(_CLASS_OR_ID.findall(selector.rpartition(" ")[2]))
        for selector, rule in self.rules.items():
            for name in ("opacity", "height", "max-height"):  # where an animation starts
                rule.pop(name, None)
            if shown.intersection(_CLASS_OR_ID.findall(selector)):
                for name in ("display", _IMPORTANT_DISPLAY, "visibility"):
                    rule.pop(name, None)

    def style_of(self, element: HtmlElement) -> Style:
        inline = _inline_style(element.get("style", ""))
        if not self.rules:
            return inline
        names = [f".{name}" for name in element.get("class", "").split()] + [f"#{element.get('id')}"]
        cascade = sorted(
            ((name[0] == "#", bool(tag), order), key, value)
            for name in names
            for tag in ("", element.tag)
            for key, (order, value) in self.rules.get(tag + name, {}).items()
        )
        return {key: value for _, key, value in cascade} | inline


_stylesheet = lru_cache(maxsize=4)(_Stylesheet)  # a book's chapters share theirs


def _rules(nodes: list[Any], is_conditional: bool = False) -> Iterator[tuple[str, Style, bool]]:
    for node in nodes:
        if node.type == "qualified-rule" and (style := _declarations(node.content)):
            for selector in tinycss2.serialize(node.prelude).split(","):
                yield selector.strip(), style, is_conditional
        elif node.type == "at-rule" and node.content:
            on_any_screen = node.lower_at_keyword == "media" and _ANY_SCREEN.fullmatch(tinycss2.serialize(node.prelude))
            yield from _rules(tinycss2.parse_rule_list(node.content, True, True), is_conditional or not on_any_screen)


@lru_cache(maxsize=4096)
def _inline_style(css: str) -> Style:
    return _declarations(_ADDRESS.sub("", css))


def _declarations(css: str | list[Any]) -> Style:
    style = {}
    for node in tinycss2.parse_blocks_contents(css, True, True):
        if node.type == "declaration" and node.lower_name in _PROPERTIES:
            style[node.lower_name] = tinycss2.serialize(node.value).strip().lower()
            if node.lower_name == "display" and node.important:
                style[_IMPORTANT_DISPLAY] = style["display"]
    return style


def _is_removed(element: HtmlElement, style: Style) -> bool:
    """Whether the element takes no place on the page."""
    display = style.get(_IMPORTANT_DISPLAY) or style.get("display")
    return display == "none" or element.get("hidden", "until-found") != "until-found"


def _is_invisible(element: HtmlElement, style: Style) -> bool:
    """The other ways to hide text, which a mail's preheader tends to use together."""
    if not style:
        return False
    if style.get("visibility") in ("hidden", "collapse"):
        return True
    if any(_OFF_SCREEN.fullmatch(style.get(name, "")) for name in ("left", "top", "text-indent")):
        return True
    if style.keys() & {"animation", "transform", "transition"}:
        return False
    is_flat = any(_ZERO.fullmatch(style.get(name, "")) for name in ("height", "max-height"))
    if is_flat and style.get("overflow") == "hidden":
        return True
    is_faint = _ZERO.fullmatch(style.get("opacity", "")) or _TINY.fullmatch(style.get("font-size", ""))
    # A layout sets a size of 0 around cells that set their own.
    return bool(is_faint) and not any(inner.get("style") or inner.get("class") for inner in element.iterdescendants())


def _is_folded(element: HtmlElement, unfolded: set[str]) -> bool:
    """Whether a reader gets to see it all the same: it is a tab or a folded answer, or the text of a drawn formula."""
    name = element.get("id", "")
    return bool(
        element.tag in ("body", "main")  # which a page shows once it has loaded
        or element.get("role") == "tabpanel"
        or name in unfolded
        or _STREAMED.fullmatch(name)
        or _FOLDED.search(element.get("class", ""))
        or element.find("math") is not None
    )


def _is_struck(element: HtmlElement, style: Style) -> bool:
    lines = style.get("text-decoration", "") + style.get("text-decoration-line", "")
    return element.tag in ("del", "s", "strike") or "line-through" in lines


def _empty(element: HtmlElement) -> None:
    """It keeps its place, so that the cells beside it keep their columns."""
    element.text = None
    del element[:]


def _retag(element: HtmlElement, style: Style) -> None:
    display = style.get("display", "")
    if display.endswith(("flex", "grid")):
        for child in element:
            child.tail = f" {child.tail or ''}"
    if element.tag not in _INLINE_TAGS:
        return
    if shifted := _SHIFTED.get(style.get("vertical-align", "")):
        element.tag = shifted
    elif display in ("block", "table-cell", "list-item"):
        element.text, element.tail = f" {element.text or ''}", f" {element.tail or ''}"
