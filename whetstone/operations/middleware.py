"""Each request gets an id, a log line and a place in the metrics; and a clear reply during an outage."""

import logging
import re
import time
import uuid
from http import HTTPMethod

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.utils.functional import SimpleLazyObject

from search import tracing
from whetstone.http.middleware import Handler
from whetstone.operations import housekeeping, outages, storage
from whetstone.operations.metrics import totals
from whetstone.runtime import disk

log = logging.getLogger("operations.requests")

_PROXY_ID = re.compile(r"[A-Za-z0-9_=.-]{8,64}")
_PROBES = ("/healthz", "/healthz/live", "/metrics")
_SMALL_BODY = 64 << 10  # bytes; a question, an edit or a form, which may use the disk's reserve


class Observer:
    def __init__(self, get_response: Handler) -> None:
        self.get_response = get_response
        housekeeping.start()

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        given = request.headers.get("X-Request-ID", "")
        request_id, started = given if _PROXY_ID.fullmatch(given) else uuid.uuid4().hex, time.monotonic()
        with tracing.bound(request_id=request_id):
            with storage.track_saved_files() as saved:
                response = self.get_response(request)
            if response.status_code >= 500:
                storage.delete_unused(saved)
            if request.path not in _PROBES:
                _record(request, response.status_code, time.monotonic() - started)
        response["X-Request-ID"] = request_id
        return response

    def process_view(self, request: HttpRequest, *_: object) -> HttpResponse | None:
        length = request.headers.get("Content-Length", "")
        if length.isdecimal() and int(length) > _SMALL_BODY and disk.is_full(int(length)):
            return outages.disk_full(request)
        return None

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        return outages.explain(request, error)


def _record(request: HttpRequest, status: int, seconds: float) -> None:
    """The route is the pattern, so neither holds anything that a user typed."""
    route = f"/{request.resolver_match.route}" if request.resolver_match else "other"
    method = request.method if request.method in HTTPMethod.__members__ else "other"
    totals.REQUESTS.add(route, str(method), str(status))
    totals.REQUEST_SECONDS.observe(seconds, route)
    facts = {"method": method, "route": route, "status": status, "ms": round(1000 * seconds)}
    user = vars(request).get("user")  # one that no view has needed is still lazy, and would cost a query
    user = getattr(request, "_cached_user", None) if type(user) is SimpleLazyObject else user
    log.info("request", extra={"facts": facts | {"user_id": user and user.pk}})
