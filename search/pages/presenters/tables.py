"""Rows as HTML, with the columns that the question names in view."""

from collections.abc import Sequence

from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _

from search.runs.presentation.tables import Table, asked_columns

_NARROW = 3  # columns, which fit a phone in their own order


def render(table: Table, marks: Sequence[SafeString], keys: Sequence[bool], question: str) -> SafeString:
    """Each row has its citation marks in `marks`, and whether it stands out in `keys`."""
    asked = asked_columns(table, question)
    order = [*asked, *(at for at in range(len(table.labels)) if at not in asked)]
    if len(table.rows) == 1:
        return _fields([(table.labels[at], table.rows[0][at]) for at in order], len(asked), marks[0])
    if len(order) <= _NARROW:
        rows = [[*row, mark] for row, mark in zip(table.rows, marks, strict=True)]
        return _table(table.labels, rows, keys, mark_safe("<td></td>"))
    rows = [
        [format_html("{}{}", row[order[0]], mark), *(row[at] for at in order[1:])]
        for row, mark in zip(table.rows, marks, strict=True)
    ]
    return format_html(
        '<div class="wide-table"><p class="scroll-cue" aria-hidden="true">{} →</p>{}</div>',
        _("Scroll sideways for more columns"),
        _table([table.labels[at] for at in order], rows, keys),
    )


def _fields(fields: Sequence[tuple[str, str]], asked: int, marks: SafeString) -> SafeString:
    """The first `asked` of them stand out."""
    pairs = (
        (label, format_html("<mark>{}</mark>", value) if at < asked else value, "" if at else marks)
        for at, (label, value) in enumerate(fields)
    )
    return format_html('<dl class="row-fields">{}</dl>', format_html_join("", "<dt>{}</dt><dd>{}{}</dd>", pairs))


def _table(labels: Sequence[str], rows: Sequence[Sequence[str]], keys: Sequence[bool], corner: str = "") -> SafeString:
    head = format_html_join("", '<th scope="col">{}</th>', ((label,) for label in labels))
    lines = (
        (mark_safe(' class="key"') if key else "", format_html_join("", "<td>{}</td>", ((cell,) for cell in cells)))
        for key, cells in zip(keys, rows, strict=True)
    )
    body = format_html_join("", "<tr{}>{}</tr>", lines)
    return format_html('<table tabindex="0"><thead><tr>{}{}</tr></thead><tbody>{}</tbody></table>', head, corner, body)
