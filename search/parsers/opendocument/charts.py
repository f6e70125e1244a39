"""An OpenDocument chart as its titles, and the table of values that it carries."""

import math

from search.core.blocks import Block
from search.parsers.elements import Element
from search.parsers.number_formats import format_cell
from search.parsers.opendocument.package import attributes
from search.parsers.opendocument.styles import Look, Styles
from search.parsers.tables import CAPTION_LEVEL, Row, table_blocks
from search.parsers.typography.runs import Run, shown_run
from search.parsers.unread import Omission, Unread

_FORMATS = {"date-style": "yyyy-mm-dd", "time-style": "[h]:mm:ss", "percentage-style": "0.0#%"}


def chart_blocks(chart: Element, unread: Unread) -> list[Block]:
    root = chart.getroottree().getroot()
    styles = Styles(root, root)

    def text(parent: Element | None) -> str:
        paragraphs = () if parent is None else parent.iterchildren("{*}p")
        return shown_run([run for each in paragraphs for run in (*_runs(each, styles, Look()), Run(" "))], unread).text

    def cell(element: Element, number_format: str | None) -> str:
        if (stored := attributes(element).get("value")) is None:
            return text(element)
        return format_cell(float(stored), number_format) if math.isfinite(float(stored)) else ""

    axes = chart.findall("{*}plot-area/{*}axis")
    across = next((axis for axis in axes if axis.find("{*}categories") is not None), None)
    blocks = [
        Block("heading", text(chart.find("{*}title")), CAPTION_LEVEL),
        Block("text", text(chart.find("{*}subtitle"))),
    ]
    blocks += [Block("text", text(axis.find("{*}title"))) for axis in axes if axis is not across]
    # Series and columns need not match one for one, so a format counts only if they all have it.
    formats = {_number_format(series, styles) for series in chart.iterfind("{*}plot-area/{*}series")}
    value_format, category_format = formats.pop() if len(formats) == 1 else None, _number_format(across, styles)
    rows = [
        [cell(each, value_format if column else category_format) for column, each in enumerate(row)]
        for row in chart.iterfind("{*}table//{*}table-row")
    ]
    if len(rows) < 2:
        unread.add(Omission.GRAPHIC)
    else:
        names = [("" if across is None else text(across.find("{*}title"))), *rows[0][1:]]
        blocks += table_blocks([Row(names, is_header=True), *map(Row, rows[1:])], expect_header=True)
    return [block for block in blocks if block.text]


def _number_format(element: Element | None, styles: Styles) -> str | None:
    name = styles.properties("chart", attributes(element).get("style-name", "")).get("data-style-name", "")
    return next((code for kind, code in _FORMATS.items() if styles.get(kind, name) is not None), None)


def _runs(element: Element, styles: Styles, outer: Look) -> list[Run]:
    """An element without content is a space or a line break."""
    look = styles.look("text", attributes(element).get("style-name", ""), outer)
    runs = [Run(element.text or ("" if len(element) else " "), look.position, struck=look.struck)]
    for child in element:
        runs += [*_runs(child, styles, look), Run(child.tail or "", look.position, struck=look.struck)]
    return runs
