"""The embedded model's card on the settings page."""

from typing import Any

import psutil
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django_htmx.http import HttpResponseClientRedirect

from search import access
from search.messages import Problem
from search.pages.requests import is_fragment, page
from whetstone.llama import files, installing, serving
from whetstone.llama.files import ModelFile, in_words

_STEPS = {
    "starting": gettext_lazy("Starting"),
    "program": gettext_lazy("Installing llama.cpp"),
    "model": gettext_lazy("Downloading the model"),
    "test": gettext_lazy("Trying the model"),
}
_DEFAULT = ModelFile(files.DEFAULT, files.DEFAULT_BYTES)


@page("GET", "POST")
def edit(request: HttpRequest) -> HttpResponse:
    """Another model than the default is looked up first, so that its size is shown before it is fetched."""
    access.require_operator(request.user)
    status = installing.status()
    if request.method == "GET" or (status and status.is_under_way):
        return _progress(request, status)
    try:
        installing.require_changeable()
        file = ModelFile.named(request.POST.get("name", "").strip() or files.DEFAULT)
    except Problem as problem:
        return _show(request, problem=problem.message.translated(), typed=request.POST.get("name", ""))
    if "install" not in request.POST:
        return _show(request, file)
    installing.begin(file.name)
    return _progress(request, installing.status()) if is_fragment(request) else redirect("settings")


def card(chosen: ModelFile | None = None) -> dict[str, Any]:
    """The context of its template."""
    status, memory = installing.status(), psutil.virtual_memory().total
    file, installed = chosen or _DEFAULT, serving.connected_name()
    return {
        "name": file.name,
        "installed": installed,
        "is_offered": bool(chosen or not installed),
        "size": in_words(file.size),
        "program_size": in_words(files.PROGRAM_BYTES),
        "memory": in_words(file.memory),
        "lacks_memory": in_words(memory) if memory < file.memory else "",
        "step": _STEPS.get(status.step) if status else None,
        "percent": status.percent if status and status.step == "model" else None,
        "problem": status.problem.translated() if status and status.problem else "",
    }


def _progress(request: HttpRequest, status: installing.Status | None) -> HttpResponse:
    if not is_fragment(request):
        return redirect("settings")
    if not (status and status.step == "done"):
        return _show(request)
    installing.forget_status()
    messages.success(request, _("The language model is connected."))
    return HttpResponseClientRedirect(reverse("settings"))


def _show(request: HttpRequest, file: ModelFile | None = None, **more: str) -> HttpResponse:
    template = "settings/_embedded.html" if is_fragment(request) else "settings/embedded.html"
    return render(request, template, {"embedded": card(file) | more})
