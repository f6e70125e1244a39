"""Rows that carry their header (`City: Oslo; Staff: 55`), put back into a table."""

from collections.abc import Sequence
from dataclasses import dataclass

from search.parsers.tables import MAX_LABEL_CHARS


@dataclass(frozen=True)
class Table:
    labels: list[str]
    rows: list[list[str]]


def as_table(texts: Sequence[str]) -> Table | None:
    """None unless the rows' labels agree. A row lacks the labels of its empty cells."""
    rows = [_cells(text) for text in texts]
    labels = list(dict.fromkeys(label for row in sorted(rows, key=len, reverse=True) for label in row))
    has_shared_label = any(label and all(label in row for row in rows) for label in labels)
    mostly_filled = 2 * sum(map(len, rows)) >= len(rows) * len(labels)
    if len(labels) < 2 or not has_shared_label or not mostly_filled:
        return None
    return Table(labels, [[row.get(label, "") for label in labels] for row in rows])


def _cells(text: str) -> dict[str, str]:
    """What follows a semicolon without a new label goes on in the same cell. The first column may have no label."""
    cells: dict[str, list[str]] = {}
    current = ""
    for piece in text.split("; "):
        label, _colon, value = piece.partition(": ")
        if label and value and len(label) <= MAX_LABEL_CHARS and label not in cells:
            current = label
            cells[current] = [value]
        else:
            cells.setdefault(current, []).append(piece)
    return {label: "; ".join(pieces) for label, pieces in cells.items()}
