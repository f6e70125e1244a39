"""What every page needs from a request."""

import secrets
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

from django.contrib.auth.models import User
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.core.paginator import Page, Paginator
from django.db.models import Model, QuerySet
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods
from django_htmx.http import HttpResponseClientRedirect

from search import access, races
from search.models import Run
from search.parsers import clean
from search.rates import Busy
from search.runs.actions import Asker

View = Callable[..., HttpResponseBase]
Row = TypeVar("Row", bound=Model)

PAGE_ROWS = 30
LAST_USED = "collection"  # the session's key for the search page that was opened last
_VISITOR = "visitor"


def page(*methods: str) -> Callable[[View], View]:
    """Allow these methods, forbid caching, and send a visitor who is refused to sign in."""

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
            try:
                return view(request, **arguments)
            except Busy as busy:
                if is_fragment(request):
                    return HttpResponse(str(busy), "text/plain; charset=utf-8", 429, headers=busy.headers)
                return with_headers(render(request, "429.html", {"why": busy}, status=429), busy.headers)
            except (Http404, PermissionDenied):
                if request.user.is_authenticated:
                    raise
                if is_fragment(request):
                    return HttpResponseClientRedirect(redirect_to_login("/").url)
                return redirect_to_login(request.get_full_path() if "GET" in methods else "/")
            except Exception as error:
                if not races.is_lost(error):
                    raise
                if is_fragment(request):
                    return HttpResponse(races.explain(error), "text/plain; charset=utf-8", 409)
                return render(request, "409.html", {"why": races.explain(error)}, status=409)

        return never_cache(require_http_methods([*methods, "HEAD"] if "GET" in methods else list(methods))(guarded))

    return decorate


def with_headers(response: HttpResponse, headers: dict[str, str]) -> HttpResponse:
    for name, value in headers.items():
        response[name] = value
    return response


def is_fragment(request: HttpRequest) -> bool:
    return bool(getattr(request, "htmx", False))


def signed_in(request: HttpRequest) -> User:
    if not isinstance(request.user, User):
        raise PermissionDenied
    return request.user


def asker(request: HttpRequest) -> Asker:
    """A visitor gets an id here, so one who only reads leaves no session behind."""
    if request.user.is_authenticated:
        return Asker(request.user)
    visitor = request.session.setdefault(_VISITOR, secrets.token_urlsafe(24))
    return Asker(request.user, visitor, request.META.get("REMOTE_ADDR", ""))


def viewer(request: HttpRequest) -> Asker:
    """Who is looking, without giving a visitor an id."""
    return Asker(request.user, request.session.get(_VISITOR, ""), request.META.get("REMOTE_ADDR", ""))


def own_runs(request: HttpRequest) -> QuerySet[Run]:
    return access.own_runs(request.user, viewer(request).visitor)


def asked(request: HttpRequest) -> QuerySet[Run]:
    return access.asked(request.user, viewer(request).visitor)


def text_parameter(request: HttpRequest, name: str = "q") -> str:
    return clean(request.GET.get(name, "")).strip()


def number(value: str | None) -> int | None:
    return int(value) if value and value.isascii() and value.isdigit() and len(value) < 19 else None


def paginate(request: HttpRequest, rows: QuerySet[Row]) -> "Page[Row]":
    return Paginator(rows, PAGE_ROWS).get_page(request.GET.get("page"))
