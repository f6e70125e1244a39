"""Word's stories: flat runs of paragraphs, in which marks end the cells and rows of tables."""

from dataclasses import dataclass, field

from search.core.blocks import Block
from search.parsers import limits
from search.parsers.richtext.grids import Cell, GridRow, grid_blocks


@dataclass
class CellLayout:
    right: int = 0
    merged_left: bool = False
    merged_up: bool = False


@dataclass
class RowLayout:
    left: int = 0
    cells: list[CellLayout] = field(default_factory=list)
    is_header: bool = False


@dataclass
class _OpenTable:
    rows: list[GridRow] = field(default_factory=list)
    cells: list[list[Block]] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)


class Story:
    """The body, or a note, header or text box. A paragraph's `depth` is the number of tables around it."""

    def __init__(self) -> None:
        self._open = [_OpenTable()]  # the first is the story itself

    def add(self, blocks: list[Block], depth: int) -> None:
        self._at(depth).blocks += blocks

    def end_cell(self, depth: int) -> None:
        table = self._at(depth)
        table.cells.append(table.blocks)
        table.blocks = []

    def end_row(self, layout: RowLayout, depth: int) -> None:
        table = self._at(depth)
        if table.blocks:
            self.end_cell(depth)
        cells: list[Cell] = []
        left = layout.left
        for index, blocks in enumerate(table.cells):
            cell = layout.cells[index] if index < len(layout.cells) else CellLayout()
            right = max(cell.right, left + 1)
            if cell.merged_left and cells:
                cells[-1].blocks.extend(blocks)
                cells[-1] = cells[-1]._replace(right=right)
            else:
                cells.append(Cell(left, right, blocks, cell.merged_up))
            left = right
        if any(table.cells) or not table.rows:  # a row of which nothing shows may be hidden or deleted
            table.rows.append(GridRow(cells, layout.is_header))
        table.cells = []

    def blocks(self) -> list[Block]:
        return self._at(0).blocks

    def _at(self, depth: int) -> _OpenTable:
        if depth > limits.MAX_DEPTH:
            raise limits.too_deep()
        while len(self._open) > max(depth, 0) + 1:
            if self._open[-1].cells:
                self.end_row(RowLayout(), len(self._open) - 1)
            table = self._open.pop()
            self._open[-1].blocks += grid_blocks(table.rows) + table.blocks
        self._open += (_OpenTable() for _ in range(depth + 1 - len(self._open)))
        return self._open[-1]
