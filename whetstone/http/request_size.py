"""Refuse a request that is too large as it arrives. Django would write all of it to disk first."""

import json
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from whetstone.runtime import disk

Receive = Callable[[], Awaitable[Mapping[str, Any]]]
Send = Callable[[Mapping[str, Any]], Awaitable[None]]
Application = Callable[[Any, Any, Any], Awaitable[None]]


def limit_request_size(application: Application, most: int) -> Application:
    detail = f"The request is too large. A file may have {(most >> 20) - 1} MB; split it, or send fewer at a time."

    async def limited(scope: dict[str, Any], receive: Receive, send: Send) -> None:
        arrived = 0

        async def refuse(status: int = 413, why: str = detail) -> None:
            await send(
                {"type": "http.response.start", "status": status, "headers": [(b"content-type", b"application/json")]}
            )
            await send({"type": "http.response.body", "body": json.dumps({"detail": why}).encode()})

        async def counted() -> Mapping[str, Any]:
            nonlocal arrived
            message = await receive()
            arrived += len(message.get("body", b""))
            if arrived <= most:
                return message
            await refuse()
            return {"type": "http.disconnect"}

        if int(dict(scope.get("headers", ())).get(b"content-length", 0)) > most:
            await refuse()
            return
        try:
            await application(scope, counted, send)
        except OSError as error:  # Django spools the body to a temporary file, before any middleware sees it
            if not disk.is_lack_of_space(error):
                raise
            await refuse(507, disk.explanation())

    return limited
