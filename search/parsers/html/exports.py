"""The pages that Confluence and Notion export. All that is in their body is content, and the rest is boilerplate."""

import contextlib
import datetime
import re

from lxml.html import HtmlElement

from search.core.blocks import Block, Parsed
from search.parsers.markup import element_blocks, flat_text
from search.parsers.markup.styles import apply_styles
from search.parsers.markup.unread import unread_markup

_CONFLUENCE_DATE = re.compile(r"[A-Z][a-z]{2} \d\d?, \d{4}")


def read_export(root: HtmlElement) -> Parsed | None:
    """None for any other page."""
    if root.xpath("//*[@id='title-text']") and root.xpath("//*[@id='main-content']"):
        return _confluence_page(root)
    if root.xpath("//article/header/h1[@class='page-title']") and root.find_class("page-body"):
        return _notion_page(root)
    return None


def _confluence_page(root: HtmlElement) -> Parsed:
    title = flat_text(root.get_element_by_id("title-text"))
    space = root.xpath("normalize-space(//*[@id='breadcrumbs']/li[1])")
    title = title.removeprefix(f"{space} : ") if space else title.split(" : ", 1)[-1]
    if title.endswith(":"):  # the space's index, headed "Space Details:"
        title = root.findtext(".//title") or title
    date = None
    if dates := _CONFLUENCE_DATE.findall(" ".join(map(flat_text, root.find_class("page-metadata")))):
        with contextlib.suppress(ValueError):  # a month in another language
            date = datetime.datetime.strptime(dates[-1], "%b %d, %Y").date()
    for tasks in root.find_class("inline-task-list"):
        for task in tasks:
            task.text = _checkbox("checked" in task.classes) + (task.text or "")
    _empty(root, "toc-macro", "aui-icon", "plugin_attachments_container", "recently-updated")
    apply_styles(root)
    comments = root.xpath("//*[@id='comments']/ancestor::div[contains(@class, 'pageSection')][last()]")
    blocks = [block for part in (root.get_element_by_id("main-content"), *comments) for block in element_blocks(part)]
    return Parsed([Block("heading", title, 1), *blocks], title, date, unread_markup(root))


def _notion_page(root: HtmlElement) -> Parsed:
    _empty(root, "icon", "table_of_contents", "bookmark-href")
    for done in root.find_class("to-do-children-checked"):
        del done.attrib["class"]  # which would strike it out
    for box in root.find_class("checkbox"):
        box.tag, box.text = "span", _checkbox("checkbox-on" in box.classes)
    for value in (*root.find_class("selected-value"), *root.find_class("user")):
        if not value.tail and value.getnext() is not None:
            value.tail = ", "
    for time in root.iter("time"):
        time.text = (time.text or "").removeprefix("@")
    title = flat_text(root.find_class("page-title")[0])
    apply_styles(root)
    return Parsed(element_blocks(root), title, unread=unread_markup(root))


def _checkbox(is_ticked: bool) -> str:
    return "[x] " if is_ticked else "[ ] "


def _empty(root: HtmlElement, *classes: str) -> None:
    for name in classes:
        for element in root.find_class(name):
            element.clear(keep_tail=True)
