"""The log as a file, oldest first. It streams, so its size does not matter."""

import csv
import io
import json
from collections.abc import AsyncIterator, Sequence
from typing import Any

from asgiref.sync import sync_to_async
from django.db.models import QuerySet
from django.http import StreamingHttpResponse

from feedback.log import reading
from feedback.log.schema import LoggedEvent
from feedback.models import Event
from search import access

FORMATS = {"jsonl": "application/x-ndjson; charset=utf-8", "csv": "text/csv; charset=utf-8"}
COLUMNS = list(LoggedEvent.model_fields)
_BATCH = 500
_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def download(events: QuerySet[Event], viewer: access.Viewer, name: str, kind: str) -> StreamingHttpResponse:
    def batch(after: int) -> list[dict[str, Any]]:
        return reading.as_json(list(events.filter(pk__gt=after).order_by("pk")[:_BATCH]), viewer)

    async def content() -> AsyncIterator[str]:
        if kind == "csv":
            yield "\ufeff" + _csv([COLUMNS])  # without the mark, Excel misreads Chinese
        last = 0
        while rows := await sync_to_async(batch)(last):
            last = rows[-1]["id"]
            if kind == "csv":
                yield _csv([[_cell(row[column]) for column in COLUMNS] for row in rows])
            else:
                yield "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)

    headers = {"Content-Disposition": f'attachment; filename="{name}-feedback.{kind}"', "Cache-Control": "no-store"}
    return StreamingHttpResponse(content(), content_type=FORMATS[kind], headers=headers)


def _cell(value: Any) -> Any:
    """A spreadsheet would run text that starts like a formula."""
    if isinstance(value, dict | list | bool):
        return json.dumps(value, ensure_ascii=False)
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(_FORMULA_STARTS) else value


def _csv(rows: Sequence[Sequence[Any]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()
