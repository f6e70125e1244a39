"""The operator's page for connecting a language model."""

import re
from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_post_parameters
from django_htmx.http import HttpResponseClientRedirect

from search import access, signals
from search.inference.chat.address import OPENAI_URL
from search.inference.chat.server import Server, check
from search.messages import Problem
from search.pages.forms.language_model import ServerForm
from search.pages.requests import is_fragment, page
from search.runs import language_model


@sensitive_post_parameters()
@page("GET", "POST")
def edit(request: HttpRequest) -> HttpResponse:
    access.require_operator(request.user)
    if request.method != "POST":
        return _page(request, ServerForm(language_model.saved()))
    _require_editable()
    saved = language_model.saved()
    form = ServerForm(saved, request.POST)
    if not form.is_valid():
        return _show(request, form, _form_errors(form)) if is_fragment(request) else _page(request, form)
    problem = _try(form.server()).get("problem")
    if not problem and language_model.saved() != saved:
        problem = _("Someone changed these settings during the test. Try again.")
    if problem:
        return _show(request, form, {"problem": _("Nothing was saved. %(cause)s") % {"cause": problem}})
    language_model.connect(form.server())
    signals.language_model_changed.send(None)
    messages.success(request, _("The language model is connected."))
    return HttpResponseClientRedirect(reverse("settings")) if is_fragment(request) else redirect("settings")


@sensitive_post_parameters()
@page("POST")
def test(request: HttpRequest) -> HttpResponse:
    """Try the environment's server, or else what the form holds, without saving it."""
    access.require_operator(request.user)
    fixed = language_model.from_environment()
    form = ServerForm(language_model.saved(), None if fixed else request.POST)
    server = fixed or (form.server() if form.is_valid() else None)
    return _show(request, form, _try(server) if server else _form_errors(form))


@page("POST")
def disconnect(request: HttpRequest) -> HttpResponse:
    access.require_operator(request.user)
    _require_editable()
    language_model.disconnect()
    signals.language_model_changed.send(None)
    messages.success(request, _("The language model is disconnected. Answers are quoted from the documents."))
    return redirect("settings")


def _try(server: Server) -> dict[str, str]:
    try:
        return {"reply": check(server)}
    except Problem as problem:
        return {"problem": problem.message.translated()}


def _form_errors(form: ServerForm) -> dict[str, str]:
    return {"problem": " ".join(f"{field.label}: {field.errors[0]}" for field in form if field.errors)}


def _show(request: HttpRequest, form: ServerForm, outcome: dict[str, str]) -> HttpResponse:
    """A fragment leaves the form alone, and with it a typed key, which no page repeats."""
    return render(request, "settings/_test.html", outcome) if is_fragment(request) else _page(request, form, **outcome)


def _require_editable() -> None:
    if language_model.from_environment():
        raise PermissionDenied(_("The environment sets the language model, so it cannot be changed here."))


def _page(request: HttpRequest, form: ServerForm, **outcome: Any) -> HttpResponse:
    context: dict[str, Any] = {"form": form, "fixed": bool(language_model.from_environment()), **outcome}
    context["needs_key"] = language_model.needs_key()
    if server := language_model.connected():
        address = re.sub(r"//[^/]*@", "//", server.base_url or OPENAI_URL)  # without any password in it
        context["connected"] = {"model": server.model, "address": address, "context_tokens": server.context}
        context["is_embedded"] = bool(server.socket)
    return render(request, "settings/page.html", context, status=400 if form.errors else 200)
