"""What all spreadsheet formats share: sheets of cells that become tables, without what the author hid."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from search.core.blocks import Block
from search.messages import Problem
from search.messages import gettext_noop as _
from search.parsers import limits
from search.parsers.tables import Row, table_blocks
from search.parsers.typography.runs import Run, shown_text
from search.parsers.typography.symbol_fonts import is_symbol_font, symbol_text
from search.parsers.unread import Omission, Unread

MAX_CELLS = 1_000_000  # that are filled. With their labels, so many come to about the limit on text
MAX_AREA = 10_000_000  # with the empty cells to their left, and those that they are merged with
MAX_COLUMNS = 16_384

_DEFAULT_NAME = re.compile(r"(?:sheet|tabelle|feuil|hoja|foglio|planilha|blad|лист|工作表|シート) ?\d*", re.IGNORECASE)


@dataclass(frozen=True)
class Font:
    name: str = ""
    is_bold: bool = False
    is_struck: bool = False
    position: int = 0  # above the baseline if positive, below it if negative
    is_plain: bool = field(init=False)  # whether text reads the same without it

    def __post_init__(self) -> None:
        object.__setattr__(self, "is_plain", not (self.is_struck or self.position or is_symbol_font(self.name)))


Runs = Sequence[tuple[str, Font]]


class Merge(NamedTuple):
    """Its first and last rows and columns."""

    top: int
    left: int
    bottom: int
    right: int


def visible_text(runs: Runs) -> str:
    return shown_text(Run(symbol_text(text, font.name), font.position, struck=font.is_struck) for text, font in runs)


def check_cell_count(count: int) -> None:
    if count > MAX_CELLS:
        raise Problem(
            _("The workbook has more than the limit of %(limit)s filled cells. Split it into smaller ones."),
            limit=f"{MAX_CELLS:,}",
        )


def check_area(area: int) -> None:
    if area > MAX_AREA:
        raise limits.too_many_elements()


class Workbook:
    """Collects the visible sheets' blocks, and holds all the sheets together to the limits."""

    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.unread = Unread()
        self.cells = self.chars = self._area = self._length = 0

    def add(self, sheet: "Sheet") -> None:
        blocks = [*table_blocks(sheet.rows(), expect_header=True), *(one for one in sheet.drawings if one.text)]
        # After another sheet even a default name is needed, to end that sheet's section.
        if blocks and (self.blocks or not _DEFAULT_NAME.fullmatch(sheet.name)):
            self.blocks.append(Block("heading", sheet.name, 1))
        self.blocks += blocks
        self._length += sum(len(block.text) for block in blocks)
        limits.check_text_length(self._length)

    def count_area(self, area: int) -> None:
        self._area += area
        check_area(self._area)


class Sheet:
    """Rows and columns count from 0. Mark them as hidden before filling their cells."""

    def __init__(self, workbook: Workbook, name: str) -> None:
        self.workbook = workbook
        self.name = name
        self.merges: list[Merge] = []
        self.drawings: list[Block] = []
        self.hidden_rows: set[int] = set()
        self._hidden_columns = bytearray(MAX_COLUMNS)
        self._grid: dict[int, dict[int, str | None]] = {}
        self._light_rows: set[int] = set()  # that are not all bold

    def hide_columns(self, start: int, stop: int) -> None:
        self._hidden_columns[start:stop] = b"\1" * len(range(MAX_COLUMNS)[start:stop])

    def is_shown(self, row: int, column: int) -> bool:
        return row not in self.hidden_rows and self._is_column_shown(column)

    def put(self, row: int, column: int, text: str, font: Font) -> None:
        if font.is_plain:
            self._store(row, column, text, font.is_bold)
        else:
            self.put_runs(row, column, [(text, font)])

    def put_runs(self, row: int, column: int, runs: Runs) -> None:
        fonts = [font for text, font in runs if text.strip()]
        if any(font.is_struck for font in fonts):
            self.omit(row, column, Omission.STRUCK_CELL)
        self._store(row, column, visible_text(runs), all(font.is_bold for font in fonts))

    def omit(self, row: int, column: int, reason: Omission) -> None:
        self.workbook.unread.add(reason, self.is_shown(row, column))

    def rows(self) -> list[Row]:
        """Without empty rows and columns, but for one at each gap, which may part two tables."""
        self._move_merged_text()
        grid = {number: cells for number, cells in sorted(self._grid.items()) if number not in self.hidden_rows}
        used = {column for cells in grid.values() for column in cells}
        columns = list(self._with_gaps(sorted(filter(self._is_column_shown, used))))
        self._spread_merges(grid, columns)
        rows, last, hidden = [], -1, sorted(self.hidden_rows)
        for number, cells in grid.items():
            if number - last > 1 and number - last - 1 > bisect_left(hidden, number) - bisect_left(hidden, last):
                rows.append(Row([]))
            width = bisect_right(columns, max(cells, default=-1))
            self.workbook.count_area(width)
            own = [cells.get(column, "") for column in columns[:width]]
            rows.append(Row(own, is_bold=number not in self._light_rows))
            last = number
        return rows

    def _is_column_shown(self, column: int) -> bool:
        return column >= MAX_COLUMNS or not self._hidden_columns[column]

    def _store(self, row: int, column: int, text: str, is_bold: bool) -> None:
        if not text:
            return
        self._grid.setdefault(row, {})[column] = text
        if not is_bold and row not in self._light_rows and self._is_column_shown(column):
            self._light_rows.add(row)
        self.workbook.cells += 1
        self.workbook.chars += len(text)
        check_cell_count(self.workbook.cells)
        limits.check_text_length(self.workbook.chars)

    def _move_merged_text(self) -> None:
        """A merged cell shows its text even if its first row or column is hidden."""
        for at, (top, left, bottom, right) in enumerate(self.merges):
            if self.is_shown(top, left) or not (text := self._grid.get(top, {}).get(left)):
                continue
            row = next((row for row in range(top, bottom + 1) if row not in self.hidden_rows), bottom)
            column = next(filter(self._is_column_shown, range(left, right + 1)), right)
            self.workbook.count_area(row - top + column - left)
            self.merges[at] = Merge(row, column, bottom, right)
            self._grid.setdefault(row, {})[column] = text
            if top in self._light_rows:
                self._light_rows.add(row)

    def _with_gaps(self, columns: list[int]) -> Iterator[int]:
        """An empty column is no gap if it only widens the cells to its left."""
        widened = {(merge.left, merge.right + 1) for merge in self.merges}
        yield from columns[:1]
        for left, right in pairwise(columns):
            if (left, right) not in widened and (gap := self._hidden_columns.find(0, left + 1, right)) > 0:
                yield gap
            yield right

    def _spread_merges(self, grid: dict[int, dict[int, str | None]], columns: list[int]) -> None:
        numbers = list(grid)
        for top, left, bottom, right in self.merges:
            text = grid.get(top, {}).get(left) or ""
            spanned = dict.fromkeys(
                columns[bisect_right(columns, left) : bisect_right(columns, right)], None if text else ""
            )
            covered = numbers[bisect_left(numbers, top) : bisect_right(numbers, bottom)]
            self.workbook.count_area(len(spanned) * (len(covered) + 1) + len(covered))
            for number in covered:
                grid[number] |= {left: text, **spanned}
