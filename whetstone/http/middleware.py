"""Guards that Django 5.2 has no setting for."""

from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponseBadRequest, HttpResponseBase

Handler = Callable[[HttpRequest], HttpResponseBase]


def content_security_policy(get_response: Handler) -> Handler:
    """Let pages load and run only the site's own files, unless a view sets a policy of its own."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", settings.CONTENT_SECURITY_POLICY)
        return response

    return middleware


def behind_tls(get_response: Handler) -> Handler:
    """With an https address a proxy ends TLS. Only a request that it reports as plain is redirected.

    So a proxy that reports nothing causes no loop, and scripts and probes on the server's own port go on working.
    """

    def middleware(request: HttpRequest) -> HttpResponseBase:
        request.META.setdefault("HTTP_X_FORWARDED_PROTO", "https")
        return get_response(request)

    return middleware


def refuse_nul(get_response: Handler) -> Handler:
    """PostgreSQL cannot compare with a NUL, so an address that holds one names nothing."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        if "\0" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
            return HttpResponseBadRequest("The address holds a NUL character.", content_type="text/plain")
        return get_response(request)

    return middleware
