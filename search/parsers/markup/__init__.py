"""HTML as blocks, for web pages, mail, EPUB chapters and the formats that render to HTML."""

from search.parsers.markup.elements import (
    BLOCK_TAGS,
    HEADINGS,
    MATH_TAGS,
    UNREAD_TAGS,
    element_blocks,
    flat_text,
    parse_html,
    read_html,
)

__all__ = [
    "BLOCK_TAGS",
    "HEADINGS",
    "MATH_TAGS",
    "UNREAD_TAGS",
    "element_blocks",
    "flat_text",
    "parse_html",
    "read_html",
]
