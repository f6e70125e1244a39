"""An OpenDocument table as a grid. Equal neighbours are stored once, with a count."""

from collections.abc import Callable, Iterator

from search.core.blocks import Block
from search.parsers import limits
from search.parsers.elements import Element, integer, name_of
from search.parsers.opendocument.package import attributes
from search.parsers.richtext.grids import MAX_COLUMNS, Cell, GridRow


class Tables:
    """Counts what the tables of one document expand to."""

    def __init__(self) -> None:
        self._cells = self._repeated_length = 0

    def grid(self, table: Element, cell_blocks: Callable[[Element], list[Block]]) -> list[GridRow]:
        grid: list[GridRow] = []
        hidden = _hidden_columns(table)
        spans: dict[int, tuple[int, int]] = {}  # by a merged cell's left edge, its right and bottom edges
        top = 0
        for row, is_header in _members(table, "row"):
            repeats = count_of(row, "rows-repeated")
            if _is_visible(row):
                cells = list(self._cells_of(row, top, spans, hidden, cell_blocks))
                if any(cell.blocks for cell in cells):
                    self._count(cells, repeats - 1)
                    grid += [GridRow(cells, is_header)] * repeats
                elif not ("".join(map(str, row.itertext())).strip() or row.find(".//{*}change") is not None):
                    grid.append(GridRow(cells, is_header))  # blank, and neither hidden nor deleted
            top += repeats
        return grid

    def _cells_of(
        self,
        row: Element,
        top: int,
        spans: dict[int, tuple[int, int]],
        hidden: set[int],
        cell_blocks: Callable[[Element], list[Block]],
    ) -> Iterator[Cell]:
        start = 0
        for element in row.iterchildren("{*}table-cell", "{*}covered-table-cell"):
            columns = range(start, min(start + count_of(element, "columns-repeated"), MAX_COLUMNS))
            is_covered, start = name_of(element) == "covered-table-cell", start + count_of(element, "columns-repeated")
            blocks = [] if is_covered or (columns and hidden.issuperset(columns)) else cell_blocks(element)
            if blocks and start > MAX_COLUMNS:
                raise limits.too_many_elements()
            self._count([Cell(0, 0, blocks)], len(columns) - 1)
            for left in (column for column in columns if column not in hidden):
                if not is_covered:
                    spans[left] = left + count_of(element, "columns-spanned"), top + count_of(element, "rows-spanned")
                    yield Cell(left, spans[left][0], blocks)
                elif left in spans and top < spans[left][1]:
                    yield Cell(left, spans[left][0], [], continues=True)

    def _count(self, cells: list[Cell], copies: int) -> None:
        self._cells += len(cells) * max(copies, 0)
        if self._cells > limits.MAX_LINES:
            raise limits.too_many_elements()
        if copies > 0:
            self._repeated_length += copies * sum(len(block.text) for cell in cells for block in cell.blocks)
            limits.check_text_length(self._repeated_length)


def _members(parent: Element, kind: str, is_header: bool = False) -> Iterator[tuple[Element, bool]]:
    """The rows or the columns, through the groups around them."""
    for child in parent:
        name = name_of(child)
        if name == f"table-{kind}":
            yield child, is_header
        elif kind in name and attributes(child).get("display") != "false":
            yield from _members(child, kind, name == "table-header-rows")


def _hidden_columns(table: Element) -> set[int]:
    hidden: set[int] = set()
    start = 0
    for column, _is_header in _members(table, "column"):
        end = start + count_of(column, "columns-repeated")
        if not _is_visible(column):
            hidden.update(range(start, min(end, MAX_COLUMNS)))
        start = end
    return hidden


def _is_visible(element: Element) -> bool:
    return attributes(element).get("visibility", "visible") == "visible"


def count_of(element: Element, name: str) -> int:
    """How many rows or columns it stands for or spans."""
    return max(integer(element.get(f"{{urn:oasis:names:tc:opendocument:xmlns:table:1.0}}number-{name}")), 1)
