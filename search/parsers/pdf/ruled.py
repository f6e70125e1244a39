"""Tables that are drawn with ruling lines. pdfplumber finds the cells; the words come from PDFium, which is quicker."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import Any

from search.parsers.layout.figures import is_figure
from search.parsers.layout.geometry import Box, Table, Text, bounds, to_lines, to_spans, upright
from search.parsers.layout.line_numbers import MIN_NUMBERS, drop_line_numbers
from search.parsers.tables import Row
from search.text.strings import unwrap

TOLERANCE = 3
MAX_CROSSINGS = 20_000  # more make a drawing, and cost quadratic time
MIN_FILLED = 0.15  # the grid of a chart is emptier
MAX_CELL_LINES = 25  # more make a frame around a column of text

Edge = dict[str, Any]
Band = list[list[Text] | None]  # the lines of each cell between two level rules
Cell = tuple[float, float, float, float]  # left, top, right, bottom


class _Grid:
    def __init__(self, cells: list[Cell]) -> None:
        self.xs = sorted({x for cell in cells for x in cell[::2]})
        self.ys = sorted({y for cell in cells for y in cell[1::2]})
        self.owners = {
            (row, column): cell
            for cell in cells
            for row in range(bisect_right(self.ys, cell[1]) - 1, bisect_right(self.ys, cell[3]) - 1)
            for column in range(bisect_right(self.xs, cell[0]) - 1, bisect_right(self.xs, cell[2]) - 1)
        }

    def cell_of(self, word: Text) -> Cell | None:
        x = word.centre if word.turns else word.left + min(word.width, word.style.size) / 2
        return self.owners.get((bisect_right(self.ys, word.middle) - 1, bisect_right(self.xs, x) - 1))


def take_tables(words: list[Text], rules: list[Box], page: int) -> tuple[list[Table], list[Text]]:
    """The page's ruled tables, and the words outside them."""
    tables = []
    for cells in _grids(rules):
        grid = _Grid(cells)
        inside: dict[Cell, list[Text]] = defaultdict(list)
        outside: list[Text] = []
        for word in words:
            cell = grid.cell_of(word)
            (inside[cell] if cell else outside).append(word)
        if len(inside) < max(2, len(cells) * MIN_FILLED) or _frames_numbered_lines([*inside.values()]):
            continue
        # A table stands the way that most of its cells do: its header alone may be sideways.
        turns = Counter(cell_words[0].turns for cell_words in inside.values()).most_common(1)[0][0]
        turned = _Grid([_turned(cell, turns) for cell in cells]) if turns else grid
        lines = {_turned(cell, turns): _lines(cell_words) for cell, cell_words in inside.items()}
        counts = [len(cell_lines) for cell_lines in lines.values()]
        if len(turned.xs) < 3 or sum(count for count in counts if count > MAX_CELL_LINES) > sum(counts) * 0.6:
            continue
        rows = [
            Row([None if cell is None else _cell_text(cell) for cell in band], page) for band in _bands(turned, lines)
        ]
        order = min(cell_words[0].order for cell_words in inside.values())
        tables.append(Table(grid.xs[0], grid.ys[0], grid.xs[-1], grid.ys[-1], rows, order, turned.xs))
        words = outside
    return tables, words


def _frames_numbered_lines(cells: list[list[Text]]) -> bool:
    """A transcript has a frame, and a rule between its line numbers and its text."""
    stacks = [cell for cell in cells if len(cell) >= MIN_NUMBERS and all(word.text.isdecimal() for word in cell)]
    if not stacks:
        return False
    kept = set(drop_line_numbers([word for cell in cells for word in cell]))
    return any(map(kept.isdisjoint, stacks))


def _turned(cell: Cell, turns: int) -> Cell:
    box = Box(*cell).turned(turns)
    return box.left, box.top, box.right, box.bottom


def _lines(words: list[Text]) -> list[Text]:
    return [
        line
        for turns, alike in groupby(words, key=lambda word: word.turns)
        for line in to_lines(to_spans(map(upright, alike) if turns else alike))
    ]


def _bands(grid: _Grid, lines: dict[Cell, list[Text]]) -> Iterator[Band]:
    xs, ys = grid.xs, grid.ys
    for row in range(len(ys) - 1):
        placed = [grid.owners.get((row, column)) for column in range(len(xs) - 1)]
        if any(cell in lines and cell[1] == ys[row] for cell in placed if cell):
            band = [
                [] if cell is None else None if cell[0] < x else lines.get(cell, [])
                for cell, x in zip(placed, xs, strict=False)
            ]
            merges_down = any(cell[1] < ys[row] or cell[3] > ys[row + 1] for cell in placed if cell)
            yield from [band] if merges_down else _unruled_rows(band)


