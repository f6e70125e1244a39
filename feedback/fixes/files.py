"""Verified answers as CSV and JSONL files. Reading raises ValidationError, with the row at fault."""

import json
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import pydantic
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import UploadedFile
from django.db.models import QuerySet
from django.http import HttpResponse
from django.utils.translation import gettext as _

from feedback import downloads
from feedback.fixes import listing
from feedback.fixes.drafts import DERIVED, Draft
from feedback.models import Fix
from search import limits
from search.messages import Problem
from search.parsers.csv import read_rows
from search.parsers.limits import MB
from search.text.strings import clean, decode

Column = tuple[str, int]  # what it holds, and of which source

# By what a column holds, the headings that it is known by.
_HEADINGS = {
    "question": "question questions q faq 问题 問題 提问 标准问题 问",
    "wordings": "wordings wording otherwordings 其他问法 问法 相似问题 相似问法",
    "answer": "answer answers a text reply response 答案 回答 答复 解答 答",
    "source": "source sources document documents file 来源 來源 出处 文档 文件",
    "passage": "passage 段落",
    "quote": "quote quotation 引文 引用 原文",
    "inherits": "inherits 继承 继承限制",
    "state": "state 状态",
    "orphaned": "orphaned",
}
_MEANINGS = {heading: meaning for meaning, headings in _HEADINGS.items() for heading in headings.split()}
_OF_A_SOURCE = {"source": "source", "passage": "text", "quote": "quote"}  # with the fields that they fill
_STATES = {"生效中": "in_force", "待审核": "needs_review", "已停用": "retired", "已取代": "replaced"}
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@dataclass(frozen=True)
class Sheet:
    drafts: Mapping[int, Draft]  # by row
    ignored: Sequence[str] = field(default_factory=list)  # headings that mean nothing here


def download(answers: QuerySet[Fix], name: str, kind: str) -> HttpResponse:
    """Oldest first, so that an import keeps their order."""
    rows = list(listing.as_json(answers.reverse()))
    content = _as_csv(rows) if kind == "csv" else downloads.json_lines(rows)
    return HttpResponse(content, headers=downloads.headers(f"{name}-answers", kind))


def read(file: UploadedFile) -> Sheet:
    if (file.size or 0) > limits.IMPORT_MB * MB:
        raise ValidationError(_("The file is larger than %(limit)s MB. Split it.") % {"limit": limits.IMPORT_MB})
    if (data := file.read()).startswith(_WORKBOOKS):
        raise ValidationError(_("This is a workbook. Save it as CSV, and import that."))
    try:
        text = decode(data)
        return _from_json_lines(text) if clean(text).lstrip().startswith("{") else _from_csv(text)
    except Problem as problem:
        raise ValidationError(problem.message.translated()) from None


def from_json(rows: Mapping[int, Any]) -> Sheet:
    _check_count(len(rows))
    drafts = {}
    for number, row in rows.items():
        with in_row(number):
            drafts[number] = Draft.model_validate(row)
    return Sheet(drafts)


@contextmanager
def in_row(number: int) -> Iterator[None]:
    try:
        yield
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        raise _row_error(number, f"{'.'.join(map(str, first['loc']))}: {first['msg']}".removeprefix(": ")) from None
    except ValidationError as error:
        raise _row_error(number, error.messages[0]) from None


def _row_error(number: int, problem: str) -> ValidationError:
    return ValidationError(_("Row %(row)s: %(problem)s") % {"row": number, "problem": problem})


def _check_count(count: int) -> None:
    if not count:
        raise ValidationError(_("There are no answers in it."))
    if count > limits.ANSWERS_PER_IMPORT:
        raise ValidationError(_("Import at most %(limit)s answers at a time.") % {"limit": limits.ANSWERS_PER_IMPORT})


