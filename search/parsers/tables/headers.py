"""Whether a table's first rows name its columns. A wrong label is worse than none, so it takes evidence."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise, zip_longest
from typing import TypeVar

from search.core.rows import MAX_LABEL_CHARS
from search.parsers.tables.cells import (
    COLONS,
    DATE,
    MISSING,
    NUMBER,
    YEAR,
    form_of,
    is_field,
    is_figure,
    is_key,
    is_like_field,
    is_proper_name,
    is_value,
    is_words,
    names_periods,
    stands_for_figure,
)
from search.parsers.tables.rows import Row

MAX_UNIT_CHARS = 12
MAX_HEADER_ROWS = 3
MAX_YEAR_STEP = 10
SAMPLE_ROWS = 40  # that are looked at under a header

T = TypeVar("T")


def header_depth(rows: Sequence[Row], expect_header: bool) -> int:
    """How many of the first rows are the header."""
    marked = next((index for index, row in enumerate(rows) if not row.is_header), 0)
    if 0 < marked <= MAX_HEADER_ROWS:
        return 0 if marked == 1 and _lists_fields(rows[:SAMPLE_ROWS]) else marked
    depth = 0
    while depth < min(MAX_HEADER_ROWS - 1, len(rows) - 2) and groups_columns(rows[depth], rows[depth + 1]):
        depth += 1
    if depth and not any(form_of(cell) == NUMBER for cell in rows[depth].filled):
        return depth + 1
    return int(names_columns(rows[0], rows[1:], expect_header))


def names_columns(row: Row, below: Sequence[Row], expect_header: bool = False) -> bool:
    body = [lower for lower in below[:SAMPLE_ROWS] if len(lower.filled) > 1 and lower.filled != row.filled]
    if not body or not _covers(row, body):
        return False
    is_set_off = (row.is_bold and not all(lower.is_bold for lower in body)) or _has_empty_corner(row, body)
    if any(map(is_figure, row.filled)):
        return _figures_are_names(row, body, is_set_off)
    if is_set_off:
        return not _lists_fields([row, *body])
    if all(len(one.filled) == 2 for one in (row, *body)) and len({*row.columns, *body[0].columns}) == 2:
        return _heads_two_columns(row, body, expect_header)
    if (len(row.filled) % 2 == 0 and is_form([row, *body])) or _lists_fields_with_notes([row, *body]):
        return False
    if share(is_field, row.filled) >= 0.5:
        return True
    columns = {column: _column(body, column) for column in row.columns}
    if any(row[column] in cells for column, cells in columns.items()):
        return False
    if any(form_of(row[column]) == MISSING and _form(cells) for column, cells in columns.items() if column):
        return False
    if expect_header and (any(map(is_like_field, row.filled)) or _differs_in_case(row, body)):
        return True
    stands_out = any(
        _form(cells) or _is_categorical(cells) or _is_prose(row[at], cells) for at, cells in columns.items()
    )
    is_named = any(map(is_field, row.filled)) or share(is_like_field, row.filled) >= 0.5
    return (stands_out or is_named) and (expect_header or all(len(cell) <= MAX_LABEL_CHARS for cell in row.filled))


def groups_columns(row: Row, below: Row) -> bool:
    """Whether `row` names groups of the columns that `below` names."""
    if len(below.filled) <= len(row.filled) - 2 or len(below.filled) < 2 or row.filled[0].endswith(COLONS):
        return False
    if any(form_of(cell) == NUMBER for cell in row.filled):
        return False
    repeats = len(set(below.filled)) < len(below.filled) and not any(map(is_value, below.filled[1:2]))
    if None not in row.cells:  # as in CSV. The groups show in names that repeat
        apart = all(right - left > 1 for left, right in pairwise(row.columns[bool(row[0]) :]))
        return (
            apart and repeats and 1 < len(row.filled) < len(below.filled) and all(map(below.__getitem__, row.columns))
        )
    spanning = {column - 1 for column, cell in enumerate(row.cells) if cell is None}
    is_divided = any(below[column + 1] for column in spanning)
    is_title = len(row.filled) == 1 and row.columns[0] <= below.columns[0]
    own = [column for column in row.columns if column not in spanning]
    if not own and not repeats and is_form([row]):
        return False
    return is_divided and not is_title and all(below[column] in ("", row[column]) for column in own)


def is_form(rows: Sequence[Row]) -> bool:
    """Whether names and their values alternate along the rows: `Name, Ada, Born, 1815`."""
    names = [cell for row in rows for cell in row.filled[::2]]
    values = [cell for row in rows for cell in row.filled[1::2]]
    is_paired = share(lambda row: len(row.filled) % 2 == 0, rows) > 0.6 and all(map(is_words, names))
    return is_paired and share(is_like_field, names) >= 0.5 and not any(map(is_field, values))


def is_sideways(rows: Sequence[Row]) -> bool:
    """Whether the fields' names run down the first column, and each other column is one record."""
    first = rows[0]
    if not 1 < len(rows) <= SAMPLE_ROWS or len(first.filled) < 3 or first.is_header or is_key(first[0]):
        return False
    names = [row[0] for row in rows]
    if not all(map(is_words, names)) or len(set(names)) < len(names) or any(None in row.cells for row in rows):
        return False
    if any(map(is_like_field, first.filled[1:])) or any(map(is_figure, first.filled)) or is_form(rows):
        return False
    if _lists_fields_with_notes(rows):
        return False
    forms = [_form(row.filled[1:]) for row in rows[1:]]
    is_mixed = "" in forms and any(forms)
    return is_like_field(first[0]) and share(is_like_field, names[1:]) >= (0.5 if is_mixed else 0.75)


