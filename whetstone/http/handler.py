"""Django's ASGI handler, with the middleware and the view in one thread.

They are all synchronous. The stock handler passes a request between that thread and the event loop a dozen times.
"""

import asyncio

from asgiref.sync import sync_to_async
from django.core.handlers.asgi import ASGIHandler
from django.http import HttpRequest, HttpResponseBase


class Handler(ASGIHandler):
    def load_middleware(self, is_async: bool = False) -> None:
        super().load_middleware(is_async=False)

    async def get_response_async(self, request: HttpRequest) -> HttpResponseBase:
        work = asyncio.create_task(sync_to_async(self.get_response)(request))
        try:
            return await asyncio.shield(work)
        except asyncio.CancelledError:  # the client has gone, but the reply's bookkeeping is still due
            await sync_to_async((await work).close)()
            raise
