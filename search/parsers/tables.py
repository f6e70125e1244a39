"""Turns a grid of cells, from any format, into rows that carry their header."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest

from search.core.blocks import Block
from search.core.rows import MAX_LABEL_CHARS
from search.parsers.limits import check_text_length
from search.text.sentences import ends_sentence
from search.text.strings import squeeze

# None stands for a cell that is merged into its left neighbour. A cell merged downwards repeats its text.
Cells = Sequence[str | None]

MAX_UNIT_CHARS = 12
MAX_HEADER_ROWS = 3
CAPTION_LEVEL = 6  # the lowest, so that a table's title ends no section of the document around it

_VALUE = re.compile(
    r"(?i:[-–—]+|n/?a|tb[cd]|null)|[^\w]{0,3}\d[\d\s.,:/'’%()+\-–€$£¥年月日]*(?:[Ee][+-]?\d+)?|\S+@\S+|https?://\S+"
)
_PERIOD = re.compile(r"(?:19|20)\d\d(?: ?[-/–年][-/–\d 月日]{0,12})?")


@dataclass
class Row:
    cells: Cells
    page: int | None = None
    is_header: bool = False  # if the format says so
    filled: list[str] = field(init=False)

    def __post_init__(self) -> None:
        self.cells = [cell and squeeze(cell) for cell in self.cells]
        self.filled = [cell for cell in self.cells if cell]

    @property
    def spans_table(self) -> bool:
        return len(self.filled) == 1 and self.cells.count(None) * 2 >= len(self.cells)


def table_blocks(rows: Sequence[Row], *, expect_header: bool = False) -> list[Block]:
    """One block a row. `expect_header` settles doubtful cases, for formats whose tables nearly always have one."""
    blocks, length = [], 0
    for table in _split(rows):
        for block in _blocks(table, expect_header):
            length += len(block.text)
            check_text_length(length)  # a long header, repeated on every row, multiplies the text
            blocks.append(block)
    return blocks


def is_value(cell: str | None) -> bool:
    """Whether the cell is a number, date or address, which would be an odd name for a column."""
    return bool(cell and len(cell) <= MAX_LABEL_CHARS and _VALUE.fullmatch(cell))


def starts_table(row: Row, previous: Row) -> bool:
    """Whether `row` is a new header: it has names wherever the previous row has values."""
    below_values = [cell for cell, above in zip_longest(row.cells, previous.cells) if is_value(above)]
    named = bool(below_values) and "" not in below_values and len(row.cells) >= len(previous.cells)
    return named and len(set(row.filled)) > 1 and not any(map(is_value, row.filled))


def _split(rows: Sequence[Row]) -> Iterator[list[Row]]:
    """Drop empty rows, and cut where another table's header follows a gap or a title, or has an empty corner."""
    table: list[Row] = []
    previous, gap = None, None
    for row in rows:
        if gap is None and (not row.filled or row.spans_table):
            gap = len(table)
        if not row.filled:
            continue
        if len(row.filled) > 1:
            if previous and (gap or (previous.cells[0] and not row.cells[0])) and starts_table(row, previous):
                cut = gap or len(table)
                yield table[:cut]
                table = table[cut:]
            previous, gap = row, None
        table.append(row)
    if table:
        yield table


def _blocks(rows: list[Row], expect_header: bool) -> Iterator[Block]:
    counts = Counter(len(row.filled) for row in rows if len(row.filled) > 1)
    if not counts:
        yield from (Block("text", row.filled[0], page=row.page) for row in rows)
        return
    usual = max(counts, key=lambda count: (counts[count], count))
    start = next(index for index, row in enumerate(rows) if not _is_title(row, usual))
    for row in rows[:start]:
        if len(row.filled) == 1 and len(row.filled[0]) <= MAX_LABEL_CHARS and not ends_sentence(row.filled[0]):
            yield Block("heading", row.filled[0], CAPTION_LEVEL, row.page)
        else:
            yield Block("text", _unlabelled_text(row), page=row.page)
    rows = rows[start:]
    header = rows[: _header_depth(rows, expect_header)]
    labels = _labels(header)
    body = [row for row in rows[len(header) :] if all(row.filled != above.filled for above in header)]
    if header and len(body) > 1 and (units := _units(body[0], body[1:4])):
        labels = [f"{label or ''} ({unit})".strip() if unit else label for label, unit in zip_longest(labels, units)]
        body = body[1:]
    for row in body or header:
        text = _labelled_text(row, labels) if header and body and not row.spans_table else _unlabelled_text(row)
        yield Block("row", text, page=row.page)


