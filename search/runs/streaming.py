"""A run's progress as server-sent events."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable
from uuid import UUID

from asgiref.sync import sync_to_async
from django.db import connection
from django.http import StreamingHttpResponse

from search import access
from search.models import Run

Event = tuple[str, str]  # name and data

_POLL_SECONDS = 0.05
_KEEP_ALIVE_POLLS = 200


def stream(
    user: access.Viewer, run_id: UUID, events: Callable[[Run], Iterable[Event]], status: int = 200
) -> StreamingHttpResponse:
    """`events` is given the run each time it has changed, until it has ended. It runs in a thread and may query."""
    headers = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}
    content = _follow(user, run_id, events)
    return StreamingHttpResponse(content, content_type="text/event-stream", status=status, headers=headers)


async def _follow(user: access.Viewer, run_id: UUID, events: Callable[[Run], Iterable[Event]]) -> AsyncIterator[str]:
    seen = None

    def look() -> tuple[list[Event], bool]:
        nonlocal seen
        try:
            readable = access.runs(user).filter(pk=run_id)  # checked each time: access can be withdrawn
            state = readable.values_list("updated", "status").first()
            if state is None or state == seen or not (run := readable.first()):
                return [], state is None
            seen = (run.updated, run.status)
            return list(events(access.opened(user, run))), run.status != Run.Status.RUNNING
        finally:
            if not connection.in_atomic_block:
                connection.close()  # an open stream holds no connection

    quiet = 0
    while True:
        found, ended = await sync_to_async(look)()
        quiet = 0 if found else quiet + 1
        if found:
            yield "".join(_framed(*event) for event in found)
        elif quiet % _KEEP_ALIVE_POLLS == 0:
            yield ": waiting\n\n"
        if ended:
            return
        await asyncio.sleep(_POLL_SECONDS if quiet < 40 else 4 * _POLL_SECONDS)


def _framed(name: str, data: str) -> str:
    lines = data.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    return f"event: {name}\n" * bool(name) + "".join(f"data: {line}\n" for line in lines) + "\n"
