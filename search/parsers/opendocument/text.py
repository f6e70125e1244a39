"""An OpenDocument text's paragraphs, lists and tables, in its body, headers, footers, notes and frames."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from search.core.blocks import Block, Parsed
from search.parsers.elements import Element, integer, name_of
from search.parsers.opendocument.drawings import Drawings, is_shape
from search.parsers.opendocument.inline import Inline
from search.parsers.opendocument.lists import Lists
from search.parsers.opendocument.package import Package, attributes
from search.parsers.opendocument.styles import Look, Styles
from search.parsers.opendocument.tables import Tables
from search.parsers.richtext.documents import PAGE_NUMBER, Document
from search.parsers.richtext.grids import grid_blocks
from search.parsers.richtext.lists import LEVELS, Counter
from search.parsers.richtext.paragraphs import Paragraph
from search.parsers.typography.runs import shown_run
from search.parsers.unread import Omission, Unread

_INDEXES = "table-of-content alphabetical-index bibliography illustration-index object-index table-index user-index"
_WRAPPERS = {*_INDEXES.split(), "index-body", "index-title", "region-left", "region-center", "region-right"}


class _List(NamedTuple):
    counter: Counter
    style: str
    depth: int


def read_text(package: Package, content: Element, body: Element) -> Parsed:
    shared, document, unread = package.xml("styles.xml"), Document(), Unread()
    drawings = Drawings(package, shared, content, document.pictures, unread)
    styles = Styles(shared, content)
    margins = _Reader(shared, Styles(shared, shared), drawings, document)
    margins.inline.page_number = PAGE_NUMBER
    for page in _used_pages(shared, body, styles):
        for margin in page:
            if name_of(margin).startswith(("header", "footer")) and attributes(margin).get("display") != "false":
                document.add_margin(margins.blocks(margin))
    parsed = document.parsed(_Reader(content, styles, drawings, document).blocks(body), *package.properties())
    return replace(parsed, unread=parsed.unread + unread.messages())


def _used_pages(shared: Element, body: Element, styles: Styles) -> list[Element]:
    """A file keeps the page styles of its template, with their headers, whether or not a page has them."""
    pages = {attributes(page).get("name", ""): page for page in shared.iterfind("{*}master-styles/{*}master-page")}
    names = [
        styles.properties(
            "table" if name_of(each) == "table" else "paragraph", attributes(each).get("style-name", "")
        ).get("master-page-name", "")
        for each in body.iter("{*}p", "{*}h", "{*}table")
    ]
    if not any(names[:1]):
        names.insert(0, "Standard" if "Standard" in pages else next(iter(pages), ""))
    used = []
    for name in dict.fromkeys(names):
        while name in pages:
            used.append(pages.pop(name))
            name = attributes(used[-1]).get("next-style-name", "")
    return used


class _Reader:
    def __init__(self, part: Element, styles: Styles, drawings: Drawings, document: Document) -> None:
        self._styles, self._drawings, self._document = styles, drawings, document
        self._lists, self._tables = Lists(styles), Tables()
        self.inline = Inline(part, styles, drawings, self._note_mark)

    def blocks(self, parent: Element) -> list[Block]:
        return [block for element in parent for block in self._element(element)]

    def _element(self, element: Element) -> Iterator[Block]:
        match name_of(element):
            case "p" | "h":
                yield from self._paragraph(element, *self._chapter(element))
            case "list" | "numbered-paragraph":
                yield from self._list(element, None)
            case "table":
                if (
                    self._styles.properties("table", attributes(element).get("style-name", "")).get("display")
                    != "false"
                ):
                    yield from grid_blocks(self._tables.grid(element, self.blocks))
            case "section":
                yield from self._section(element)
            case "change-start" | "change-end":
                self.inline.mark_change(element)
            case name if name in _WRAPPERS:
                yield from self.blocks(element)
            case _ if is_shape(element):
                yield from self._shape(element)

    def _section(self, section: Element) -> list[Block]:
        stated = attributes(section)
        if stated.get("display") == "none" or stated.get("is-hidden") == "true":
            return []
        if not (blocks := self.blocks(section)) and section.find("{*}section-source") is not None:
            self._drawings.unread.add(Omission.LINK)
        return blocks

    def _chapter(self, element: Element) -> tuple[_List | None, int | None]:
        """A heading outside any list has the outline's number, unless its style switches that off."""
        stated, outline = attributes(element), self._lists.outline_name
        if name_of(element) != "h" or stated.get("is-list-header") == "true":
            return None, None
        if (
            self._styles.properties("paragraph", stated.get("style-name", "")).get("list-style-name", outline)
            != outline
        ):
            return None, None
        restart = integer(stated.get("start-value"), 1) if stated.get("restart-numbering") == "true" else None
        return _List(self._lists.outline, outline, integer(stated.get("outline-level"), 1) - 1), restart

    def _list(self, element: Element, outer: _List | None) -> Iterator[Block]:
        stated = attributes(element)
        style = stated.get("style-name") or (outer.style if outer else self._implied_style(element))
        if is_single := name_of(element) == "numbered-paragraph":
            identity = stated.get("list-id", "")
            stated |= {"id": identity, "continue-list": identity}
        counter = outer.counter if outer else self._lists.counter(stated, style)
        depth = min(outer.depth + 1 if outer else integer(stated.get("level"), 1) - 1, LEVELS - 1)
        for item in [element] if is_single else element:
            own = attributes(item)
            restart = integer(own["start-value"]) if "start-value" in own else None
            numbering = _List(counter, own.get("style-override", style), depth)
            is_numbered = name_of(item) != "list-header"
            for child in item:
                if name_of(child) == "list":
                    yield from self._list(child, _List(counter, style, depth))
                elif name_of(child) in ("p", "h"):
                    yield from self._paragraph(child, numbering if is_numbered else None, restart)
                else:
                    yield from self._element(child)
                    continue
                is_numbered = False

    def _implied_style(self, element: Element) -> str:
        name = attributes(next(element.iter("{*}p", "{*}h"), None)).get("style-name", "")
        return self._styles.properties("paragraph", name).get("list-style-name", "")

    def _paragraph(self, element: Element, numbering: _List | None, restart: int | None) -> Iterator[Block]:
        stated, line = attributes(element), self.inline.line(element, Look())
        style = self._styles.properties("paragraph", stated.get("style-name", ""))
        paragraph = Paragraph([shown_run(line.runs, self._drawings.unread)], style=style.get("role", ""))
        if name_of(element) == "h":
            paragraph.outline_level = max(integer(stated.get("outline-level")), 1)
        if numbering and not line.is_hidden:
            paragraph.label = numbering.counter.advance(self._lists.levels(numbering.style), numbering.depth, restart)
        self._document.count_text(paragraph.runs[0].text)
        if paragraph.label and not line.runs and next(element.iterancestors("{*}table-cell"), None) is not None:
            yield Block("text", paragraph.label)  # a column that numbers the rows
        yield from self._document.paragraph_blocks(paragraph)
        for shape in line.shapes:
            yield from self._shape(shape)

    def _shape(self, shape: Element) -> list[Block]:
        return self._drawings.blocks(shape, self._styles, lambda parent, _shape: self.blocks(parent))

    def _note_mark(self, note: Element) -> str:
        return self._document.add_note([block for body in note.iterfind("{*}note-body") for block in self.blocks(body)])
