"""Tables whose cells are known by their edges."""

from bisect import bisect_left, insort
from collections.abc import Sequence
from typing import NamedTuple

from search.core.blocks import Block
from search.parsers import limits
from search.parsers.tables import Row, table_blocks

MAX_COLUMNS = 1024


class Cell(NamedTuple):
    left: int
    right: int
    blocks: list[Block]
    continues: bool = False  # whether it is merged into the cell above


class GridRow(NamedTuple):
    cells: list[Cell]
    is_header: bool = False


def grid_blocks(grid: Sequence[GridRow], page: int | None = None, *, expect_header: bool = False) -> list[Block]:
    if len(grid) == 1 or all(len(row.cells) == 1 for row in grid):  # a frame around ordinary text
        return [block for row in grid for cell in row.cells if not cell.continues for block in cell.blocks]
    middles = _column_middles(grid)
    if len(middles) * len(grid) > limits.MAX_TAGS:
        raise limits.too_many_elements()
    rows: list[Row] = []
    for row in grid:
        texts: list[str | None] = []
        for cell in row.cells:
            start, stop = bisect_left(middles, cell.left), bisect_left(middles, cell.right)
            texts += [""] * (start - len(texts))
            above = rows[-1].cells[start : start + 1] if rows and cell.continues else ()
            texts.append(above[0] if above else " ".join(block.text for block in cell.blocks))
            texts += [None] * (stop - len(texts))
        rows.append(Row(texts, page, row.is_header))
    return table_blocks(rows, expect_header=expect_header)


def _column_middles(grid: Sequence[GridRow]) -> list[float]:
    """The narrowest cells settle the columns, so that edges which are slightly out of line add none."""
    middles: list[float] = []
    extents = {(cell.right - cell.left, cell.left) for row in grid for cell in row.cells if cell.right > cell.left}
    for width, left in sorted(extents):
        if bisect_left(middles, left) == bisect_left(middles, left + width):
            insort(middles, left + width / 2)
        if len(middles) > MAX_COLUMNS:
            raise limits.too_many_elements()
    return middles
