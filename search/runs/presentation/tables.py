"""Rows that carry their header (`City: Oslo; Staff: 55`), put back into a table."""

from collections.abc import Sequence
from dataclasses import dataclass

from search.core.rows import cells
from search.pipeline.answer.lists.wording import Wording, keys


@dataclass(frozen=True)
class Table:
    labels: list[str]
    rows: list[list[str]]


def as_table(texts: Sequence[str]) -> Table | None:
    """None unless the rows' labels agree. A row lacks the labels of its empty cells."""
    rows = [cells(text) for text in texts]
    labels = list(dict.fromkeys(label for row in sorted(rows, key=len, reverse=True) for label in row))
    has_shared_label = any(label and all(label in row for row in rows) for label in labels)
    mostly_filled = 2 * sum(map(len, rows)) >= len(rows) * len(labels)
    if len(labels) < 2 or not has_shared_label or not mostly_filled:
        return None
    return Table(labels, [[row.get(label, "") for label in labels] for row in rows])


def asked_columns(table: Table, question: str) -> list[int]:
    """Those whose labels the question names, in its order."""
    wording = Wording(question)
    named = [(wording.found_in([label]) & wording.content) - wording.numbers for label in table.labels]
    whole = [at for at, places in enumerate(named) if places and set(keys(table.labels[at])) <= set(wording.keys)]
    taken = {place for at in whole for place in named[at]}  # "notice date" does not ask for "End date" as well
    asked = (at for at, places in enumerate(named) if at in whole or places - taken)
    return sorted(asked, key=lambda at: min(named[at]))
