"""A run's page and its stream."""

from typing import Any
from uuid import UUID

from django.forms import Form
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.middleware.csrf import get_token
from django.shortcuts import redirect, render
from django.utils.translation import get_language

from search import access
from search.models import Run
from search.pages.forms.asking import AskForm
from search.pages.forms.federated import FederatedAskForm
from search.pages.presenters.regions import RegionEvents
from search.pages.presenters.runs import Turn
from search.pages.requests import own_runs, page, viewer, with_headers
from search.runs import actions
from search.runs.streaming import stream


@page("GET", "POST")
def run(request: HttpRequest, run_id: UUID) -> HttpResponse:
    """A POST asks a follow-up."""
    shown = access.run(request.user, run_id)
    if request.method != "POST":
        return render_run(request, shown)
    return _ask(request, shown, _form(request, shown, request.POST), follows=shown)


@page("POST")
def again(request: HttpRequest, run_id: UUID) -> HttpResponse:
    shown = access.run(request.user, run_id)
    form = _form(request, shown, {"question": shown.question, **_options(request, shown)})
    return _ask(request, shown, form, follows=shown.previous if own_runs(request).contains(shown) else None)


@page("GET")
def events(request: HttpRequest, run_id: UUID) -> StreamingHttpResponse:
    shown = access.run(request.user, run_id)
    return stream(request.user, shown.pk, RegionEvents(viewer(request), get_language(), get_token(request)))


def _form(request: HttpRequest, shown: Run, *args: Any, **kwargs: Any) -> AskForm:
    if shown.is_federated:
        return FederatedAskForm(request.user, *args, **kwargs)
    return AskForm(shown.collection, *args, **kwargs)


def _options(request: HttpRequest, shown: Run) -> dict[str, Any]:
    if not shown.is_federated:
        return AskForm.options_of(shown)
    return AskForm.options_of(shown) | FederatedAskForm.ticks_of(shown, request.user, own_runs(request).contains(shown))


def _ask(request: HttpRequest, shown: Run, form: AskForm, follows: Run | None) -> HttpResponse:
    if started := form.submit(request, follows):
        return redirect("run", started)
    return with_headers(render_run(request, shown, form=form, status=form.status), form.headers)


def render_run(request: HttpRequest, shown: Run, status: int = 200, **refused: Form) -> HttpResponse:
    own = own_runs(request).contains(shown)
    context = {
        "collection": shown.collection,
        "searched": shown.searched if shown.is_federated else [],
        "turn": Turn(shown, viewer(request)),
        "earlier": [Turn(earlier) for earlier in actions.thread(shown)] if own else [],
        "form": _form(request, shown, initial=_options(request, shown)),
    }
    return render(request, "run/page.html", context | refused, status=status)