def labels_of(header: Sequence[Row]) -> list[str]:
    spread = []
    for row in header:
        is_unmerged_group = row is not header[-1] and None not in row.cells and not row.is_header
        cells: list[str] = []
        for column in range(max(len(one.cells) for one in header)):
            is_merged = row.cells[column : column + 1] == [None] or (is_unmerged_group and not row[column])
            cells.append("".join(cells[-1:]) if is_merged else row[column].rstrip(":： "))
        spread.append(cells)
    labels = [" ".join(dict.fromkeys(filter(None, column))) for column in zip(*spread, strict=True)]
    if names_periods(labels[0]) and all(form_of(cell) in (YEAR, DATE) for cell in header[-1].filled[1:] or [""]):
        labels[0] = ""  # in `Year, 2023, 2024` it names its row, and not its column
    return labels


def with_units(labels: list[str], row: Row, below: Sequence[Row]) -> list[str] | None:
    """If the row under a header holds its units: a short word over each column of numbers."""
    units = [(cell or "").strip("()[]（）-–— ") for cell in row.cells]
    if units[0].lower().rstrip("s:：") in ("unit", "单位"):
        units[0] = ""
    for column, unit in enumerate(units):
        values = _column(below, column)
        if unit and (len(unit) > MAX_UNIT_CHARS or is_value(unit) or not (values and all(map(is_value, values)))):
            return None
    if not any(units[1:]):
        return None
    return [f"{label} ({unit})".strip() if unit else label for label, unit in zip_longest(labels, units, fillvalue="")]


def numeric_columns(rows: Sequence[Row]) -> set[int]:
    sample = [row for row in rows[:SAMPLE_ROWS] if len(row.filled) > 2] or rows[:SAMPLE_ROWS]
    return {column for column in {at for row in sample for at in row.columns} if _form(_column(sample, column))}


def share(test: Callable[[T], bool], items: Sequence[T]) -> float:
    return sum(map(test, items)) / max(len(items), 1)


def _column(rows: Sequence[Row], column: int) -> list[str]:
    return [cell for row in rows if (cell := row[column]) and form_of(cell) != MISSING]


def _form(cells: Sequence[str]) -> str:
    """The commonest form, if most of the cells are figures."""
    if share(is_figure, cells) <= 0.6:
        return ""
    return Counter(filter(None, map(form_of, cells))).most_common(1)[0][0]


def _covers(row: Row, body: Sequence[Row]) -> bool:
    """Whether it has a name for most of the columns in use. The first is often left without."""
    used = Counter(column for lower in body for column in lower.columns)
    usual = sorted(column for column, count in used.items() if 2 * count > len(body))
    unnamed = [column for column in usual[1:] if row.cells[column : column + 1] in ([], [""])]
    return len(unnamed) * 3 < len(row.filled) or (len(unnamed) == 1 and all(map(is_field, row.filled)))


def _has_empty_corner(row: Row, body: Sequence[Row]) -> bool:
    corner = body[0].columns[0]
    return (
        corner < row.columns[0]
        and all(lower[corner] for lower in body)
        and all(map(row.__getitem__, body[0].columns[1:]))
    )


def _figures_are_names(row: Row, body: Sequence[Row], is_set_off: bool) -> bool:
    """Years, dates and sizes head columns whose own figures are of another form."""
    figures = {column: row[column] for column in row.columns if is_figure(row[column])}
    fields = sum(map(is_like_field, row.filled))
    if len(set(figures.values())) < len(figures) and fields < 2:
        return False
    if _is_series([*figures.values()], is_like_field(row[0])) and not any(
        _is_series([lower[column] for column in figures], is_named=True) for lower in body
    ):
        return True
    is_unlike = all(form_of(cell) != _form(_column(body, column)) for column, cell in figures.items())
    if len(figures) == 1:
        is_period = form_of(*figures.values()) in (YEAR, DATE)
        if len(row.filled) <= 2:
            is_over_figures = all(_form(_column(body, column)) for column in figures)
            return is_period and is_unlike and is_over_figures and (is_set_off or is_key(row.filled[0]))
        return (is_set_off and (is_unlike or fields > 0)) or (is_unlike and fields > 1 and not is_form([row]))
    if is_form([row]) and len(row.filled) > 2:
        return False
    forms = set(map(form_of, figures.values()))
    years = [int(cell[:4]) for cell in figures.values() if form_of(cell) == YEAR]
    if forms == {YEAR} and any(abs(one - other) > MAX_YEAR_STEP for one, other in pairwise(years)):
        return is_set_off
    if len(forms) > 1:
        return is_unlike and is_set_off
    if forms <= {YEAR, DATE}:
        return is_set_off or is_unlike
    # A row of prices above a row of weights is unlike it too, but then each row has a form of its own.
    below = {form_of(cell) for column in figures for cell in _column(body, column)}
    return is_set_off or (is_unlike and len(below) == 1 and below != {""} and not is_like_field(body[0].filled[0]))


