"""The progress panel, and what its buttons do."""

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from search import access
from search.ingest import actions
from search.models import Collection, Job, Role
from search.pages.presenters.jobs import activity
from search.pages.requests import is_fragment, number, page


@page("GET")
def progress(request: HttpRequest, slug: str) -> HttpResponse:
    return _panel(request, access.collection(request.user, slug, Role.CONTRIBUTOR))


@page("POST")
def retry(request: HttpRequest, slug: str) -> HttpResponse:
    collection = access.collection(request.user, slug, Role.CONTRIBUTOR)
    actions.retry(collection, _selected_jobs(request, collection))
    return _panel(request, collection)


@page("POST")
def dismiss(request: HttpRequest, slug: str) -> HttpResponse:
    collection = access.collection(request.user, slug, Role.CONTRIBUTOR)
    actions.dismiss(collection, _selected_jobs(request, collection))
    return _panel(request, collection)


def _selected_jobs(request: HttpRequest, collection: Collection) -> QuerySet[Job]:
    """The job that is named, or else all that have ended."""
    if "job" in request.POST:
        return access.jobs(request.user, collection).filter(pk=number(request.POST["job"]) or 0)
    return access.jobs(request.user, collection).exclude(status__in=Job.PENDING)


def _panel(request: HttpRequest, collection: Collection) -> HttpResponse:
    if not is_fragment(request):
        return redirect("documents", collection.slug)
    now = activity(request.user, collection, watched=True)
    response = render(request, "uploads/_progress.html", {"collection": collection, "activity": now})
    if number(request.GET.get("documents")) != now.progress.documents or not now.progress.pending:
        response["HX-Trigger-After-Swap"] = "documents-changed"
    return response
