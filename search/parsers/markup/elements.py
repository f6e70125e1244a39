"""Turns HTML elements into blocks."""

import re
from collections.abc import Iterator

from lxml import etree, html
from lxml.html import HtmlElement

from search.core.blocks import Block, Kind
from search.parsers import limits
from search.parsers.markup.styles import apply_styles
from search.parsers.markup.tables import holds_data, table_rows
from search.parsers.tables import table_blocks
from search.parsers.typography.numerals import numeral
from search.parsers.typography.superscripts import subscript, superscript
from search.text.strings import clean, squeeze, squeeze_lines, unwrap

HEADINGS = {f"h{level}": level for level in range(1, 7)}
BLOCK_TAGS = {
    *HEADINGS,
    "address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "div", "dl", "dt",
    "fieldset", "figcaption", "figure", "footer", "form", "header", "hgroup", "hr", "legend", "li", "main", "nav",
    "ol", "p", "pre", "section", "summary", "table", "td", "th", "tr", "ul",
}  # fmt: skip
UNREAD_TAGS = {
    "annotation", "annotation-xml", "audio", "canvas", "head", "iframe", "rp", "rt", "script", "select", "style",
    "svg", "template", "textarea", "title", "video", "xml",
}  # fmt: skip
_FORMULAS = {"msup", "msub", "msubsup", "mfrac", "msqrt", "mroot", "mtd", "munder", "mover", "munderover"}
MATH_TAGS = _FORMULAS | {"math", "mi", "mn", "mo", "mrow", "mtext", "semantics"}

_NOTE_MARK = re.compile(r"(?:\[[^\[\]]{1,30}\]\s*)+")
_NOTE_NUMBER = re.compile(r"\d{1,3}|[*†‡]+")
_NOTE_LINK = re.compile(r"noteref|backlink")
_NOTE_ADDRESS = re.compile(r"#_?(?:fn|ftn|edn|(?:foot|end)?note)", re.IGNORECASE)
_MARGIN_MARK = re.compile(r"(?:page[-_]?(?:break|num(?:ber)?|no)|line[-_]?(?:num(?:ber)?|no)s?)\b", re.IGNORECASE)
_MARGIN_NUMBER = re.compile(r"\W{0,3}(?:(?:p|pg|page|第)\W{0,2})?(?:[\d\s]+|[ivxlc]+)页?\W{0,3}", re.IGNORECASE)
_PAGE_ANCHOR = re.compile(r"(?:page|pg)[-_]?(\w+)", re.IGNORECASE)
_SELF_CLOSED = re.compile(r"<(title|script|style|textarea|iframe)\b([^<>]*)/>", re.IGNORECASE)
_DOCUMENT_END = re.compile(r"</(?:body|html)\s*>", re.IGNORECASE)
_NUMBER_FORMATS = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}


def read_html(text: str) -> HtmlElement:
    """Parse HTML or XHTML, less what is hidden or struck out. No entity is expanded, and nothing is fetched."""
    root = parse_html(text)
    apply_styles(root)
    return root


def parse_html(text: str) -> HtmlElement:
    """The page as it is written, for those that need it before `apply_styles`."""
    if text.count("<") > limits.MAX_ELEMENTS:
        raise limits.too_many_elements()
    text = _DOCUMENT_END.sub("", _SELF_CLOSED.sub(r"<\1\2></\1>", clean(text)))  # browsers read on past the end
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root = etree.fromstring(text.encode() + b"<p>", parser)  # one element, so that there is a tree for empty text
    depth = length = 0
    for event, element in etree.iterwalk(root, events=("start", "end")):
        depth += 1 if event == "start" else -1
        if depth > limits.MAX_DEPTH:
            raise limits.too_deep()
        if event == "start" and element.tag not in UNREAD_TAGS:
            length += len((element.text or "").strip()) + len((element.tail or "").strip())
            limits.check_text_length(length)
    for head in root.findall("head"):
        head.tag = "div"  # the parser leaves unknown elements here when a page has no <body> tag
    return root


def element_blocks(element: HtmlElement) -> list[Block]:
    reader = _Reader()
    reader.visit(element, "text")
    reader.flush("text")
    return reader.blocks


def flat_text(element: HtmlElement) -> str:
    """The element's content on one line."""
    if not len(element):
        return squeeze(unwrap((element.text or "").split("\n")))
    reader = _Reader()
    reader.visit_children(element, "text")
    reader.flush("text")
    pieces = (block.text + (", " if block.kind in ("item", "row") else " ") for block in reader.blocks)
    return squeeze("".join(pieces)).rstrip(",")


