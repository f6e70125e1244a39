"""Debug mode's page, and the comparison of two versions."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from feedback.debug import changes, missing, versions
from feedback.pages.presenters.debugger import Debugger
from feedback.pages.presenters.history import history
from search import access, limits
from search.models import Run
from search.pages.requests import is_fragment, page, text_parameter, viewer
from search.runs.actions import count_request


@page("GET")
def debug(request: HttpRequest, run_id: UUID) -> HttpResponse:
    """`missing` holds words of something that the answer lacks."""
    run, words = access.run(request.user, run_id), text_parameter(request, "missing")[: limits.QUESTION_CHARS]
    if not words:
        return render_debugger(request, run)
    count_request(viewer(request))
    return render_debugger(request, run, words=words, traces=missing.trace(run, words))


def render_debugger(request: HttpRequest, run: Run, **more: object) -> HttpResponse:
    debugger = Debugger(viewer(request), run)
    context = {"collection": run.collection, "turn": debugger.turn, "debugger": debugger, **more}
    context["searched"] = run.searched if run.is_federated else []
    return render(request, "debug/_turn.html" if is_fragment(request) else "debug/page.html", context)


@page("GET")
def compare(request: HttpRequest, run_id: UUID) -> HttpResponse:
    """`old` and `new` are version numbers: by default the first version and this one."""
    run = access.run(request.user, run_id)
    known = history(versions.visible_versions(viewer(request), run))
    if len(known) < 2:
        return redirect("debug", run.pk)
    numbered = {str(version.number): version for version in known}
    old = numbered.get(request.GET.get("old", ""), known[0])
    new = numbered.get(request.GET.get("new", "")) or next(version for version in known if version.run == run)
    context = {"run": run, "collection": run.collection, "versions": known, "old": old, "new": new}
    return render(request, "debug/compare.html", context | {"changes": changes.between(old.run.record, new.run.record)})
