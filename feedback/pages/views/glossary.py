"""A collection's glossary and its proposals, as the owners manage them."""

from contextlib import suppress

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from feedback.glossary import actions, reading
from feedback.models import GlossaryEntry
from feedback.pages.glossary_forms import NewTermForm, TermForm
from search import access
from search.models import Role
from search.pages import repeats
from search.pages.flash_messages import flashing
from search.pages.forms.collections import showing_errors
from search.pages.requests import page, paginate, text_parameter


@page("GET", "POST")
def glossary(request: HttpRequest, slug: str) -> HttpResponse:
    """A POST adds a term."""
    collection = access.collection(request.user, slug, Role.OWNER)
    form = NewTermForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with showing_errors(form):
            repeats.once(request, lambda: actions.add(collection, **form.cleaned_data).pk)
            messages.success(request, _("The term is saved. Searches use it from now on."))
            return redirect("glossary", slug)
    words = text_parameter(request)
    entries = reading.entries(collection, words)
    context = {
        "collection": collection,
        "words": words,
        "form": form,
        "proposals": entries.filter(state=GlossaryEntry.State.PROPOSED).select_related("event"),
        "rows": paginate(request, entries.filter(state=GlossaryEntry.State.ACCEPTED)),
    }
    return render(request, "glossary/page.html", context, status=400 if form.errors else 200)


@page("GET", "POST")
def edit(request: HttpRequest, slug: str, entry_id: int) -> HttpResponse:
    """To save a proposal is to accept it."""
    collection = access.collection(request.user, slug, Role.OWNER)
    entry = reading.entry(collection, entry_id)
    stored = {"term": entry.term, "meaning": entry.meaning}
    form = TermForm(request.POST if request.method == "POST" else None, initial=stored)
    if form.is_valid():
        with showing_errors(form):
            actions.change(collection, entry_id, **form.changes(), accept=True)
            messages.success(request, _("The term is saved. Searches use it from now on."))
            return redirect("glossary", slug)
    context = {"collection": collection, "entry": entry, "form": form}
    return render(request, "glossary/edit.html", context, status=400 if form.errors else 200)


@page("POST")
def accept(request: HttpRequest, slug: str, entry_id: int) -> HttpResponse:
    collection = access.collection(request.user, slug, Role.OWNER)
    try:
        with flashing(request, _("The term is saved. Searches use it from now on.")):
            actions.change(collection, entry_id, accept=True)
    except Http404 as gone:
        messages.error(request, str(gone))
    return redirect("glossary", slug)


@page("POST")
def delete(request: HttpRequest, slug: str, entry_id: int) -> HttpResponse:
    """With `proposal` it only dismisses, and spares an entry that was accepted since the page was shown."""
    collection = access.collection(request.user, slug, Role.OWNER)
    dismisses = "proposal" in request.POST
    done = _("The proposal is dismissed, and will not come back.") if dismisses else _("The term is deleted.")
    with suppress(Http404), flashing(request, done):
        actions.delete(collection, entry_id, only_proposed=dismisses)
    return redirect("glossary", slug)