class _Reader:
    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.parts: list[str] = []
        self.marker = ""  # the number of the list item whose text comes next

    def flush(self, kind: Kind) -> None:
        paragraphs = re.split(r"\n\s*\n", "".join(self.parts))  # two <br> in a row end a paragraph
        self.parts = []
        for text in filter(None, map(squeeze_lines, paragraphs)):
            self.blocks.append(Block(kind, self.marker + text))
            self.marker = ""

    def add(self, text: str | None) -> None:
        if text and "\n" in text.strip():
            before, after = (" " if edge.isspace() else "" for edge in (text[0], text[-1]))
            text = before + unwrap(text.split("\n")) + after
        if text:
            self.parts.append(text.replace("\n", " "))

    def visit(self, element: HtmlElement, kind: Kind) -> None:
        tag = element.tag
        if tag in UNREAD_TAGS or _is_note_mark(element) or "katex-html" in element.get("class", ""):
            return
        if _is_margin_number(element):
            if self.parts and self.parts[-1][-1].isdigit() and (element.tail or "")[:1].isdigit():
                self.add(" ")
        elif tag == "br":
            self.parts.append("\n")
        elif tag in ("sup", "sub"):
            self.add(_shifted(element))
        elif tag in _FORMULAS:
            self.add(_formula(element))
        elif tag == "input" and element.get("type") == "checkbox" and element.get("disabled") is not None:
            self.add("[ ] " if element.get("checked") is None else "[x] ")
        elif tag in BLOCK_TAGS:
            self.flush(kind)
            self.visit_block(element, "item" if tag == "li" else kind)
        else:
            self.visit_children(element, kind)

    def visit_block(self, element: HtmlElement, kind: Kind) -> None:
        if element.tag in HEADINGS:
            if text := flat_text(element):
                self.blocks.append(Block("heading", self.marker + text, HEADINGS[element.tag]))
                self.marker = ""
        elif element.tag == "pre":
            self.blocks.append(Block("code", "".join(_code(element))))
        elif element.tag == "table" and holds_data(element):
            self.blocks.extend(Block("text", flat_text(caption)) for caption in element.findall("caption"))
            self.blocks.extend(table_blocks(table_rows(element, flat_text)))
        else:
            self.visit_children(element, kind)
            self.flush(kind)

    def visit_children(self, element: HtmlElement, kind: Kind) -> None:
        self.add(element.text)
        markers = _list_markers(element) if element.tag == "ol" else {}
        for child in element:
            if child in markers:
                self.flush(kind)
                self.marker = markers[child]
            self.visit(child, kind)
            if child in markers:
                self.marker = ""
            self.add(child.tail)


def _code(element: HtmlElement) -> Iterator[str]:
    yield element.text or ""
    for child in element:
        if child.tag in ("sup", "sub"):
            yield _shifted(child)
        elif child.tag not in UNREAD_TAGS and not _is_margin_number(child):
            yield from _code(child)
        if child.tag == "br" or (child.tag == "div" and not (child.text_content() + (child.tail or "")).count("\n")):
            yield "\n"
        yield child.tail or ""


def _shifted(element: HtmlElement) -> str:
    text = flat_text(element)
    written = element.text_content()
    before, after = (" " if edge.isspace() else "" for edge in (written[:1], written[-1:]))
    if element.tag == "sup" and text in ("k", "n", "x", "N"):
        return f"^{text}{after}"  # an exponent, unlike the letters of 1st or 2e
    return before + (superscript if element.tag == "sup" else subscript)(text) + after


def _formula(element: HtmlElement) -> str:
    """MathML on one line."""
    parts = [_formula(part) if part.tag in _FORMULAS else flat_text(part) for part in element]
    grouped = [part if part.isalnum() else f"({part})" for part in parts]
    match element.tag, parts:
        case "mfrac", [_, _]:
            return f" {grouped[0]}/{grouped[1]} "
        case "msup" | "mover", [base, raised]:
            return base + (superscript(raised) if raised.lstrip("-−").isdigit() else f"^{grouped[1]}")
        case "msub" | "munder", [base, lowered]:
            return base + (subscript(lowered) if lowered.isdigit() else f"_{grouped[1]}")
        case "msubsup" | "munderover", [base, _, _]:
            return f"{base}_{grouped[1]}^{grouped[2]} "
        case "mroot", [base, degree]:
            return f" {superscript(degree)}√({base})"
        case "msqrt", _:
            return f"√({''.join(parts)})"
    return "".join(parts) + " "


def _list_markers(numbered: HtmlElement) -> dict[HtmlElement, str]:
    items = numbered.findall("li")
    step = 1 if numbered.get("reversed") is None else -1
    number = _integer(numbered.get("start"), 1 if step > 0 else len(items))
    number_format = _NUMBER_FORMATS.get(numbered.get("type"), "decimal")
    markers = {}
    for item in items:
        number = _integer(item.get("value"), number)
        markers[item] = f"{numeral(number, number_format)}. "
        number += step
    return markers


def _integer(attribute: str | None, default: int) -> int:
    return int(attribute) if attribute and re.fullmatch(r"-?\d{1,9}", attribute) else default


def _is_note_mark(element: HtmlElement) -> bool:
    """Whether this is a footnote's mark, a link back from the footnote, or a heading's link to itself."""
    if element.tag not in ("a", "sup"):
        return False
    if _NOTE_LINK.search(element.get("role", "") + element.get("epub:type", "")):
        return True
    text, address = element.text_content().strip(" \n\u200b\ufe0e"), element.get("href", "")
    if element.tag == "sup":
        is_linked = any("#" in inner.get("href", "") for inner in element.iter())
        return bool(_NOTE_MARK.fullmatch(text) or (is_linked and _NOTE_NUMBER.fullmatch(text)))
    if "#" not in address:
        return False
    if _NOTE_NUMBER.fullmatch(text):
        return element.find(".//sup") is not None or bool(_NOTE_ADDRESS.search(address))
    return text in ("¶", "#", "^", "↩", "↑") or bool(re.fullmatch(r"\[\d+\]", text))


def _is_margin_number(element: HtmlElement) -> bool:
    """Whether this is the number of a printed page or line, which stands in the middle of the text."""
    if not element.attrib or element.tag in ("td", "th"):
        return False
    if _MARGIN_MARK.search(" ".join(element.get(name, "") for name in ("class", "role", "epub:type"))):
        return bool(_MARGIN_NUMBER.fullmatch(element.text_content().strip()))
    anchor = _PAGE_ANCHOR.fullmatch(element.get("id") or element.get("name", ""))
    return anchor is not None and element.text_content().strip("[]{} \n") == anchor[1]
