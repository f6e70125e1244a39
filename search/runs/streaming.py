"""A run's progress as server-sent events."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Iterable
from uuid import UUID

from asgiref.sync import sync_to_async
from django.db import connection
from django.http import StreamingHttpResponse

from search import access, races
from search.models import Run
from search.runs import heartbeat

Event = tuple[str, str]  # name and data

_POLL_SECONDS = 0.05
_RECHECK_SECONDS = 2
_KEEP_ALIVE_SECONDS = 15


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
        except Exception as error:
            if not races.is_lost(error):
                raise
            races.record(error, "A stream")
            return [], False  # the next look finds that it has gone
        finally:
            if not connection.in_atomic_block:
                connection.close()  # an open stream holds no connection

    sent_at = time.monotonic()
    while True:
        saves = heartbeat.saves(run_id)
        new, ended = await sync_to_async(look)()
        if new or time.monotonic() - sent_at > _KEEP_ALIVE_SECONDS:
            yield "".join(_format_event(*event) for event in new) or ": waiting\n\n"
            sent_at = time.monotonic()
        if ended:
            return
        if saves is None:
            await asyncio.sleep(_POLL_SECONDS if time.monotonic() - sent_at < 2 else 4 * _POLL_SECONDS)
        else:
            await _next_save(run_id, saves)


async def _next_save(run_id: UUID, saves: int) -> None:
    """Wait without a query, so that streams whose model is silent leave the processor to other searches."""
    deadline = time.monotonic() + _RECHECK_SECONDS
    await asyncio.sleep(_POLL_SECONDS)
    while heartbeat.saves(run_id) == saves and time.monotonic() < deadline:
        await asyncio.sleep(_POLL_SECONDS)


def _format_event(name: str, data: str) -> str:
    lines = data.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    header = f"event: {name}\n" if name else ""
    return header + "".join(f"data: {line}\n" for line in lines) + "\n"
