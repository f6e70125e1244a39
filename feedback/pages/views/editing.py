"""Giving feedback from a page."""

import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _

from feedback import actions
from feedback.memory.offers import offer_for
from feedback.models import Signal
from feedback.pages import complaints
from feedback.pages.views.debug import render_debugger
from search import access
from search.core import edits as v
from search.models import Run
from search.pages.presenters.authority import Authority
from search.pages.presenters.step_numbers import StepNumbers
from search.pages.requests import asker, is_fragment, number, page, viewer
from search.rates import Busy
from search.runs import execution, language_model

_LISTS = ("sources", "exclude_sources")


@page("POST")
def edit(request: HttpRequest, run_id: UUID) -> HttpResponse:
    """A button carries its `edits` as JSON, and a form the fields of one edit. `back=run` leaves debug mode off."""
    run, back = access.run(request.user, run_id), "run" if request.POST.get("back") == "run" else "debug"
    try:
        child = apply_edits(request, run, v.parse(_posted_edits(request.POST, run)))
    except v.Refused as refusal:
        return _show_refusal(request, refusal, reverse(back, args=[run.pk]))
    if is_fragment(request):
        return render_debugger(request, child)
    _confirm_undo(request, run, child)
    disliked = back == "run" and any(applied.edit == v.Rate(value=-1) for applied in child.record.edits[-1:])
    return redirect(reverse(back, args=[child.pk], fragment="complaint" if disliked else None))


@page("POST")
def complain(request: HttpRequest, run_id: UUID) -> HttpResponse:
    run, stage = access.run(request.user, run_id), request.POST.get("stage", "")
    try:
        actions.signal(asker(request), run, Signal.COMPLAINT, stage=stage)
    except v.Refused as refusal:
        return _show_refusal(request, refusal, reverse("run", args=[run.pk]))
    complaints.remember_reason(request, run)
    return redirect(reverse("debug", args=[run.pk], fragment=stage))


@page("POST")
def signal(request: HttpRequest) -> HttpResponse:
    try:
        run = access.run(request.user, UUID(request.POST.get("run", "")))
    except ValueError:
        raise Http404 from None
    kind = next((known for known in (Signal.COPY, Signal.DWELL) if known == request.POST.get("kind")), None)
    passage, seconds = (number(request.POST.get(name)) for name in ("passage", "seconds"))
    with suppress(v.Refused, Busy):  # nobody waits for this reply
        actions.signal(asker(request), run, kind or Signal.OPEN_CITATION, passage, seconds=seconds)
    return HttpResponse(status=204)


@page("GET")
def offer(request: HttpRequest, run_id: UUID) -> HttpResponse:
    run = access.run(request.user, run_id)
    return render(request, "debug/_offer.html", {"run": run, "offer": offer_for(viewer(request), run)})


def apply_edits(request: HttpRequest, run: Run, edits: Sequence[v.Edit]) -> Run:
    """The next version. Raises Refused or Busy."""
    child, fresh = actions.correct(asker(request), run, edits)
    if fresh and language_model.connected():
        execution.start(child)  # the page follows it as it is written
    elif fresh:
        execution.execute(child)
    return child


def _confirm_undo(request: HttpRequest, run: Run, child: Run) -> None:
    standing = {applied.id for applied in child.record.edits}
    if not (undone := [applied for applied in run.record.corrections if applied.id not in standing]):
        return
    if Authority(viewer(request), run).may_withdraw(undone):
        messages.success(request, _("The correction is undone."))
    else:
        messages.success(request, _("Undone in your own version only. The correction itself still stands."))


def _posted_edits(form: QueryDict, run: Run) -> Any:
    if "edits" in form:
        try:
            return json.loads(str(form["edits"]))
        except (ValueError, RecursionError):
            return None
    if form.get("op") in ("add_subquery", "rewrite_subquery") and "text" in form and run.record.plan:
        form = form.copy()
        form["text"] = StepNumbers(run.record.plan).stored(str(form["text"]))
    fields = kind.model_fields if (kind := v.KINDS.get(form.get("op", ""))) else ()
    return [{name: form.getlist(name) if name in _LISTS else form[name] for name in fields if name in (*form, *_LISTS)}]


def _show_refusal(request: HttpRequest, refusal: v.Refused, back: str) -> HttpResponse:
    why = refusal.problem.message.translated()
    if is_fragment(request):
        return HttpResponse(why, "text/plain; charset=utf-8", 400)
    messages.error(request, why)
    return redirect(back)
