"""The log as a file, oldest first. It streams, so its size does not matter."""

from collections.abc import AsyncIterator
from typing import Any

from asgiref.sync import sync_to_async
from django.db.models import QuerySet
from django.http import StreamingHttpResponse

from feedback import downloads
from feedback.log import reading
from feedback.log.schema import LoggedEvent
from feedback.models import Event
from search import access

COLUMNS = list(LoggedEvent.model_fields)
_BATCH = 500


def download(events: QuerySet[Event], viewer: access.Viewer, name: str, kind: str) -> StreamingHttpResponse:
    def batch(after: int) -> list[dict[str, Any]]:
        return reading.as_json(list(events.filter(pk__gt=after).order_by("pk")[:_BATCH]), viewer)

    async def content() -> AsyncIterator[str]:
        if kind == "csv":
            yield downloads.csv_header(COLUMNS)
        last = 0
        while rows := await sync_to_async(batch)(last):
            last = rows[-1]["id"]
            if kind == "csv":
                yield downloads.csv_rows(COLUMNS, rows)
            else:
                yield downloads.json_lines(rows)

    return StreamingHttpResponse(content(), headers=downloads.headers(f"{name}-feedback", kind))
