"""Tables without upright rules, which show only as text that lines up in columns."""

from bisect import bisect_right
from collections.abc import Iterator
from statistics import median

from search.parsers.layout.figures import is_figure
from search.parsers.layout.geometry import Table, Text
from search.parsers.layout.line_numbers import QUESTION_OR_ANSWER
from search.parsers.tables import Row
from search.text.strings import BULLET, LEADER, NUMBERING, unwrap

MIN_ROWS = 3
MAX_ROW_GAP = 2  # in font sizes

Column = tuple[float, float]  # left, right


def with_tables(items: list[Text | Table], page: int) -> Iterator[Text | Table]:
    """The same items, with each run of lines that forms a table replaced by it."""
    run: list[Text] = []
    columns: list[Column] = []
    for item in items:
        line = item if isinstance(item, Text) and not item.is_entry else None
        if run and line and (widened := _fit(line, run[-1], columns)):
            run.append(line)
            columns = widened
            continue
        yield from _finish(run, columns, page)
        run = []
        if line and len(line.parts) > 1:
            run, columns = [line], [(part.left, part.right) for part in line.parts]
        else:
            yield item
    yield from _finish(run, columns, page)


def _fit(line: Text, above: Text, columns: list[Column]) -> list[Column]:
    """The columns widened to hold this line too, or none if it runs across them."""
    if line.top - above.bottom > MAX_ROW_GAP * line.style.size or line.style.size > above.style.size * 1.25:
        return []
    widened: list[Column] = []
    for left, right in sorted([*columns, *((part.left, part.right) for part in line.parts)]):
        if widened and left < widened[-1][1] + line.style.size / 3:
            widened[-1] = (widened[-1][0], max(right, widened[-1][1]))
        else:
            widened.append((left, right))
    return widened if len(widened) >= len(columns) else []


def _finish(run: list[Text], columns: list[Column], page: int) -> Iterator[Text | Table]:
    end = max((index + 1 for index, line in enumerate(run) if len(line.parts) > 1), default=0)
    lines = run[:end]
    if not _is_table(lines):
        yield from run
        return
    lefts = [left for left, _ in columns]
    grid: list[list[list[str]]] = []
    for line in lines:
        places = [bisect_right(lefts, part.left) - 1 for part in line.parts]
        wrapped = len(places) * 2 <= len(columns) and (places[0] > 0 or line.text[0].islower())
        if not grid or not wrapped or any(is_figure(part.text) for part in line.parts):
            grid.append([[] for _ in columns])
        for place, part in zip(places, line.parts, strict=True):
            grid[-1][place].append(part.text)
    rows = [Row([unwrap(cell) for cell in cells], page) for cells in grid]
    yield Table(columns[0][0], lines[0].top, columns[-1][1], lines[-1].bottom, rows, lines[0].order)
    yield from run[end:]


def _is_table(lines: list[Text]) -> bool:
    """Lists with hanging numbers, and loosely justified text, also have gaps that line up."""
    rows = [line.parts for line in lines if len(line.parts) > 1]
    if len(rows) < max(MIN_ROWS, len(lines) / 3) or any(LEADER.search(line.text) for line in lines):
        return False
    if all(line.style.monospace for line in lines) and any(line.text.endswith(tuple(";,{")) for line in lines):
        return False  # code
    if median(map(len, rows)) >= 3:
        return True
    if sum(bool(QUESTION_OR_ANSWER.fullmatch(row[0].text)) for row in rows) * 2 > len(rows):
        return False  # a transcript
    markers = sum(bool(BULLET.match(row[0].text + " ") or NUMBERING.fullmatch(row[0].text + " ")) for row in rows)
    return markers * 2 < len(rows) and len(rows) > len(lines) * 0.7
