"""A person's own questions."""

from uuid import UUID

from django.contrib import messages
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _

from search import access
from search.pages.confirmations import is_confirmed
from search.pages.requests import asked, asker, own_runs, page, paginate, text_parameter
from search.runs import actions


@page("GET")
def history(request: HttpRequest) -> HttpResponse:
    runs, words = actions.latest_versions(asked(request)).defer("record_data"), text_parameter(request)
    for word in words.split()[:10]:
        runs = runs.filter(question__icontains=word)
    rows = paginate(request, runs)
    families = own_runs(request).filter(family__in=[run.family for run in rows]).order_by()
    versions = dict(families.values_list("family").annotate(Count("pk")))
    questions = [(run, versions.get(run.family, 1)) for run in rows]
    return render(request, "history.html", {"rows": rows, "questions": questions, "words": words})


@page("POST")
def delete(request: HttpRequest, run_id: UUID) -> HttpResponse:
    run = access.run(request.user, run_id)
    if is_confirmed(request, versions=own_runs(request).filter(family=run.family).count()):
        actions.delete(asker(request), run)
        messages.success(request, _("The question and its answer are deleted."))
    return redirect(reverse("history", query=request.GET))