def _is_series(cells: Sequence[str], is_named: bool) -> bool:
    """Whether they count years, or count from one after a field's name."""
    if len(cells) < 2 or not all(cell.isdecimal() and len(cell) <= 4 for cell in cells):
        return False
    if {int(right) - int(left) for left, right in pairwise(cells)} not in ({1}, {-1}):
        return False
    if form_of(cells[0]) == YEAR:
        return is_named or len(cells) > 2
    return is_named and len(cells) > 2 and cells[0] == "1"


def _lists_fields(rows: Sequence[Row]) -> bool:
    """Whether each row is a field with its value, the first too. A table's style sets that one off all the same."""
    pairs = [row.filled for row in rows if len(row.filled) > 1]
    if len(pairs) < 2 or any(len(pair) != 2 for pair in pairs) or len(rows[0].filled) != 2:
        return False
    (name, value), names = pairs[0], [pair[0] for pair in pairs[1:]]
    if is_key(name) or names_periods(name) or not is_like_field(name) or is_like_field(value):
        return False
    has_figures = bool(_form([pair[1] for pair in pairs[1:]]))
    return share(is_field, names) > 0.5 or (share(is_like_field, names) >= 0.5 and not has_figures)


def _lists_fields_with_notes(rows: Sequence[Row]) -> bool:
    """Whether each row is a field, its value and a remark or unit: `Guests, 50, at most`."""
    first = rows[0]
    if len(first.filled) != 3 or is_key(first[0]) or any(map(is_like_field, first.filled[1:])):
        return False
    remarks = [cell for row in rows for cell in row.filled[2:]]
    is_mixed = share(is_figure, [row[1] for row in rows[1:]]) > 0 and not any(map(is_figure, remarks))
    return is_mixed and share(is_like_field, [row[0] for row in rows]) >= 0.5


def _differs_in_case(row: Row, body: Sequence[Row]) -> bool:
    below = "".join(cell for lower in body for cell in lower.filled)
    return any(all(map(test, row.filled)) and not test(below) for test in (str.islower, str.isupper))


def _heads_two_columns(row: Row, body: Sequence[Row], expect_header: bool) -> bool:
    """Two columns are as often names and their values. Unlike a column's values, those are of mixed forms."""
    name, value = row.filled
    names, values = [lower.filled[0] for lower in body], [lower.filled[1] for lower in body]
    if name.endswith(COLONS) and not value.endswith(COLONS):
        return False
    if is_field(value) and value not in values:
        return True
    # `Clover field` only ends like a field, and is one of several things if all have a figure of the same form.
    is_uniform = len(values) > 1 and len(set(map(form_of, values))) == 1 and is_figure(values[0])
    lists_fields = share(is_field if is_uniform else is_like_field, names) >= 0.4
    if (lists_fields and not is_key(name)) or value in values or name in names:
        return False
    if is_like_field(value) and (is_like_field(name) or expect_header) and (is_uniform or value.count(" ") < 2):
        return True
    counts_things = not value.endswith(("s", ")")) and value.istitle() and all(one.endswith("s") for one in names)
    if form_of(value) or stands_for_figure(value) or ((is_proper_name(value) or counts_things) and not is_key(name)):
        return False
    forms = Counter(form_of(cell).replace(YEAR, NUMBER) for cell in values if form_of(cell) != MISSING)
    form, count = forms.most_common(1)[0] if forms else ("", 0)
    if form and count > 0.6 * forms.total() and (count > 1 or form_of(values[0]) not in (YEAR, DATE, "@")):
        return True
    has_keys = all(map(is_figure, names)) or len(set(names)) < len(names)
    return (
        has_keys
        or _is_categorical(values)
        or (is_key(name) and expect_header and " " not in value)
        or _is_prose(value, values)
    )


def _is_categorical(cells: Sequence[str]) -> bool:
    return len(cells) > 3 and len(set(cells)) * 2 <= len(cells)


def _is_prose(name: str, cells: Sequence[str]) -> bool:
    """Whether all the cells are much longer than the one above them."""
    return len(cells) > 1 and min(map(len, cells)) > max(3 * len(name), 20)
