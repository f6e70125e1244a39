"""The grid of an HTML table."""

from collections.abc import Callable

from lxml.html import HtmlElement

from search.parsers import limits
from search.parsers.tables import Row

MAX_SPAN = 100
MAX_CELL_CHARS = 1500


def holds_data(table: HtmlElement) -> bool:
    """Tables are also used to lay out pages: then their cells are read as ordinary text."""
    rows = _own_rows(table)
    if table.get("role") == "presentation" or not rows or _has_stray_cells(table, rows):
        return False
    if len(rows) > 1 and len(rows[0].findall("th")) > 1:
        return True
    if next(table.iterdescendants("table", "h1", "h2", "h3", "pre"), None) is not None:
        return False
    if table.find(".//th") is not None:
        return True
    return len(rows) > 1 and all(len(cell.text_content()) <= MAX_CELL_CHARS for cell in table.iter("td"))


def table_rows(table: HtmlElement, text_of: Callable[[HtmlElement], str]) -> list[Row]:
    rows, size = [], 0
    hanging: dict[tuple[int, int], str | None] = {}  # cells merged down from earlier rows, by column and last row
    for index, tr in enumerate(_own_rows(table)):
        hanging = {key: text for key, text in hanging.items() if key[1] >= index}
        cells = {column: text for (column, _), text in hanging.items()}
        own = [cell for cell in tr if cell.tag in ("td", "th")]
        column = 0
        for cell in own:
            while column in cells:
                column += 1
            for offset in range(min(_span(cell, "colspan"), MAX_SPAN)):
                cells[column] = hanging[column, index + _span(cell, "rowspan") - 1] = None if offset else text_of(cell)
                column += 1
        grid = [cells.get(column, "") for column in range(max(cells, default=-1) + 1)]
        if (size := size + len(grid)) > limits.MAX_ELEMENTS:  # merged cells multiply
            raise limits.too_many_elements()
        if [cell.tag for cell in own] == ["th", "td"] and len(grid) == 2 and grid[0]:
            grid[0] = grid[0].rstrip(":：") + ":"  # a name and its value
        is_header = tr.getparent().tag == "thead" or all(cell.tag == "th" for cell in own)
        rows.append(Row(grid, is_header=is_header))
    return rows


def _own_rows(table: HtmlElement) -> list[HtmlElement]:
    """Without those of the tables in its cells, and with the footer last, wherever it was written."""
    rows = [row for part in table for row in ([part] if part.tag == "tr" else part.iterchildren("tr"))]
    return sorted(rows, key=lambda row: row.getparent().tag == "tfoot")


def _has_stray_cells(table: HtmlElement, rows: list[HtmlElement]) -> bool:
    """Whether some text is outside the grid, as in a table with misplaced tags."""
    parts = [*table.iterchildren("caption"), *(cell for row in rows for cell in row.iterchildren("td", "th"))]
    return sum(map(_printed_length, parts)) < _printed_length(table)


def _printed_length(element: HtmlElement) -> int:
    return len("".join(element.text_content().split()))


def _span(cell: HtmlElement, name: str) -> int:
    span = cell.get(name, "").strip()
    return max(int(span), 1) if span.isdecimal() and len(span) < 10 else 1
