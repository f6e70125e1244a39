"""Load shedding: refuse a request at once when too many are being served. Queued, it would only time out."""

import json
from collections.abc import Callable, Mapping
from typing import Any

from django.dispatch import Signal
from django.utils import translation
from django.utils.html import format_html
from django.utils.translation import gettext as _

from search import workload
from whetstone.http.request_size import Application, Receive, Send

refused = Signal()

_ALWAYS = ("/healthz", "/metrics", "/static/")
_PAGE = """<!doctype html><meta name="viewport" content="width=device-width"><meta name="color-scheme" \
content="light dark"><title>Whetstone</title><p>{}</p>"""


def shed_load(application: Application, most: int, backlog: Callable[[], int]) -> Application:
    """A request counts from the end of its body to the start of its reply, so slow senders and streams cost nothing.

    Nor does it count while it waits for a model. `backlog` gives the searches that go on after their request.
    """
    requests = workload.Workload()

    async def admit(scope: dict[str, Any], receive: Receive, send: Send) -> None:
        workload.current.set(task := workload.Task())

        async def arriving() -> Mapping[str, Any]:
            message = await receive()
            if message["type"] == "http.request" and not message.get("more_body"):
                # Someone who watches their search adds no work, and must be able to see it end.
                if requests.busy() + (backlog() if scope["method"] == "POST" else 0) >= most:
                    await _refuse(scope, send)
                    return {"type": "http.disconnect"}
                requests.add(task)
            return message

        async def replying(message: Mapping[str, Any]) -> None:
            requests.discard(task)
            await send(message)

        try:
            await application(scope, *((receive, send) if scope["path"].startswith(_ALWAYS) else (arriving, replying)))
        finally:
            requests.discard(task)

    return admit


async def _refuse(scope: dict[str, Any], send: Send) -> None:
    refused.send_robust(None)
    headers = dict(scope["headers"])
    with translation.override("zh-hans" if headers.get(b"accept-language", b"").startswith(b"zh") else "en"):
        detail = _("The server is too busy just now. Nothing was changed. Try again in a few seconds.")
    is_page = b"text/html" in headers.get(b"accept", b"")
    kind = b"text/html; charset=utf-8" if is_page else b"application/json"
    openai = {"error": {"message": detail, "type": "server_error", "param": None, "code": None}}
    said = openai if scope["path"].startswith("/v1/") else {"detail": detail}
    body = format_html(_PAGE, detail) if is_page else json.dumps(said)
    await send(
        {"type": "http.response.start", "status": 503, "headers": [(b"content-type", kind), (b"retry-after", b"2")]}
    )
    await send({"type": "http.response.body", "body": body.encode()})
