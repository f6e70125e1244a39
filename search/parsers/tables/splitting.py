"""The separate tables of one grid, side by side and one above another."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from itertools import pairwise, zip_longest

from search.parsers.tables.cells import (
    DATE,
    YEAR,
    form_of,
    is_field,
    is_figure,
    is_like_field,
    is_value,
    is_words,
    stands_for_figure,
)
from search.parsers.tables.headers import SAMPLE_ROWS, groups_columns, is_form, names_columns, share
from search.parsers.tables.rows import Row

MAX_SIDES = 20
MAX_CHANCE_ROWS = 10  # two tables may have as many rows each by chance. Past that they are one, with a spacer
MAX_INFORMATION_ROWS = 30  # above a table


def split(rows: Sequence[Row]) -> Iterator[Sequence[Row]]:
    for side in _side_by_side(rows):
        for table in _stacked(side):
            yield from _side_by_side(table)


def starts_table(row: Row, previous: Row) -> bool:
    """Whether `row` is a new header: it has names wherever the previous row has values."""
    below_values = [cell for cell, above in zip_longest(row.cells, previous.cells) if is_value(above)]
    named = bool(below_values) and "" not in below_values and len(row.cells) >= len(previous.cells)
    return named and len(set(row.filled)) > 1 and not any(map(is_value, row.filled))


def _side_by_side(rows: Sequence[Row]) -> list[Sequence[Row]]:
    """Cut at empty columns, where what follows has its own names for its rows."""
    wide = [row for row in rows if len(row.filled) > 1]
    used = sorted({column for row in wide for column in row.columns})
    starts = [right for left, right in pairwise(used) if right - left > 1]
    if not 0 < len(starts) < MAX_SIDES:
        return [rows]
    cuts = [0]
    for start, stop in pairwise([*starts, used[-1] + 1]):
        if _are_apart(wide, slice(cuts[-1], start), slice(start, stop)):
            cuts.append(start)
    if len(cuts) == 1:
        return [rows]
    sides = [slice(start, stop) for start, stop in pairwise([*cuts, None])]
    return [[replace(row, cells=row.cells[side]) for row in rows] for side in sides]


def _are_apart(rows: Sequence[Row], left: slice, right: slice) -> bool:
    lefts, rights = ([[cell for cell in row.cells[side] if cell] for row in rows] for side in (left, right))
    first_left, first_right = (next((cells for cells in side if len(cells) > 1), []) for side in (lefts, rights))
    if not first_left or not first_right or any(None in row.cells[right.start - 1 : right.start + 1] for row in rows):
        return False
    if first_left == first_right:
        return True
    names = [cell for row in rows if (cell := row[right.start])]
    is_level = list(map(bool, lefts)) == list(map(bool, rights))
    if share(is_words, names) > 0.6:
        return not is_level or len(rows) <= MAX_CHANCE_ROWS
    return first_left[0] == first_right[0] or (not is_level and is_field(first_right[0]))


def _stacked(rows: Sequence[Row]) -> Iterator[Sequence[Row]]:
    """Cut before each further header, or before the gap and titles above it."""
    start = count = width = 0
    first: Row | None = None
    previous = 0
    names: set[str] = set()  # in the first column, under the first row
    for at, row in enumerate(rows):
        if len(row.filled) < 2:
            continue
        has_gap = at - previous > 1
        may_widen = count <= MAX_INFORMATION_ROWS and len(row.filled) > width
        is_record = has_gap and row.cells[1:] != (first or row).cells[1:] and _is_record(row, rows[previous:at], names)
        if (
            first
            and not is_record
            and (has_gap or may_widen or not any(map(is_value, row.filled)) or row.cells[1:] == first.cells[1:])
        ):
            below = _until_gap(rows[at + 1 : at + 1 + SAMPLE_ROWS]) if has_gap or may_widen else rows[at + 1 : at + 3]
            if _is_new(row, first, rows[previous], below, has_gap) or (
                may_widen and _widens(row, rows[previous], below)
            ):
                cut = _end_of_notes(rows, previous, at)
                yield rows[start:cut]
                start, first, count, width, names = cut, None, 0, 0, set()
        if first:
            names.add(row[0])
        first, previous, count = first or row, at, count + 1
        if count <= MAX_INFORMATION_ROWS:
            width = max(width, 2 if is_form([row]) else len(row.filled))
    yield rows[start:]


def _is_record(row: Row, above: Sequence[Row], names: Set[str]) -> bool:
    """Whether it belongs to the rows above, though it may have words in the place of their figures: `Loft, Closed`."""
    previous, is_parted = above[0], not all(one.filled for one in above)
    if not names or row.is_header or row.columns != previous.columns:
        return False
    words = [cell for cell in (row[at] for at in row.columns if is_figure(previous[at])) if is_words(cell)]
    if not words or (row.is_bold and not previous.is_bold) or any(map(is_field, words)):
        return False
    if (row[0] and row[0] in names) or all(map(stands_for_figure, words)):
        return True
    return not is_parted and len(set(words)) == 1 and not any(map(is_like_field, row.filled))


def _until_gap(rows: Sequence[Row]) -> Sequence[Row]:
    return rows[: next((at for at, row in enumerate(rows) if at and not row.filled), len(rows))]


def _end_of_notes(rows: Sequence[Row], previous: int, header: int) -> int:
    """Lines that follow a table directly are its own, if a gap parts them from the next table."""
    gap = next((at for at in range(previous + 1, header) if not rows[at].filled), None)
    return previous + 1 if gap is None else gap


def _is_new(row: Row, first: Row, previous: Row, below: Sequence[Row], has_gap: bool) -> bool:
    if row.filled == first.filled:
        return has_gap and not any(map(is_value, row.filled[:1]))
    if previous is first and not has_gap:
        return False
    if row.is_header and not previous.is_header:
        return True
    periods = [cell for cell in row.filled if form_of(cell) in (YEAR, DATE)]
    if any(is_figure(cell) and cell not in periods for cell in row.filled):
        return has_gap and _is_unlike(row, previous)
    if has_gap:
        is_set_off = row.is_bold and not previous.is_bold
        is_named = len(periods) > 1 or is_set_off or share(is_field, row.filled) >= 0.5
        return _is_unlike(row, previous) or (is_named and names_columns(row, below))
    if not (periods or any(is_figure(previous[column]) for column in row.columns)):
        return False
    is_named = row.cells[1:] == first.cells[1:] or row.is_bold or all(map(is_like_field, row.filled))
    has_corner = bool(previous[0] and not row[0]) and starts_table(row, previous)
    return (is_named or has_corner) and names_columns(row, below)


def _is_unlike(row: Row, previous: Row) -> bool:
    """Whether it has words under the previous row's figures, and no figures there. A total's name is no such word."""
    under_figures = [row[column] for column in previous.columns if is_figure(previous[column])]
    is_beside = set(row.columns).isdisjoint(previous.columns)
    return is_beside or (any(map(is_words, under_figures)) and not any(map(is_figure, under_figures)))


def _widens(row: Row, previous: Row, below: Sequence[Row]) -> bool:
    """Whether `row` is the header of a table under rows of information, such as an order's customer and date."""
    if previous.is_header or groups_columns(previous, row):
        return False
    is_grouped = bool(below) and groups_columns(row, below[0])
    return is_grouped or (len(row.filled) > 2 and names_columns(row, below))
