"""What every parser returns: a document as a flat list of blocks in reading order."""

import datetime
from dataclasses import dataclass
from typing import Literal

from search.messages import Message

Kind = Literal["heading", "text", "item", "row", "code"]


@dataclass(frozen=True)
class Block:
    """A heading, paragraph, list item, table row or piece of code, as plain text with no markup.

    A row carries its table's header in its own text (`City: Oslo; Staff: 55`), so that it can be found, quoted and
    read alone. A line break inside a block is one that the author meant, as in verse or code.
    """

    kind: Kind
    text: str
    level: int = 0  # of a heading, from 1
    page: int | None = None  # or slide, from 1


@dataclass(frozen=True)
class Parsed:
    blocks: list[Block]
    title: str = ""
    date: datetime.date | None = None
    unread: tuple[Message, ...] = ()  # what the file shows and the blocks lack
