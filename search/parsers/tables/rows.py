"""A table's row, as a format's parser hands it over."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from search.text.strings import squeeze

# None stands for a cell that is merged into its left neighbour. A cell merged downwards repeats its text.
Cells = Sequence[str | None]


@dataclass(slots=True)
class Row:
    cells: Cells
    page: int | None = None
    is_header: bool = False  # if the format says so
    is_bold: bool = False  # all of its text. That makes a header or a section's name likelier, but not certain
    filled: list[str] = field(init=False)

    def __post_init__(self) -> None:
        self.cells = [cell and squeeze(cell) for cell in self.cells]
        self.filled = [cell for cell in self.cells if cell]

    def __getitem__(self, column: int) -> str:
        return (self.cells[column] or "") if column < len(self.cells) else ""

    @property
    def columns(self) -> list[int]:
        """Those of its filled cells."""
        return [column for column, cell in enumerate(self.cells) if cell]

    @property
    def spans_table(self) -> bool:
        return len(self.filled) == 1 and self.cells.count(None) * 2 >= len(self.cells)
