"""A collection's Sources tab."""

from django.conf import settings
from django.contrib import messages
from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_post_parameters

from search import access
from search.connectors import actions, sync_documents
from search.connectors.forms import FORMS, Options
from search.connectors.models import Source, WebSearch
from search.connectors.reports import report, vanished_documents
from search.models import Role
from search.pages.confirmations import count_documents, is_confirmed
from search.pages.flash_messages import flashing
from search.pages.forms.collections import showing_errors
from search.pages.repeats import once
from search.pages.requests import is_fragment, page, signed_in


@sensitive_post_parameters("token")
@page("GET", "POST")
def sources(request: HttpRequest, slug: str) -> HttpResponse:
    """A POST adds one."""
    collection, posted = access.collection(request.user, slug, Role.OWNER), request.POST.get("kind")
    if request.method == "POST" and posted not in FORMS:
        raise BadRequest
    forms = {kind: form(request.POST if kind == posted else None, name=kind) for kind, form in FORMS.items()}
    if posted and forms[posted].is_valid():
        with showing_errors(forms[posted]):
            options = forms[posted].cleaned_data
            once(request, lambda: actions.add(collection, signed_in(request), kind=posted, **options).pk)
            return redirect("synced-sources", slug)
    reports = [report(source) for source in collection.sources.all()]
    context = {
        "collection": collection,
        "reports": reports,
        "is_busy": any(state.source.is_due or state.waiting for state in reports),
        "forms": forms,
        "web_is_on": WebSearch.objects.filter(collection=collection).exists(),
        "web_is_available": bool(settings.WHETSTONE_SEARXNG_URL),
    }
    template = "sources/_list.html" if is_fragment(request) else "sources/page.html"
    return render(request, template, context, status=400 if posted else 200)


@sensitive_post_parameters("token")
@page("GET", "POST")
def source(request: HttpRequest, slug: str, source_id: int) -> HttpResponse:
    source = actions.find(request.user, slug, source_id)
    form = FORMS.get(source.kind, Options)(request.POST if request.method == "POST" else None, source)
    if form.is_valid():
        with showing_errors(form):
            actions.update(source, **form.changes())
            messages.success(request, _("The source is saved."))
            return redirect("synced-sources", slug)
    context = {"collection": source.collection, "report": report(source), "form": form, "documents": _count(source)}
    return render(request, "sources/source.html", context, status=400 if form.errors else 200)


@page("POST")
def sync(request: HttpRequest, slug: str, source_id: int) -> HttpResponse:
    """Or pause, or resume."""
    source = actions.find(request.user, slug, source_id)
    if "paused" in request.POST:
        actions.update(source, paused=bool(request.POST["paused"]))
    else:
        actions.sync_now(source)
    return redirect("synced-sources", slug)


@page("POST")
def remove(request: HttpRequest, slug: str, source_id: int) -> HttpResponse:
    source, keep = actions.find(request.user, slug, source_id), "keep" in request.POST
    if not (keep or is_confirmed(request, documents=_count(source))):
        return redirect("synced-source", slug, source_id)
    actions.remove(source, keep_documents=keep)
    messages.success(request, _("The source is removed."))
    return redirect("synced-sources", slug)


@page("POST")
def web(request: HttpRequest, slug: str) -> HttpResponse:
    with flashing(request):
        actions.switch_web(access.collection(request.user, slug, Role.OWNER), "on" in request.POST)
    return redirect("synced-sources", slug)


def _count(source: Source) -> int:
    documents = sync_documents.documents_of(source) | vanished_documents(source)
    return count_documents(documents, sync_documents.jobs_of(source))
