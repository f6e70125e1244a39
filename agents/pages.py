"""The agent's page, and its word beside an answer."""

from contextlib import suppress
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from agents import actions, drafts
from agents.models import Agent
from agents.suggestions import Advice
from agents.summary import AgentSummary
from feedback.store import describe
from search import access
from search.pages.confirmations import is_confirmed
from search.pages.flash_messages import flashing
from search.pages.forms.editing import EditForm
from search.pages.requests import is_fragment, number, page, paginate, signed_in
from search.runs import language_model

_POLLS = 15


class AgentSettingsForm(EditForm):
    enabled = forms.BooleanField(
        label=gettext_lazy("Let my agent work"),
        help_text=gettext_lazy("When it is off, it learns nothing, changes nothing, and its feedback does not count."),
        required=False,
    )
    may_apply = forms.BooleanField(
        label=gettext_lazy("Let it correct answers by itself"),
        help_text=gettext_lazy("Only where it has earned that. Each correction is marked, and you can undo it."),
        required=False,
    )


@page("GET", "POST")
def agent(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    form = AgentSettingsForm(request.POST if request.method == "POST" else None, initial=vars(Agent.for_user(user.pk)))
    if form.is_valid():
        actions.configure(user, **form.changes())
        messages.success(request, _("Saved."))
        return redirect("agent")
    standing = AgentSummary(user)
    context = {
        "standing": standing,
        "form": form,
        "events": actions.agent_events(user).count(),
        "rows": paginate(request, standing.reviews),
        "has_model": bool(language_model.connected()),
    }
    return render(request, "agent/page.html", context, status=400 if form.errors else 200)


@page("POST")
def rule(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    with flashing(request):
        if (word := request.POST.get("ruling")) in actions.RULING_KINDS:
            actions.rule(user, request.POST.get("key", ""), word)
    return redirect("agent")


@page("POST")
def reset(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    if is_confirmed(request, events=actions.agent_events(user).count()):
        actions.reset(user)
        messages.success(request, _("Your agent has forgotten everything, and starts afresh."))
    return redirect("agent")


@page("GET")
def export(request: HttpRequest) -> HttpResponse:
    reply = JsonResponse(
        AgentSummary(signed_in(request)).as_json(), json_dumps_params={"ensure_ascii": False, "indent": 2}
    )
    reply["Content-Disposition"] = 'attachment; filename="my-agent.json"'
    return reply


@page("GET")
def advice(request: HttpRequest, run_id: UUID) -> HttpResponse:
    """It asks to be fetched again while the review is due, a few times."""
    run, polls = access.run(request.user, run_id), number(request.GET.get("polls")) or 0
    said = Advice(request.user, run)
    context = {"run": run, "advice": said, "polls": polls + 1 if said.pending and polls < _POLLS else 0}
    return render(request, "agent/_advice.html", context)


@page("POST")
def dismiss(request: HttpRequest, run_id: UUID) -> HttpResponse:
    run = access.run(request.user, run_id)
    with suppress(Http404):  # the agent has withdrawn it, which comes to the same
        actions.dismiss(signed_in(request), number(request.POST.get("proposal")) or 0)
    return HttpResponse() if is_fragment(request) else redirect("debug", run.pk)


@page("GET", "POST")
def drafted_template(request: HttpRequest, run_id: UUID) -> HttpResponse:
    """The template that the agent has drafted from this correction, if any. A POST saves it."""
    user, run = signed_in(request), access.run(request.user, run_id)
    if request.method == "POST":
        with flashing(request, _("Saved. Only you can see it until you publish it.")):
            return redirect("template", drafts.save(user, run, request.POST.get("key", "")).pk)
        return redirect("run", run.pk)
    draft = drafts.draft_for(user, run)
    steps = describe.steps(draft.spec) if draft else []
    return render(request, "agent/_draft.html", {"run": run, "draft": draft, "steps": steps})


@page("POST")
def decline_template(request: HttpRequest, run_id: UUID) -> HttpResponse:
    user, run = signed_in(request), access.run(request.user, run_id)
    drafts.decline(user, run)
    return HttpResponse() if is_fragment(request) else redirect("run", run.pk)
