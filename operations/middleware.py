"""Each request gets an id, a log line and a place in the metrics; and a 503 when the database has gone."""

import logging
import re
import time
import uuid
from http import HTTPMethod

from django.db import OperationalError
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.utils.functional import SimpleLazyObject
from django.utils.translation import gettext as _

from operations import housekeeping
from operations.metrics import totals
from search import tracing
from whetstone.console import first_line
from whetstone.middleware import Handler

log = logging.getLogger("operations.requests")

_PROXY_ID = re.compile(r"[A-Za-z0-9_=.-]{8,64}")
_PROBES = ("/healthz", "/metrics")
_GONE = ("08", "57P", "53300")  # SQL states: the connection failed, the server is going or coming, or it is full


class Observer:
    def __init__(self, get_response: Handler) -> None:
        self.get_response = get_response
        housekeeping.start()

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        given = request.headers.get("X-Request-ID", "")
        request_id, started = given if _PROXY_ID.fullmatch(given) else uuid.uuid4().hex, time.monotonic()
        with tracing.bound(request_id=request_id):
            response = self.get_response(request)
            if request.path not in _PROBES:
                _record(request, response.status_code, time.monotonic() - started)
        response["X-Request-ID"] = request_id
        return response

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        state = getattr(error.__cause__, "sqlstate", None)
        if not isinstance(error, OperationalError) or (state and not state.startswith(_GONE)):
            return None
        log.error("The database does not answer (%s).", first_line(error))
        detail = _("The database does not answer just now. Try again in a moment.")
        response = (
            HttpResponse(detail, content_type="text/plain; charset=utf-8", status=503)
            if request.get_preferred_type(["application/json", "text/html"]) == "text/html"
            else JsonResponse({"detail": detail}, status=503)
        )
        response["Retry-After"] = "2"
        response._has_been_logged = True  # type: ignore[attr-defined]  # or Django logs its path, which may be a secret
        return response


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
