"""The documents that have left search by themselves, and can still come back."""

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import ngettext

from search import access
from search.ingest import actions, withdrawal
from search.models import Collection, Document, Role
from search.models.documents import GRACE_PERIOD
from search.models.restrictions import annotate_restricted
from search.pages.requests import number, page, paginate


@page("GET")
def withdrawn(request: HttpRequest, slug: str) -> HttpResponse:
    collection = access.collection(request.user, slug, Role.CONTRIBUTOR)
    rows = annotate_restricted(access.withdrawn(request.user, collection), collection)
    rows = rows.defer("text", "layout").order_by("-withdrawn", "source")
    context = {"collection": collection, "rows": paginate(request, rows), "days": GRACE_PERIOD.days}
    return render(request, "collections/withdrawn.html", context)


@page("POST")
def delete(request: HttpRequest, slug: str) -> HttpResponse:
    collection = access.collection(request.user, slug, Role.CONTRIBUTOR)
    if ids := list(_selected_documents(request, collection).values_list("pk", flat=True)):
        actions.delete_documents(collection.pk, ids)
        done = ngettext("%(count)s document is deleted.", "%(count)s documents are deleted.", len(ids))
        messages.success(request, done % {"count": len(ids)})
    return redirect("withdrawn", slug)


@page("POST")
def put_back(request: HttpRequest, slug: str) -> HttpResponse:
    collection = access.collection(request.user, slug, Role.CONTRIBUTOR)
    if count := withdrawal.put_back(collection.pk, _selected_documents(request, collection)):
        done = ngettext("%(count)s document is back in search.", "%(count)s documents are back in search.", count)
        messages.success(request, done % {"count": count})
    return redirect("withdrawn", slug)


def _selected_documents(request: HttpRequest, collection: Collection) -> QuerySet[Document]:
    ids = [number(value) or 0 for value in request.POST.getlist("document")]
    return access.withdrawn(request.user, collection).filter(pk__in=ids)
