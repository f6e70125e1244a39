"""docutils' reader of inline markup, kept from taking time in the square of a paragraph's length."""

import re
from typing import Any

from docutils.parsers.rst.states import Inliner

_PIECE = re.compile(r".{1,4000}(?:\Z|\s)|.{1,4000}", re.DOTALL)


def piecewise_inliner() -> Inliner:
    """It reads a very long paragraph in pieces, and leaves bare addresses as the text that they are.

    No subclass will do, since docutils builds its patterns from the attributes of the instance's own class.
    """
    inliner: Any = Inliner()
    parse_piece = inliner.parse

    def parse(text: str, *context: Any) -> tuple[list[Any], list[Any]]:
        inliner.implicit_dispatch = []
        return [node for piece in _PIECE.findall(text) for node in parse_piece(piece, *context)[0]], []

    inliner.parse = parse
    return inliner
