"""Excel workbooks: each visible sheet as a table, with values as the sheet shows them."""

import io
import re
from bisect import bisect_right
from typing import Any

from openpyxl import load_workbook
from openpyxl.utils import range_boundaries

from search.core.blocks import Block, Parsed
from search.parsers.archives import office_properties, open_archive
from search.parsers.limits import check_text_length
from search.parsers.number_formats import format_cell
from search.parsers.tables import Row, table_blocks

Grid = dict[int, dict[int, str | None]]  # by row and column, holding only the cells in use

_DEFAULT_NAME = re.compile(r"(?:sheet|tabelle|feuil|hoja|foglio|planilha|blad|лист|工作表|シート) ?\d*", re.IGNORECASE)
_MERGE = re.compile(rb"""mergeCell\s+ref=["']([A-Z]+\d+:[A-Z]+\d+)""")


def parse(data: bytes) -> Parsed:
    title, date = office_properties(open_archive(data))
    workbook = load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
    blocks: list[Block] = []
    for sheet in workbook.worksheets:
        if sheet.sheet_state == "visible" and (table := table_blocks(_rows(sheet), expect_header=True)):
            # After another sheet even a default name is needed, to end that sheet's section.
            if blocks or not _DEFAULT_NAME.fullmatch(sheet.title):
                blocks.append(Block("heading", sheet.title, 1))
            blocks.extend(table)
    return Parsed(blocks, title, date)


def _rows(sheet: Any) -> list[Row]:
    sheet.reset_dimensions()  # many programs state a wrong size
    grid: Grid = {}
    length = 0
    for cells in sheet.iter_rows():
        for cell in cells:
            if (
                cell.value is not None
                and cell.data_type != "e"
                and (text := format_cell(cell.value, cell.number_format))
            ):
                grid.setdefault(cell.row, {})[cell.column] = text
                length += len(text)
        check_text_length(length)
    columns = sorted({column for cells in grid.values() for column in cells})
    _merge(sheet, grid, columns)
    rows = []
    for number, cells in sorted(grid.items()):
        if number - 1 not in grid:
            rows.append(Row([]))
        rows.append(Row([cells.get(column, "") for column in columns[: bisect_right(columns, max(cells))]]))
    return rows


def _merge(sheet: Any, grid: Grid, columns: list[int]) -> None:
    """Spread merged cells. openpyxl lists them only in the mode that builds every cell of the sheet in memory."""
    with sheet._get_source() as source:
        ranges = _MERGE.findall(source.read())
    numbers = sorted(grid)
    for reference in ranges:
        left, top, right, bottom = (bound or 0 for bound in range_boundaries(reference.decode()))
        if text := grid.get(top, {}).get(left):
            spanned = columns[bisect_right(columns, left) : bisect_right(columns, right)]
            for number in numbers[bisect_right(numbers, top - 1) : bisect_right(numbers, bottom)]:
                grid[number] |= {left: text, **dict.fromkeys(spanned)}
