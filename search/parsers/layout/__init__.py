"""Layout analysis: text that is placed on pages, by a PDF or by text recognition, becomes blocks."""

from search.core.blocks import Block
from search.parsers.layout.columns import flows
from search.parsers.layout.geometry import Page
from search.parsers.layout.structure import to_blocks


def page_blocks(pages: list[Page]) -> list[Block]:
    return to_blocks([flow for page in pages for flow in flows(page)])
