"""AsciiDoc's tables, whose cells fill the columns in turn wherever the lines break."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from search.parsers import limits
from search.parsers.markup.tables import MAX_SPAN

_SPECIFIER = r"(?:(\d{0,3})(?:\.(\d{1,3}))?([+*]))?[<^>]?(?:\.[<^>])?[adehlms]?"
_COLUMNS = re.compile(r"""cols=(?:"([^"]*)"|'([^']*)'|([^,\]]*))""")
_REPEAT = re.compile(r"\s*(\d{1,3})\*")


class _Cell(NamedTuple):
    text: str
    starts_line: bool
    width: int = 1
    height: int = 1


def render_table(fence: str, options: str, lines: list[str], render_cell: Callable[[str], str]) -> str:
    text = "\n".join(lines).strip()
    if fence[0] in ",:" or re.search(r"format=\W?[ct]sv", options):
        delimiter = "\t" if "tsv" in options else ":" if fence[0] == ":" else ","
        records = csv.reader(text.split("\n"), delimiter=delimiter, skipinitialspace=True)
        rows = [[_Cell(cell, False) for cell in record] for record in records if record]
    else:
        cells = list(_cells(text, fence[0]))
        rows = list(_rows(cells, _column_count(options, cells)))
    is_set_apart = len(lines) > 2 and bool(lines[0]) and not lines[1] and len(rows[0] if rows else ()) > 1
    is_on_one_line = bool(rows) and not any(cell.starts_line for cell in rows[0][1:])
    has_header = "noheader" not in options and ("header" in options or (is_set_apart and is_on_one_line))
    html = []
    for at, row in enumerate(rows):
        tag = "th" if has_header and not at else "td"
        html.append("<tr>")
        html += (
            f'<{tag} colspan="{cell.width}" rowspan="{cell.height}">{render_cell(cell.text)}</{tag}>' for cell in row
        )
        html.append("</tr>")
    return f"<table>{''.join(html)}</table>"


def _cells(text: str, separator: str) -> Iterator[_Cell]:
    marks = list(re.finditer(rf"(?:(?<!\S){_SPECIFIER})?(?<!\\){re.escape(separator)}", text))
    if before := text[: marks[0].start() if marks else None].strip():
        yield _Cell(before, True)
    count = 0
    for mark, following in zip(marks, [*marks[1:], None], strict=False):
        content = text[mark.end() : following.start() if following else None].strip()
        starts_line = text[mark.start() - 1 : mark.start()] in ("", "\n")
        width, height = min(int(mark[1] or 1), MAX_SPAN) or 1, int(mark[2] or 1)
        copies, width = (width, 1) if mark[3] == "*" else (1, width)
        if (count := count + copies * width * height) > limits.MAX_ELEMENTS:
            raise limits.too_many_elements()
        yield from (_Cell(content, starts_line and not copy, width, height) for copy in range(copies))


def _column_count(options: str, cells: list[_Cell]) -> int:
    """As stated, or else that of the first line."""
    if stated := _COLUMNS.search(options):
        columns = re.split("[,;]", "".join(filter(None, stated.groups())))
        if len(columns) == 1 and columns[0].isdecimal():
            return int(columns[0][:3])
        return sum(int(repeat[1]) if (repeat := _REPEAT.match(column)) else 1 for column in columns)
    second_line = next((at for at, cell in enumerate(cells) if at and cell.starts_line), len(cells))
    return sum(cell.width for cell in cells[:second_line])


def _rows(cells: list[_Cell], columns: int) -> Iterator[list[_Cell]]:
    filled: Counter[int] = Counter()  # columns, by row
    row: list[_Cell] = []
    at = 0
    for cell in cells:
        row.append(cell)
        for below in range(cell.height):
            filled[at + below] += cell.width
        if filled[at] >= columns:
            yield row
            row, at = [], at + 1
    if row:
        yield row
