"""Error responses for the server's own faults, in the format that the client reads."""

import logging
import sys

from django.conf import settings
from django.db import OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.translation import gettext as _
from django.views import defaults
from psycopg.errors import DiskFull

from whetstone.http import health
from whetstone.integrations.chat.errors import error_body
from whetstone.runtime import disk
from whetstone.runtime.console import first_line

log = logging.getLogger("operations.requests")

_GONE = ("08", "57P", "53300")  # SQL states: the connection failed, the server is going or coming, or it is full
_FOR_PROGRAMS = ("/api/", "/v1/", "/mcp")


def explain(request: HttpRequest, error: BaseException | None) -> HttpResponse | None:
    """The reply for a full disk or a database that is down. None for any other error."""
    state = getattr(error and error.__cause__, "sqlstate", None)
    database_gone = isinstance(error, OperationalError) and (not state or state.startswith(_GONE))
    if state == DiskFull.sqlstate and settings.WHETSTONE_DATABASE_URL:
        health.note_database_full()
    if disk.is_lack_of_space(error) or (database_gone and disk.is_full()):
        return disk_full(request)
    if error and database_gone:
        log.error("The database does not answer (%s).", first_line(error))
        return _reply(request, 503, _("The database does not answer just now. Try again in a moment."), retry_after=2)
    return None


def disk_full(request: HttpRequest) -> HttpResponse:
    log.error("The disk is full, so a request was refused.")
    return _reply(request, 507, disk.explanation(), retry_after=60)


def server_error(request: HttpRequest) -> HttpResponse:
    """Django's `handler500`. It also gets the errors of middleware, as when a session cannot be saved."""
    if response := explain(request, sys.exception()):
        return response
    if request.path.startswith(_FOR_PROGRAMS):
        detail = _("The fault is on the server, and its log has the details. Try again in a moment.")
        return JsonResponse(_as_json(request, detail), status=500)
    return defaults.server_error(request)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    """Django's `handler400`. Django takes a session that cannot be updated for one that was deleted."""
    return disk_full(request) if disk.is_lack_of_space(exception) else defaults.bad_request(request, exception)


def _reply(request: HttpRequest, status: int, detail: str, retry_after: int) -> HttpResponse:
    wants_page = request.get_preferred_type(["application/json", "text/html"]) == "text/html"
    if "HX-Request" in request.headers:
        response = HttpResponse(detail, content_type="text/plain; charset=utf-8", status=status)
    elif wants_page and not request.path.startswith(_FOR_PROGRAMS):
        response = HttpResponse(render_to_string("operations/outage.html", {"detail": detail}), status=status)
    else:
        response = JsonResponse(_as_json(request, detail), status=status)
    response["Retry-After"] = str(retry_after)
    response._has_been_logged = True  # type: ignore[attr-defined]  # or Django logs its path, which may be a secret
    return response


def _as_json(request: HttpRequest, detail: str) -> dict[str, object]:
    if request.path.startswith("/v1/"):
        return error_body(503, detail)  # OpenAI's `server_error`
    if request.path.startswith(_FOR_PROGRAMS):
        return {"detail": detail}
    return {"detail": detail, "error": detail}  # the upload script reads `error`
