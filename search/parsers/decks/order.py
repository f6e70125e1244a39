"""The order in which a slide's shapes are read: by rows, with a heading's own box straight after it."""

from collections.abc import Sequence
from typing import NamedTuple

ALIGNED = 91_440  # a tenth of an inch, in English Metric Units: edges as close as this are in line
MIN_BODY_HEIGHTS = 2  # of a box, in those of its heading


class Box(NamedTuple):
    top: int = 0
    left: int = 0
    height: int = 0
    width: int = 0


def reading_order(boxes: Sequence[Box]) -> list[int]:
    """The boxes' indices. By rows alone, the second column's heading would come before the first one's text."""
    stacks: list[list[int]] = []
    by_left: dict[int, list[int]] = {}
    for index in _by_rows(boxes):
        column = boxes[index].left // ALIGNED
        near = (by_left[key] for key in (column, column - 1, column + 1) if key in by_left)
        stack = next((stack for stack in near if _heads(boxes[stack[-1]], boxes[index])), [])
        if not stack:
            stacks.append(stack)
        stack.append(index)
        by_left[column] = stack
    return [index for stack in stacks for index in stack]


def _by_rows(boxes: Sequence[Box]) -> list[int]:
    rows: list[list[int]] = []
    for index in sorted(range(len(boxes)), key=lambda index: boxes[index].top):
        if not rows or boxes[index].top - boxes[rows[-1][0]].top > min(ALIGNED, boxes[rows[-1][0]].height / 2):
            rows.append([])
        rows[-1].append(index)
    return [index for row in rows for index in sorted(row, key=lambda index: boxes[index].left)]


def _heads(heading: Box, body: Box) -> bool:
    return (
        body.height >= MIN_BODY_HEIGHTS * heading.height
        and body.width <= 2 * heading.width
        and 0 < body.top - heading.top <= 2 * heading.height
    )
