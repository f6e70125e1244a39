"""A table's titles and rows as blocks of text."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from itertools import pairwise, zip_longest

from search.core.blocks import Block
from search.parsers.limits import check_text_length
from search.parsers.tables import headers
from search.parsers.tables.cells import COLONS, is_total, is_value, is_words, totalled_name
from search.parsers.tables.rows import Row
from search.parsers.tables.sections import fill_groups, is_note, is_title, with_sections
from search.parsers.tables.splitting import split

CAPTION_LEVEL = 6  # the lowest, so that a table's title ends no section of the document around it


def table_blocks(rows: Sequence[Row], *, expect_header: bool = False) -> list[Block]:
    """One block a row. `expect_header` settles doubtful cases, for formats whose tables nearly always have one."""
    blocks, length = [], 0
    for table in split(rows):
        for block in _blocks(table, expect_header):
            length += len(block.text)
            check_text_length(length)  # a long header, repeated on every row, multiplies the text
            blocks.append(block)
    return blocks


def _blocks(rows: Sequence[Row], expect_header: bool) -> Iterator[Block]:
    if margin := min((0 if row.cells[0] else row.columns[0] for row in rows if row.filled), default=0):
        rows = [replace(row, cells=row.cells[margin:]) for row in rows]
    places = [at for at, row in enumerate(rows) if row.filled]
    filled = [rows[at] for at in places]
    start = next((at for at, row in enumerate(filled) if len(row.filled) > 1), None)
    if start is None:
        yield from (Block("text", row.filled[0], page=row.page) for row in filled)
        return
    if start and _is_part_of_header(filled[start - 1], filled[start:]):
        start -= 1
    table = filled[start:]
    if headers.is_sideways(table):
        yield from _titles(filled[:start])
        columns = zip_longest(*(row.cells for row in table), fillvalue="")
        names, *records = (Row(column, table[0].page) for column in columns)
        yield from _body(records, [names])
        return
    depth = headers.header_depth(table, expect_header)
    if not depth and start and any(map(is_title, table[:-1])):
        start -= 1  # the first of several sections
    yield from _titles(filled[:start])
    yield from _body(rows[places[start + depth] :], table[:depth])


def _is_part_of_header(row: Row, table: Sequence[Row]) -> bool:
    """Whether a lone cell is a column's name beside an empty corner, or the name of a group of columns."""
    is_over_values = len(table[0].filled) == 2 and row.columns == table[0].columns[1:] and None not in row.cells
    return is_over_values or (len(table) > 1 and headers.groups_columns(row, table[0]))


def _titles(rows: Sequence[Row]) -> Iterator[Block]:
    """The title is the first line that is no name with its value."""
    is_titled = False
    for row in rows:
        text = row.filled[0]
        if (
            not is_titled
            and is_title(row)
            and not any(colon in text[:-1] for colon in (": ", "：") if row is not rows[0])
        ):
            is_titled = True
            yield Block("heading", text, CAPTION_LEVEL, row.page)
        else:
            yield Block("text", text, page=row.page)


def _body(rows: Sequence[Row], header: Sequence[Row]) -> Iterator[Block]:
    names = [above.filled for above in header]
    body = [row for row in rows if row.filled not in names]
    if not any(row.filled for row in body):
        body, header = list(header), []
    labels = headers.labels_of(header) if header else []
    if header and len(body) > 1 and body[0].filled and (extended := headers.with_units(labels, body[0], body[1:4])):
        labels, body = extended, body[1:]
    if labels and _opens_section(labels[0], body):
        body, labels = [Row(labels[:1], header[0].page), *body], ["", *labels[1:]]
    numeric = headers.numeric_columns(body) if header else set()
    is_form = not header and headers.is_form([row for row in body[: headers.SAMPLE_ROWS] if len(row.filled) > 1])
    for sections, row in with_sections(fill_groups(body) if header else body):
        if row.spans_table or (is_note(row) and row[0]):
            yield Block("row" if sections else "text", "; ".join((*sections, row.filled[0])), page=row.page)
            continue
        text = _labelled(row, labels) if labels and not _is_aside(row, numeric) else _unlabelled(row, is_form)
        yield Block("row", "; ".join((*sections, text)), page=row.page)


def _opens_section(corner: str, body: Sequence[Row]) -> bool:
    """As `Assets` does in a balance sheet's header: its total is followed by the name of the next section."""
    names = [row for row in body[: 5 * headers.SAMPLE_ROWS] if row.filled]
    return bool(corner) and any(
        is_title(following) and totalled_name(row[0]) == corner.lower() for row, following in pairwise(names)
    )


def _is_aside(row: Row, numeric: Set[int]) -> bool:
    """Whether the row is a name and its value that the header does not describe, as under an invoice's lines."""
    if len(row.filled) != 2 or not is_words(name := row.filled[0]):
        return False
    if is_total(name) and row.columns[0] == 0 and row.columns[1] > 1:  # of the column that its figure is in
        return False
    return name.endswith(COLONS) or row.columns[0] in numeric


def _labelled(row: Row, labels: list[str]) -> str:
    return "; ".join(f"{label}: {cell}" if label else cell for label, cell in zip_longest(labels, row.cells) if cell)


def _unlabelled(row: Row, is_form: bool) -> str:
    names, values = row.filled[::2], row.filled[1::2]
    is_paired = len(names) == 1 or is_form or all(name.endswith(COLONS) for name in names)
    if len(names) == len(values) and is_paired and not is_value(names[0]):
        return "; ".join(f"{name.rstrip(':： ')}: {value}" for name, value in zip(names, values, strict=True))
    return "; ".join(row.filled)
