"""A stretch of a document, small enough for one page, with a quote marked in it."""

from bisect import bisect_right
from dataclasses import dataclass
from itertools import islice
from operator import itemgetter
from typing import NamedTuple

from search.core.layout import Part
from search.core.passage import Passage
from search.models import Document

WINDOW_CHARS = 24_000
_REACH = WINDOW_CHARS // 8  # how far a window's edge moves so as not to cut a block


class Span(NamedTuple):
    start: int
    end: int


@dataclass(frozen=True)
class Block:
    kind: str
    level: int
    start: int  # in the document's text
    new_page: int | None  # the page that starts with it
    before: str
    marked: str
    after: str
    anchor: bool  # the quote starts in it


@dataclass(frozen=True)
class Excerpt:
    blocks: list[Block]
    start: int
    end: int
    has_later: bool
    page: int | None  # of the quote


def locate(text: str, passage: Passage, start: int = 0, end: int | None = None) -> Span | None:
    """Where a slice of the passage is now. If the document has changed, the nearest copy of the same words."""
    if not (quote := passage.text[start:end]):
        return None
    was = passage.start + start
    if text.startswith(quote, was):
        at = was
    elif (moved := text.find(passage.text)) >= 0:
        at = moved + start
    elif copies := [at for at in (text.find(quote, was), text.rfind(quote, 0, was + len(quote))) if at >= 0]:
        at = min(copies, key=lambda at: abs(at - was))
    else:
        return None
    return Span(at, at + len(quote))


def excerpt(document: Document, quote: Span | None, start: int | None = None, end: int | None = None) -> Excerpt:
    """The window that starts at `start`, or ends at `end`, or else holds the quote."""
    text, layout = document.text, document.layout

    def part_at(offset: int) -> int:
        return max(0, bisect_right(layout, offset, key=itemgetter(1)) - 1)

    def edge(offset: int) -> int:
        if not 0 < offset < len(text):
            return min(max(offset, 0), len(text))
        boundary = Part(*layout[part_at(offset)]).start
        return boundary if offset - boundary < _REACH else offset

    if start is not None and start < len(text):
        window = Span(start, edge(start + WINDOW_CHARS))
    elif end and end <= len(text):
        window = Span(edge(end - WINDOW_CHARS), end)
    elif quote:
        window = Span(edge(quote.start - WINDOW_CHARS // 2), edge(quote.end + WINDOW_CHARS // 2))
    else:
        window = Span(0, edge(WINDOW_CHARS))

    blocks: list[Block] = []
    page = None
    for part in (Part(*row) for row in islice(layout, part_at(window.start), part_at(window.end) + 1)):
        low, high = max(part.start, window.start), min(part.end, window.end)
        if low < high:
            opens, closes = (min(max(offset, low), high) for offset in quote or (high, high))
            anchor = opens < closes and not any(block.anchor for block in blocks)
            new_page, page = (part.page if part.page != page else None), part.page
            pieces = text[low:opens], text[opens:closes], text[closes:high]
            blocks.append(Block(part.kind, min(part.level + 1, 6), low, new_page, *pieces, anchor))
    quoted_page = Part(*layout[part_at(quote.start)]).page if quote else None
    return Excerpt(blocks, window.start, window.end, window.end < len(text), quoted_page)
