"""Source code and settings in any language, cut at blank lines so that a definition stays with its comment."""

import textwrap
from collections.abc import Iterator
from itertools import pairwise

from search.core.blocks import Block, Parsed
from search.parsers import limits
from search.text.strings import clean

_BLOCK_CHARS = 800  # about what a passage holds
_LEVELS = 4  # of indentation at which a long definition is cut


def parse(text: str) -> Parsed:
    limits.check_text_length(len(text))
    limits.check_lines(text)
    lines = [line.rstrip() for line in clean(text).split("\n")]
    return Parsed([Block("code", textwrap.dedent("\n".join(piece)).strip("\n")) for piece in _pieces(lines, 0)])


def _pieces(lines: list[str], level: int) -> Iterator[list[str]]:
    """Cut before the least indented of the lines that follow a blank one, and again in each piece that is long."""
    indents = {
        at: len(line) - len(line.lstrip())
        for at, (before, line) in enumerate(pairwise(lines), 1)
        if line and not before and not line.lstrip().startswith(("}", ")", "]"))
    }
    if not indents or level == _LEVELS or (level and sum(map(len, lines)) <= _BLOCK_CHARS):
        yield lines
        return
    least = min(indents.values()) if level else 0
    for start, end in pairwise([0, *(at for at, indent in indents.items() if indent == least), len(lines)]):
        yield from _pieces(lines[start:end], level + 1)
