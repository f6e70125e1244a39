"""CSV and TSV, with any of the usual separators."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable
from itertools import islice

from search.core.blocks import Parsed
from search.messages import Problem
from search.messages import gettext_noop as _
from search.parsers.limits import MAX_TEXT_CHARS, check_lines, check_text_length
from search.parsers.tables import Row, table_blocks
from search.text.strings import clean

SEPARATORS = "\t;,|"  # on a tie the earlier wins: commas are the likeliest to be part of the values
SAMPLE_CHARS, SAMPLE_ROWS = 200_000, 200

_FENCED = re.compile(r"```\w*\n(.*\n)```", re.DOTALL)
_DECLARATION = re.compile(r'"?sep=(.)"?[,;\t ]*\n', re.IGNORECASE)
# Quotation marks around both a tab and a line break are two stray ones, in different rows.
_TSV_CELL = re.compile(
    r'(?<![^\t\n]) *+(?:(?P<quoted>"(?:(?:[^"\t]++|"")*+|(?:[^"\n]++|"")*+)" *+(?![^\t\n]))|"[^\t\n]*)'
)


def parse(text: str) -> Parsed:
    return Parsed(table_blocks([Row([*cells]) for cells in read_rows(text)], expect_header=True))


def read_rows(text: str, rate: Callable[[list[str]], int] = lambda cells: 0) -> list[list[str]]:
    """Empty ones too, as a spreadsheet numbers them. The separator is the one that gives the best-rated row."""
    check_text_length(len(text))
    check_lines(text)
    text = clean(text)
    if fenced := _FENCED.fullmatch(text.strip()):  # as it is copied from a chat
        text = fenced[1]
    csv.field_size_limit(MAX_TEXT_CHARS)
    if declaration := _DECLARATION.match(text):
        separator, text = declaration[1], text[declaration.end() :]
    else:
        separator = max(SEPARATORS, key=lambda candidate: _fit(text[:SAMPLE_CHARS], candidate, rate))
    return _rows(text, separator)


def _fit(sample: str, separator: str, rate: Callable[[list[str]], int]) -> tuple[int, int]:
    """Its best row's rating, and how many rows get equally many cells. `csv.Sniffer` is misled by title rows."""
    lines = io.StringIO(_keep_stray_quotes(sample) if separator == "\t" else sample)
    rows = list(islice(csv.reader(lines, delimiter=separator, skipinitialspace=True), SAMPLE_ROWS))
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(map(rate, rows), default=0), max(widths.values(), default=0)


def _rows(text: str, separator: str) -> list[list[str]]:
    if separator == "\t":
        text = _keep_stray_quotes(text)
    else:
        _check_quotes(text, separator)
    return list(csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True))


def _keep_stray_quotes(text: str) -> str:
    """Most programs write TSV without quoting, so a quotation mark is text unless it encloses its cell."""

    def quote(cell: re.Match[str]) -> str:
        return cell[0] if cell["quoted"] else '"{}"'.format(cell[0].lstrip().replace('"', '""'))

    return _TSV_CELL.sub(quote, text) if '"' in text else text


def _check_quotes(text: str, separator: str) -> None:
    """A quotation that runs over the end of its line must end with its cell, or it has swallowed rows."""
    if '"' not in text:
        return
    edge = f"[^{re.escape(separator)}\\n]"
    for cell in re.finditer(rf'(?<!{edge}) *+"(?:[^"]++|"")*+(?P<end>" *+(?!{edge}))?', text):
        if not cell["end"] and ("\n" in cell[0] or cell.end() == len(text)):
            raise Problem(
                _("A quotation mark in the row at line %(line)s is never closed. Close or remove it."),
                line=text.count("\n", 0, cell.start()) + 1,
            )
