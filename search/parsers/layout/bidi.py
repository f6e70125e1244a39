"""Arabic and Hebrew: from the order on the page to the order of reading."""

import re
import unicodedata
from itertools import groupby

RIGHT_TO_LEFT = re.compile("[\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")


def logical_order(pieces: list[str]) -> list[str]:
    """Reorder the letters of a word, or the words of a line, given from left to right.

    This undoes the Unicode bidirectional algorithm for text of one or two levels. Most letters set the direction.
    """
    directions = list(map(_direction, pieces))
    lengths = {side: sum(len(p) for p, d in zip(pieces, directions, strict=True) if d == side) for side in "LR"}
    outer, inner = ("R", "L") if lengths["R"] >= lengths["L"] else ("L", "R")
    embedded = [False] * len(pieces)
    for is_outer, stretch in groupby(range(len(pieces)), key=lambda index: directions[index] == outer):
        places = [] if is_outer else list(stretch)
        strong = [index for index in places if directions[index] == inner]
        if outer == "R":
            strong = [index for index in places if directions[index]] if strong else []
        for index in places:
            in_figure = outer == "R" and not pieces[index].isspace() and _is_in_figure(directions, index)
            embedded[index] = in_figure or bool(strong and strong[0] <= index <= strong[-1])
    runs = [
        [piece for piece, _ in run][:: -1 if is_embedded != (outer == "R") else 1]
        for is_embedded, run in groupby(zip(pieces, embedded, strict=True), key=lambda pair: pair[1])
    ]
    return [piece for run in (runs[::-1] if outer == "R" else runs) for piece in run]


def _is_in_figure(directions: list[str], index: int) -> bool:
    """Whether this is a digit, or a separator between two."""
    return directions[index] == "N" or (index > 0 and directions[index - 1 : index + 2] == ["N", "", "N"])


def _direction(piece: str) -> str:
    """Right, left, a number, or none."""
    if RIGHT_TO_LEFT.search(piece):
        return "R"
    if any(unicodedata.bidirectional(char) == "L" for char in piece):
        return "L"
    return "N" if any(map(str.isdigit, piece)) else ""