def _unruled_rows(band: Band) -> list[Band]:
    """Split what lies between two rules into rows, if it has a stack of figures and as many lines beside it."""
    filled = [cell for cell in band if cell]
    stack = max(filter(_is_stack, filled), key=len, default=None)
    if not stack:
        return [band]
    others = [cell for cell in filled if cell is not stack]
    if not others or max(map(len, others)) < len(stack):
        return [band]
    # One name beside two figures owns both, as a person does two telephone numbers.
    if len(stack) == 2 and len(filled[0]) == 1 and sum(map(_is_stack, filled)) == 1:
        return [band]
    cuts = _cuts(stack, bounds([line for cell in filled for line in cell]))
    return [
        [cell and [line for line in cell if bisect_right(cuts, line.middle) == row] for cell in band]
        for row in range(len(stack))
    ]


def _is_stack(cell: list[Text]) -> bool:
    """Whether the lines are separate figures, but for a header or the odd word, and not one figure that wraps."""
    figures = [line.text for line in cell if is_figure(line.text)]
    if len(figures) < max(2, (len(cell) - 1) * 0.7) or " " not in _cell_text(cell):
        return False
    return len(figures) > 2 or len({any(map(str.isalpha, figure)) for figure in figures}) == 1


def _cuts(stack: list[Text], extent: Box) -> list[float]:
    """Where one row ends and the next starts. The figures stand at their rows' tops, bottoms or middles."""
    first, last = stack[0], stack[-1]
    if first.top - extent.top < first.height / 3:
        return [line.top for line in stack[1:]]
    if extent.bottom - last.bottom < last.height / 3 and first.top - extent.top > first.height * 0.75:
        return [line.bottom for line in stack[:-1]]
    cuts = [extent.top]
    for line, following in pairwise(stack):
        cuts.append(min(max(2 * line.middle - cuts[-1], line.bottom), following.top))
    return cuts[1:]


def _cell_text(cell: list[Text]) -> str:
    """A narrow cell wraps even inside a number."""
    lines = [line.text for line in cell]
    number = "".join(lines)
    return number if re.fullmatch(r"-?\d{1,3}(?:,\d{3})+(?:\.\d+)?%?", number) else unwrap(lines)


def _grids(rules: list[Box]) -> list[list[Cell]]:
    edges = [_edge(rule) for rule in rules if max(rule.width, rule.height) > TOLERANCE]
    if len(edges) < 4 or len({edge["orientation"] for edge in edges}) < 2:
        return []
    from pdfplumber import table

    def merged(edges: list[Edge]) -> list[Edge]:
        return table.merge_edges(edges, TOLERANCE, TOLERANCE, TOLERANCE, TOLERANCE)

    edges = merged(edges)
    level = [edge for edge in edges if edge["orientation"] == "h"]
    vertical = [edge for edge in edges if edge["orientation"] == "v"]
    if len(level) * len(vertical) > MAX_CROSSINGS:
        return []
    crossings = table.edges_to_intersections(merged(edges + _borders(level, vertical)), TOLERANCE, TOLERANCE)
    return table.cells_to_tables(table.intersections_to_cells(crossings))


def _borders(level: list[Edge], vertical: list[Edge]) -> list[Edge]:
    """The outer borders that a table's style, or a page break, leaves out."""
    borders = []
    for edge in vertical:
        top, bottom = edge["top"], edge["bottom"]
        crossing = [
            rule
            for rule in level
            if top - TOLERANCE <= rule["top"] <= bottom + TOLERANCE and rule["x0"] < edge["x0"] < rule["x1"]
        ]
        if crossing:
            left, right = max(rule["x0"] for rule in crossing), min(rule["x1"] for rule in crossing)
            sides = [Box(left, top, left, bottom), Box(right, top, right, bottom)]
            borders += [*sides, Box(left, top, right, top), Box(left, bottom, right, bottom)]
    return [_edge(border) for border in borders]


def _edge(rule: Box) -> Edge:
    if rule.width > rule.height:
        orientation, left, top, right, bottom = "h", rule.left, rule.middle, rule.right, rule.middle
    else:
        orientation, left, top, right, bottom = "v", rule.centre, rule.top, rule.centre, rule.bottom
    place = {"x0": left, "x1": right, "top": top, "bottom": bottom, "width": right - left, "height": bottom - top}
    return {"orientation": orientation, **place}