def _as_csv(rows: Sequence[dict[str, Any]]) -> str:
    most = max([1, *(len(row["sources"]) for row in rows)])
    cited = {f"{name} {at + 1}" if at else name: (at, key) for at in range(most) for name, key in _OF_A_SOURCE.items()}
    columns = ["question", "answer", "wordings", *cited, "inherits", "state", "orphaned", "author", "date", "served"]
    cells = (
        row
        | {"answer": row["text"], "orphaned": row["orphaned"] or ""}
        | {name: "\n".join(row[name]) for name in ("wordings", "inherits")}
        | {name: row["sources"][at][key] if at < len(row["sources"]) else "" for name, (at, key) in cited.items()}
        for row in rows
    )
    return downloads.csv_header(columns) + downloads.csv_rows(columns, cells)


def _from_json_lines(text: str) -> Sheet:
    lines = {number: line for number, line in enumerate(text.removeprefix("\ufeff").split("\n"), 1) if line.strip()}
    _check_count(len(lines))
    rows = {}
    for number, line in lines.items():
        try:
            rows[number] = json.loads(line)
        except (ValueError, RecursionError):
            raise _row_error(number, _("This line is not JSON.")) from None
    return from_json(rows)


def _from_csv(text: str) -> Sheet:
    numbered = enumerate(read_rows(text, lambda cells: 2 if _is_header(cells) else _is_pair(cells)), 1)
    rows = {number: [cell.strip() for cell in cells] for number, cells in numbered if "".join(cells).strip()}
    start, header = _header(rows)
    columns: dict[Column, int] = {}
    for at, heading in enumerate(header):
        if (column := _column(heading)) and columns.setdefault(column, at) != at:
            raise _row_error(start, _("Two columns stand for “%(name)s”. Rename one.") % {"name": heading[:100]})
    body = {number: cells for number, cells in rows.items() if number > start and cells != header}
    _check_count(len(body))
    width, fields = 1 + max(at for at, heading in enumerate(header) if heading), {}
    for number, cells in body.items():
        if any(cells[width:]):
            message = _("It has more cells than the header. Name every column, and quote text that has the separator.")
            raise _row_error(number, message)
        fields[number] = _fields({key: downloads.unguard(cells[at]) for key, at in columns.items() if at < len(cells)})
    ignored = [name[:100] for name in header if name and not _column(name) and name.casefold() not in DERIVED]
    return Sheet(from_json(fields).drafts, ignored[:20])


def _header(rows: Mapping[int, list[str]]) -> tuple[int, list[str]]:
    """With its row. Two columns that start with a question need none."""
    if found := next(((number, cells) for number, cells in rows.items() if _is_header(cells)), None):
        return found
    _check_count(len(rows))
    if _is_pair(next(iter(rows.values()))):
        return 0, ["question", "answer"]
    raise ValidationError(_("The file has no header. Add a first row that names the columns “question” and “answer”."))


def _is_pair(cells: Sequence[str]) -> bool:
    return len(cells) == 2 and cells[0].endswith(("?", "？"))


def _is_header(cells: Sequence[str]) -> bool:
    meanings = {column[0] for cell in cells if (column := _column(cell))}
    return "question" in meanings and not meanings.isdisjoint(("answer", "source"))


def _column(heading: str) -> Column | None:
    letters = re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", heading[:100]).casefold())
    if not (parts := re.fullmatch(r"(\D+)([0-9]{0,2})", letters)) or not (meaning := _MEANINGS.get(parts[1])):
        return None
    return (meaning, int(parts[2] or 1)) if meaning in _OF_A_SOURCE or not parts[2] else None


def _fields(cells: Mapping[Column, str]) -> dict[str, Any]:
    plain = {meaning: cell for (meaning, _place), cell in cells.items() if cell}
    places = sorted({place for (meaning, place), cell in cells.items() if cell and meaning in _OF_A_SOURCE})
    state = plain.get("state", Fix.State.IN_FORCE).casefold().replace(" ", "_")
    return {
        "question": plain.get("question", ""),
        "wordings": plain.get("wordings", "").split("\n"),
        "text": plain.get("answer", ""),
        "sources": [{key: cells.get((name, place), "") for name, key in _OF_A_SOURCE.items()} for place in places],
        "inherits": [name for name in plain.get("inherits", "").split("\n") if name.strip()],
        "state": _STATES.get(state, state),
        "orphaned": plain.get("orphaned", False),
    }
