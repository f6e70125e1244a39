"""Word documents.

The XML is walked directly, because python-docx leaves out the text of content controls, tracked insertions, text boxes
and footnotes.
"""

import re
import zipfile
from collections.abc import Iterator
from dataclasses import replace

from lxml.etree import _Element as Element

from search.core.blocks import Block, Parsed
from search.parsers.archives import office_properties, open_archive, read_xml
from search.parsers.tables import Row, table_blocks
from search.parsers.titles import choose_title
from search.text.sentences import ends_sentence
from search.text.strings import BULLET

MAX_HEADING_CHARS = 200
MAX_BOLD_HEADING_CHARS = 80
MAX_COLUMNS = 64
BOLD_LEVEL = 5

_SYMBOLS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_UNREAD = {"del", "moveFrom", "Fallback", "pPr", "rt", "txbxContent"}


def parse(data: bytes) -> Parsed:
    archive = open_archive(data)
    main = read_xml(archive, "_rels/.rels").xpath(
        "*[substring-after(@Type, 'relationships/')='officeDocument']/@Target"
    )
    styles = {
        _attribute(style, "styleId"): style for root in _parts(archive, "styles") for style in root.iter("{*}style")
    }
    reader = _Reader(styles)
    blocks = list(reader.blocks(read_xml(archive, main[0].lstrip("/"))))
    title, date = office_properties(archive)
    title = choose_title(title, [Block("heading", reader.title, 1)] if reader.title else blocks)
    for notes in _parts(archive, "footnotes", "endnotes"):
        blocks.extend(replace(block, kind="text", level=0) for block in reader.blocks(notes))
    return Parsed(blocks, title, date)


def _parts(archive: zipfile.ZipFile, *names: str) -> list[Element]:
    return [read_xml(archive, path) for name in names if (path := f"word/{name}.xml") in archive.namelist()]


class _Reader:
    def __init__(self, styles: dict[str | None, Element]) -> None:
        self.styles = styles
        self.title = ""

    def blocks(self, parent: Element) -> Iterator[Block]:
        for element in _find(parent, "p", "tbl"):
            if _name(element) == "tbl":
                yield from self.table(element)
                continue
            yield from self.paragraph(element)
            for box in _find(element, "txbxContent"):
                yield from self.blocks(box)

    def paragraph(self, paragraph: Element) -> Iterator[Block]:
        text = _text(paragraph).strip()
        styles = self.lineage(_value(paragraph, "{*}pPr/{*}pStyle"))
        names = [(_value(style, "{*}name") or "").lower() for style in styles]
        if not text or any(re.fullmatch(r"toc \d", name) for name in names):
            return

        def inherited(path: str) -> str | None:
            return next(filter(None, (_value(source, path) for source in (paragraph, *styles))), None)

        level = next((int(name[-1]) for name in names if re.fullmatch(r"heading [1-9]", name)), 0)
        if not level and (outline := inherited("{*}pPr/{*}outlineLvl") or "") in set("012345678"):
            level = int(outline) + 1
        if names[:1] == ["title"]:
            level, self.title = 1, self.title or text
        if level and len(text) <= MAX_HEADING_CHARS:
            yield Block("heading", text, level)
        elif inherited("{*}pPr/{*}numPr/{*}numId") not in (None, "0"):
            yield Block("item", text)
        elif bullet := BULLET.match(text):
            yield Block("item", text[bullet.end() :])
        elif len(text) <= MAX_BOLD_HEADING_CHARS and not ends_sentence(text) and _is_bold(paragraph):
            yield Block("heading", text, BOLD_LEVEL)
        else:
            yield Block("text", text)

    def lineage(self, style_id: str | None) -> list[Element]:
        """A style and those that it is based on."""
        styles: list[Element] = []
        while style_id and (style := self.styles.get(style_id)) is not None and style not in styles:
            styles.append(style)
            style_id = _value(style, "{*}basedOn")
        return styles

    def table(self, table: Element) -> Iterator[Block]:
        trs = list(_find(table, "tr"))
        if len(trs) == 1 or all(len(list(_find(tr, "tc"))) == 1 for tr in trs):  # a frame around ordinary text
            yield from self.blocks(table)
            return
        rows: list[Row] = []
        for tr in trs:
            cells: list[str | None] = [""] * _count(_value(tr, "{*}trPr/{*}gridBefore"))
            for cell in _find(tr, "tc"):
                merge = cell.find("{*}tcPr/{*}vMerge")
                continues = merge is not None and _attribute(merge, "val") != "restart"
                above = rows[-1].cells[len(cells) : len(cells) + 1] if rows and continues else ()
                cells.append(above[0] if above else " ".join(block.text for block in self.blocks(cell)))
                cells.extend([None] * (_count(_value(cell, "{*}tcPr/{*}gridSpan")) - 1))
            rows.append(Row(cells, is_header=_is_on(tr.find("{*}trPr/{*}tblHeader"))))
        yield from table_blocks(rows)


def _find(parent: Element, *names: str) -> Iterator[Element]:
    """The outermost elements with these names, through whatever wraps them."""
    for child in parent.iterchildren("*"):
        name = _name(child)
        if name in names:
            yield child
        elif name not in _UNREAD and not (name == "r" and _is_on(child.find("{*}rPr/{*}vanish"))):
            yield from _find(child, *names)


def _text(paragraph: Element) -> str:
    return "".join(_SYMBOLS.get(_name(part), part.text or "") for part in _find(paragraph, "t", *_SYMBOLS))


def _is_bold(paragraph: Element) -> bool:
    return all(_is_on(run.find("{*}rPr/{*}b")) for run in _find(paragraph, "r") if _text(run).strip())


def _is_on(switch: Element | None) -> bool:
    return switch is not None and _attribute(switch, "val") not in ("0", "false", "off")


def _name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def _attribute(element: Element, name: str) -> str | None:
    """An attribute in the element's own namespace, which differs between strict and transitional files."""
    value: str | None = element.get(f"{str(element.tag).partition('}')[0]}}}{name}")
    return value


def _value(parent: Element, path: str) -> str | None:
    element = parent.find(path)
    return None if element is None else _attribute(element, "val")


def _count(value: str | None) -> int:
    return min(int(value or 0), MAX_COLUMNS)
