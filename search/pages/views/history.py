"""A person's own questions."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _

from search import access
from search.pages.requests import asker, own_runs, page, paged, typed
from search.runs import actions


@page("GET")
def history(request: HttpRequest) -> HttpResponse:
    runs, words = actions.latest_versions(own_runs(request)).defer("record_data"), typed(request)
    for word in words.split()[:10]:
        runs = runs.filter(question__icontains=word)
    return render(request, "history.html", {"rows": paged(request, runs), "words": words})


@page("POST")
def delete(request: HttpRequest, run_id: UUID) -> HttpResponse:
    actions.delete(asker(request), access.run(request.user, run_id))
    messages.success(request, _("The question and its answer are deleted."))
    return redirect(reverse("history", query=request.GET))
