"""A document as one text, with its blocks as offsets into it. Passages and citations point into that text."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from search.core.blocks import Block, Kind
from search.text.sentences import spans


class Part(NamedTuple):
    kind: Kind
    start: int
    end: int
    level: int = 0
    page: int | None = None


def lay_out(blocks: Iterable[Block]) -> tuple[str, list[Part]]:
    pieces: list[str] = []
    parts: list[Part] = []
    at = 0
    for block in blocks:
        if not (text := block.text.strip()):
            continue
        listed = parts and parts[-1].kind == block.kind and block.kind in ("row", "item")
        gap = "" if not parts else "\n" if listed else "\n\n"
        start = at + len(gap)
        at = start + len(text)
        pieces += gap, text
        parts.append(Part(block.kind, start, at, block.level, block.page))
    return "".join(pieces), parts


def statements(text: str, parts: Sequence[Part]) -> list[Part]:
    """The smallest pieces that make sense alone: sentences of prose, and whole rows, headings and code."""
    found: list[Part] = []
    for part in parts:
        if part.kind in ("text", "item"):
            found += (
                part._replace(start=part.start + start, end=part.start + end)
                for start, end in spans(text[part.start : part.end])
            )
        else:
            found.append(part)
    return found


def with_context(context: str, text: str) -> str:
    return f"{context}\n{text}" if context else text
