"""What all formats of slides share: their order, their lists, and the text that they repeat."""

import datetime
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

from search.core.blocks import Block, Parsed
from search.parsers import limits
from search.parsers.decks.order import Box, reading_order
from search.parsers.pictures import Pictures
from search.parsers.richtext.lists import Counter, Level
from search.parsers.titles import choose_title
from search.parsers.unread import Unread
from search.text.strings import unwrap

_Shape = TypeVar("_Shape")


class SlideParagraph(NamedTuple):
    text: str
    depth: int = 0
    level: Level | None = None  # its bullet, or the way that it is numbered
    restart: int | None = None


class Deck:
    def __init__(self) -> None:
        self.pictures, self.unread = Pictures(), Unread()
        self._blocks: list[Block] = []
        self._repeated: set[str] = set()
        self._length = 0

    def add(self, blocks: Iterable[Block], page: int) -> None:
        for block in blocks:
            self._length += len(block.text)
            limits.check_text_length(self._length)
            if block.text:
                self._blocks.append(replace(block, page=page))

    def add_title(self, blocks: Iterable[Block], page: int) -> None:
        self.add([Block("heading", unwrap(line for block in blocks for line in block.text.split("\n")), 1)], page)

    def add_once(self, blocks: Iterable[Block], page: int) -> None:
        """What many slides repeat, in a footer or from their master, is read with the first."""
        for block in blocks:
            if block.text not in self._repeated and any(map(str.isalnum, block.text)):
                self._repeated.add(block.text)
                self.add([Block("text", block.text)], page)

    def parsed(self, title: str, date: datetime.date | None) -> Parsed:
        title = choose_title(title, [block for block in self._blocks if block.page == self._blocks[0].page])
        return Parsed(self._blocks, title, date, self.pictures.unread + self.unread.messages())


def in_reading_order(shapes: Sequence[_Shape], box_of: Callable[[_Shape], Box]) -> list[_Shape]:
    return [shapes[index] for index in reading_order([box_of(shape) for shape in shapes])]


def is_on_slide(box: Box, slide: Box) -> bool:
    if not (slide.width and slide.height):
        return True
    return -box.width <= box.left <= slide.width and -box.height <= box.top <= slide.height


def shape_text(paragraphs: Iterable[SlideParagraph]) -> list[Block]:
    """A list goes on past deeper paragraphs and empty ones. Any other paragraph ends it."""
    filled = [paragraph for paragraph in paragraphs if paragraph.text]
    blocks, counter = [], Counter()
    levels: dict[int, Level] = {}
    for text, depth, level, restart in filled:
        if level and restart is None and levels.get(depth) != level:
            restart = level.start
        levels = {above: each for above, each in levels.items() if above < depth} | {depth: level or Level()}
        if label := counter.advance(levels, depth, restart):
            blocks.append(Block("item", f"{label} {text}"))
        else:
            blocks.append(Block("item" if depth or (level and len(filled) > 1) else "text", text))
    return blocks
