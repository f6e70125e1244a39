"""Turns HTML elements into blocks, for web pages, EPUB chapters and Markdown."""

import re

from lxml import etree, html
from lxml.html import HtmlElement

from search.core.blocks import Block, Kind
from search.parsers import limits
from search.parsers.tables import Row, table_blocks
from search.text.strings import clean, squeeze, squeeze_lines, unwrap

HEADINGS = {f"h{level}": level for level in range(1, 7)}
BLOCK_TAGS = {
    *HEADINGS,
    "address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "div", "dl", "dt",
    "fieldset", "figcaption", "figure", "footer", "form", "header", "hgroup", "hr", "legend", "li", "main", "nav",
    "ol", "p", "pre", "section", "summary", "table", "td", "th", "tr", "ul",
}  # fmt: skip
UNREAD_TAGS = {
    "annotation", "audio", "canvas", "head", "iframe", "rp", "rt", "script", "select", "style", "svg", "template",
    "textarea", "video",
}  # fmt: skip
MAX_SPAN = 100
MAX_CELL_CHARS = 1500

_NOTE_MARK = re.compile(r"(?:\[[^\[\]]{1,30}\]\s*)+")
_NOTE_NUMBER = re.compile(r"\d{1,3}|[*†‡]+")
_HIDDEN = re.compile(r"display\s*:\s*none")
_SELF_CLOSED = re.compile(r"<(title|script|style|textarea|iframe)\b([^<>]*)/>", re.IGNORECASE)
_DOCUMENT_END = re.compile(r"</(?:body|html)\s*>", re.IGNORECASE)
_RAISED = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")


def read_html(text: str) -> HtmlElement:
    """Parse HTML or XHTML. The HTML parser expands no declared entities and fetches nothing."""
    if text.count("<") > limits.MAX_ELEMENTS:
        raise limits.too_many_elements()
    text = _DOCUMENT_END.sub("", _SELF_CLOSED.sub(r"<\1\2></\1>", clean(text)))  # browsers read on past the end
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root = etree.fromstring(text.encode() + b"<p>", parser)  # one element, so that there is a tree for empty text
    depth = 0
    for event, _ in etree.iterwalk(root, events=("start", "end")):
        depth += 1 if event == "start" else -1
        if depth > limits.MAX_DEPTH:
            raise limits.too_deep()
    return root


def element_blocks(element: HtmlElement) -> list[Block]:
    reader = _Reader()
    reader.visit(element, "text")
    reader.flush("text")
    return reader.blocks


def is_hidden(element: HtmlElement) -> bool:
    return element.get("hidden") is not None or bool(_HIDDEN.search(element.get("style", "")))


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
        if tag in UNREAD_TAGS or _is_note_mark(element):
            return
        if tag == "br":
            self.parts.append("\n")
        elif tag == "sup" and re.fullmatch(r"[+\-−]?\d+", element.text_content()):
            self.add(element.text_content().translate(_RAISED))  # or 10<sup>6</sup> would read as 106
        elif tag in BLOCK_TAGS:
            self.flush(kind)
            self.visit_block(element, "item" if tag == "li" else kind)
        else:
            self.visit_children(element, kind)

    def visit_block(self, element: HtmlElement, kind: Kind) -> None:
        if element.tag in HEADINGS:
            if text := _flat_text(element):
                self.blocks.append(Block("heading", text, HEADINGS[element.tag]))
        elif element.tag == "pre":
            parts = element.xpath(".//text() | .//br")
            self.blocks.append(Block("code", "".join(part if isinstance(part, str) else "\n" for part in parts)))
        elif element.tag == "table" and _holds_data(element):
            self.blocks.extend(Block("text", _flat_text(caption)) for caption in element.findall("caption"))
            self.blocks.extend(table_blocks(_rows(element)))
        else:
            self.visit_children(element, kind)
            self.flush(kind)

    def visit_children(self, element: HtmlElement, kind: Kind) -> None:
        self.add(element.text)
        number = _integer(element.get("start"))
        for child in element:
            numbered = element.tag == "ol" and child.tag == "li"
            if numbered:
                self.marker, number = f"{number}. ", number + 1
            self.visit(child, kind)
            if numbered:
                self.marker = ""
            self.add(child.tail)


def _is_note_mark(element: HtmlElement) -> bool:
    """Whether this is a footnote's mark, a link back from the footnote, or a heading's link to itself."""
    if element.tag == "sup":
        text = element.text_content().strip()
        return bool(_NOTE_MARK.fullmatch(text) or (_NOTE_NUMBER.fullmatch(text) and element.find("a") is not None))
    if element.tag != "a":
        return False
    if re.search("noteref|backlink", element.get("role", "") + element.get("epub:type", "")):
        return True
    text = element.text_content().strip(" \n\u200b\ufe0e")
    return "#" in element.get("href", "") and bool(text in ("¶", "#", "^", "↩", "↑") or re.fullmatch(r"\[\d+\]", text))


def _flat_text(element: HtmlElement) -> str:
    reader = _Reader()
    reader.visit_children(element, "text")
    reader.flush("text")
    return squeeze("".join(block.text + (", " if block.kind == "item" else " ") for block in reader.blocks)).rstrip(",")


def _holds_data(table: HtmlElement) -> bool:
    """Tables are also used to lay out pages: then their cells are read as ordinary text."""
    if table.get("role") == "presentation" or table.xpath(".//table | .//h1 | .//h2 | .//h3 | .//pre"):
        return False
    if len(table.xpath(".//td | .//th")) != len(table.xpath(".//tr/td | .//tr/th")) or table.find(".//tr") is None:
        return False
    if table.find(".//th") is not None:
        return True
    return len(table.findall(".//tr")) > 1 and all(len(td.text_content()) <= MAX_CELL_CHARS for td in table.iter("td"))


def _rows(table: HtmlElement) -> list[Row]:
    rows = []
    hanging: dict[tuple[int, int], str | None] = {}  # cells merged down from earlier rows, by column and last row
    for index, tr in enumerate(table.iter("tr")):
        hanging = {key: text for key, text in hanging.items() if key[1] >= index}
        cells = {column: text for (column, _), text in hanging.items()}
        own = [cell for cell in tr if cell.tag in ("td", "th")]
        column = 0
        for cell in own:
            while column in cells:
                column += 1
            for offset in range(min(max(_integer(cell.get("colspan")), 1), MAX_SPAN)):
                cells[column] = hanging[column, index + _integer(cell.get("rowspan")) - 1] = (
                    None if offset else _flat_text(cell)
                )
                column += 1
        grid = [cells.get(column, "") for column in range(max(cells, default=-1) + 1)]
        if [cell.tag for cell in own] == ["th", "td"] and len(grid) == 2 and grid[0]:
            grid[0] = grid[0].rstrip(":：") + ":"  # a name and its value
        is_header = tr.getparent().tag == "thead" or all(cell.tag == "th" for cell in own)
        rows.append(Row(grid, is_header=is_header))
    return rows


def _integer(attribute: str | None) -> int:
    return int(attribute) if attribute and attribute.isdecimal() and len(attribute) < 10 else 1
