"""Rows as a CSV or JSONL file. A spreadsheet would run text that starts like a formula, so that gets an apostrophe."""

import csv
import io
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

FORMATS = {"jsonl": "application/x-ndjson; charset=utf-8", "csv": "text/csv; charset=utf-8"}

_FORMULA = re.compile(r"'*\s*[-=+@＝＋－＠]")  # with apostrophes of its own too, so that the guard can be taken off


def headers(name: str, kind: str) -> dict[str, str]:
    attachment = f'attachment; filename="{name}.{kind}"'
    return {"Content-Type": FORMATS[kind], "Content-Disposition": attachment, "Cache-Control": "no-store"}


def json_lines(rows: Iterable[Mapping[str, Any]]) -> str:
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def csv_header(columns: Sequence[str]) -> str:
    return "\ufeff" + csv_rows(columns, [{name: name for name in columns}])  # without the mark, Excel misreads Chinese


def csv_rows(columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows([_cell(row.get(name)) for name in columns] for row in rows)
    return text.getvalue()


def unguard(cell: str) -> str:
    """The text that a cell was written for."""
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell


def _cell(value: Any) -> Any:
    if isinstance(value, dict | list | bool):
        return json.dumps(value, ensure_ascii=False)
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value
