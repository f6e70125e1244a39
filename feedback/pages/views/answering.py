"""Giving the answer from a page: by writing it, or by selecting its words in a document."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import escape
from django_htmx.http import HttpResponseClientRedirect

from feedback.pages.views.editing import apply_edits
from search import access
from search.core import edits as v
from search.pages.forms.answering import AnswerForm
from search.pages.requests import is_fragment, number, page, with_headers
from search.pages.views.runs import render_run
from search.rates import Busy
from search.runs.selection import verifying_edits


@page("GET", "POST")
def write(request: HttpRequest, run_id: UUID) -> HttpResponse:
    """A refused answer comes back in its form."""
    run = access.run(request.user, run_id)
    if request.method != "POST":
        return redirect(reverse("run", args=[run.pk], fragment="write"))
    form = AnswerForm(run, request.POST)
    try:
        if form.is_valid():
            return redirect("run", apply_edits(request, run, form.edits()).pk)
    except v.Refused as refusal:
        form.refuse(refusal)
    except Busy as busy:
        form.add_error(None, str(busy))
        return with_headers(render_run(request, run, answer_form=form, status=429), busy.headers)
    return render_run(request, run, answer_form=form, status=400)


@page("POST")
def select(request: HttpRequest, run_id: UUID) -> HttpResponse:
    """`words` are in `document`, at about the offset `near`. The reader shows a refusal beside its button."""
    run, back = access.run(request.user, run_id), "debug" if request.POST.get("back") == "debug" else "run"
    document_id, near = (number(request.POST.get(name)) or 0 for name in ("document", "near"))
    home = next((each for each in run.searched if each.documents.filter(pk=document_id).exists()), run.collection)
    document = access.document(request.user, home.slug, document_id)
    try:
        child = apply_edits(request, run, verifying_edits(document, request.POST.get("words", ""), near))
    except v.Refused as refusal:
        why = refusal.problem.message.translated()
        if is_fragment(request):
            return HttpResponse(escape(why))
        messages.error(request, why)
        return redirect(back, run.pk)
    url = reverse(back, args=[child.pk])
    return HttpResponseClientRedirect(url) if is_fragment(request) else redirect(url)