def _is_title(row: Row, usual: int) -> bool:
    if len(row.filled) == 1:
        return usual > 2 or bool(row.cells[0]) or None in row.cells
    return len(row.filled) * 2 < usual and None not in row.cells and not row.is_header


def _header_depth(rows: list[Row], expect_header: bool) -> int:
    marked = next((index for index, row in enumerate(rows) if not row.is_header), 0)
    if 0 < marked <= MAX_HEADER_ROWS:
        return marked
    if len(rows) < 2 or not _names_columns(rows[0], expect_header) or _are_pairs(rows, expect_header):
        return 0
    if _groups_columns(rows):
        rows[0].cells = [cell or None for cell in rows[0].cells]
        return 2
    if not expect_header and None not in rows[0].cells and _repeats_below(rows[0], rows[1]):
        return 0
    depth = 1
    while depth < min(MAX_HEADER_ROWS, len(rows) - 1) and _subdivides(rows[depth], rows[depth - 1]):
        depth += 1
    return depth


def _names_columns(row: Row, expect_header: bool) -> bool:
    values = [cell for cell in row.filled if is_value(cell)]
    periods = len(values) > 1 and len(set(values)) == len(values) and all(map(_PERIOD.fullmatch, values))
    if values and not periods and (not expect_header or len(values) * 3 >= len(row.filled)):
        return False
    return expect_header or all(len(cell) <= MAX_LABEL_CHARS for cell in row.filled)


def _are_pairs(rows: list[Row], expect_header: bool) -> bool:
    """Whether the table lists names and their values. Unlike a column's values, those are of mixed kinds."""
    pairs = [row.filled for row in rows if len(row.filled) == 2]
    if not pairs or any(len(row.filled) > 2 for row in rows):
        return False
    if all(name.endswith((":", "：")) for name, _ in pairs):
        return True
    if expect_header or any(is_value(name) for name, _ in pairs):
        return False
    return 0 < sum(is_value(value) for _, value in pairs[1:]) < (len(pairs) - 1) * 0.7


def _repeats_below(row: Row, below: Row) -> bool:
    return any(cell and cell == lower for cell, lower in zip(row.cells, below.cells, strict=False))


def _groups_columns(rows: list[Row]) -> bool:
    """Whether the first row names groups of columns without merging cells, as it must in CSV."""
    return len(rows) > 2 and len(rows[0].filled) < len(rows[1].filled) - 1 and starts_table(rows[1], rows[2])


def _subdivides(row: Row, above: Row) -> bool:
    """Whether `row` names the columns under a merged header cell."""
    under_merge = any(cell and upper is None for cell, upper in zip(row.cells, above.cells, strict=False))
    return under_merge and len(row.filled) > 1 and _names_columns(row, expect_header=False)


def _units(row: Row, below: list[Row]) -> list[str]:
    """The columns' units, if that is what the row under a header holds: a short word over each column of numbers."""
    units = [(cell or "").strip("()[]（）-–— ") for cell in row.cells]
    if units[0].lower().rstrip("s:：") in ("unit", "单位"):
        units[0] = ""
    for column, unit in enumerate(units):
        values = [cell for lower in below for cell in lower.cells[column : column + 1] if cell]
        if unit and (len(unit) > MAX_UNIT_CHARS or is_value(unit) or not (values and all(map(is_value, values)))):
            return []
    return units if any(units[1:]) else []


def _labels(header: list[Row]) -> list[str]:
    spread = []
    for row in header:
        cells: list[str] = []
        for cell in row.cells:
            cells.append("".join(cells[-1:]) if cell is None else cell.rstrip(":： "))
        spread.append(cells)
    return [" ".join(dict.fromkeys(filter(None, column))) for column in zip_longest(*spread)]


def _labelled_text(row: Row, labels: list[str]) -> str:
    return "; ".join(f"{label}: {cell}" if label else cell for label, cell in zip_longest(labels, row.cells) if cell)


def _unlabelled_text(row: Row) -> str:
    if len(row.filled) == 2 and not is_value(row.filled[0]):
        return f"{row.filled[0].rstrip(':： ')}: {row.filled[1]}"
    return "; ".join(row.filled)
