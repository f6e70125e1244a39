"""Tables that are drawn with ruling lines. pdfplumber finds the cells; the words come from PDFium, which is quicker."""

import re
from bisect import bisect_right
from collections import defaultdict
from typing import Any

from search.parsers.pdf.geometry import Box, Table, Text, to_lines, to_spans
from search.parsers.tables import Row, is_value
from search.text.strings import unwrap

TOLERANCE = 3
MAX_CROSSINGS = 20_000  # more make a drawing, and cost quadratic time
MIN_FILLED = 0.15  # the grid of a chart is emptier
MAX_CELL_LINES = 25  # more make a frame around a column of text

Edge = dict[str, Any]
Band = list[list[Text] | None]  # the lines of each cell between two level rules
Cell = tuple[float, float, float, float]  # left, top, right, bottom


def take_tables(words: list[Text], rules: list[Box], page: int) -> tuple[list[Table], list[Text]]:
    """The page's ruled tables, and the words outside them."""
    tables = []
    for cells in _grids(rules):
        xs = sorted({x for cell in cells for x in cell[::2]})
        ys = sorted({y for cell in cells for y in cell[1::2]})
        owners = {
            (row, column): cell
            for cell in cells
            for row in range(bisect_right(ys, cell[1]) - 1, bisect_right(ys, cell[3]) - 1)
            for column in range(bisect_right(xs, cell[0]) - 1, bisect_right(xs, cell[2]) - 1)
        }
        inside: dict[Cell, list[Text]] = defaultdict(list)
        outside: list[Text] = []
        for word in words:
            x = word.left + min(word.width, word.style.size) / 2
            cell = owners.get((bisect_right(ys, word.middle) - 1, bisect_right(xs, x) - 1))
            (inside[cell] if cell else outside).append(word)
        lines = {cell: to_lines(to_spans(cell_words)) for cell, cell_words in inside.items()}
        if len(xs) < 3 or len(lines) < max(2, len(cells) * MIN_FILLED):
            continue
        counts = [len(cell_lines) for cell_lines in lines.values()]
        if sum(count for count in counts if count > MAX_CELL_LINES) > sum(counts) * 0.6:
            continue
        rows = []
        for row in range(len(ys) - 1):
            placed = [owners.get((row, column)) for column in range(len(xs) - 1)]
            if any(cell in lines and cell[1] == ys[row] for cell in placed if cell):
                band = [
                    [] if cell is None else None if cell[0] < x else lines.get(cell, [])
                    for cell, x in zip(placed, xs, strict=False)
                ]
                merges_down = any(cell[1] < ys[row] or cell[3] > ys[row + 1] for cell in placed if cell)
                for part in [band] if merges_down else _unruled_rows(band):
                    rows.append(Row([None if cell is None else _cell_text(cell) for cell in part], page))
        order = min(cell_words[0].order for cell_words in inside.values())
        tables.append(Table(xs[0], ys[0], xs[-1], ys[-1], rows, order, xs))
        words = outside
    return tables, words


def _unruled_rows(band: Band) -> list[Band]:
    """Split what lies between two rules into rows, if it has a stack of numbers and a like stack beside it."""
    filled = [cell for cell in band if cell]
    for stack in filled:
        numeric = len(stack) > 1 and all(is_value(line.text) for line in stack) and " " in _cell_text(stack)
        if numeric and all(len(cell) >= len(stack) for cell in filled) and len(filled) > 1:
            tops = [line.top for line in stack[1:]]
            return [
                [cell and [line for line in cell if bisect_right(tops, line.middle) == row] for cell in band]
                for row in range(len(stack))
            ]
    return [band]


def _cell_text(cell: list[Text]) -> str:
    """A narrow cell wraps even inside a number."""
    lines = [line.text for line in cell]
    number = "".join(lines)
    return number if re.fullmatch(r"-?\d{1,3}(?:,\d{3})+(?:\.\d+)?%?", number) else unwrap(lines)


def _grids(rules: list[Box]) -> list[list[Cell]]:
    edges = [_edge(rule) for rule in rules]
    if len(edges) < 4 or len({edge["orientation"] for edge in edges}) < 2:
        return []
    from pdfplumber import table

    def merged(edges: list[Edge]) -> list[Edge]:
        return table.merge_edges(edges, TOLERANCE, TOLERANCE, TOLERANCE, TOLERANCE)

    edges = merged(edges)
    level = [edge for edge in edges if edge["orientation"] == "h"]
    upright = [edge for edge in edges if edge["orientation"] == "v"]
    if len(level) * len(upright) > MAX_CROSSINGS:
        return []
    crossings = table.edges_to_intersections(merged(edges + _borders(level, upright)), TOLERANCE, TOLERANCE)
    return table.cells_to_tables(table.intersections_to_cells(crossings))


def _borders(level: list[Edge], upright: list[Edge]) -> list[Edge]:
    """The outer borders that a table's style, or a page break, leaves out."""
    borders = []
    for edge in upright:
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
    if rule.width > rule.bottom - rule.top:
        orientation, left, top, right, bottom = "h", rule.left, rule.middle, rule.right, rule.middle
    else:
        centre = (rule.left + rule.right) / 2
        orientation, left, top, right, bottom = "v", centre, rule.top, centre, rule.bottom
    place = {"x0": left, "x1": right, "top": top, "bottom": bottom, "width": right - left, "height": bottom - top}
    return {"orientation": orientation, **place}
