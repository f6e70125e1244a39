"""The list of a collection's documents."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _

from search import access
from search.ingest import actions
from search.models import Role
from search.models.restrictions import annotate_restricted
from search.pages.presenters.jobs import activity
from search.pages.presenters.sources import matching_documents
from search.pages.requests import page, paginate, signed_in, text_parameter


@page("GET")
def documents(request: HttpRequest, slug: str) -> HttpResponse:
    collection, words = access.collection(request.user, slug), text_parameter(request)
    may_change = access.collections(request.user, Role.CONTRIBUTOR).contains(collection)
    rows = annotate_restricted(matching_documents(request.user, collection, words), collection)
    if origin := text_parameter(request, "in"):
        rows = rows.filter(origin=origin)
    context = {
        "origin": origin,
        "held": access.documents(request.user, collection).filter(origin=origin).count() if origin else 0,
        "collection": collection,
        "may_change": may_change,
        "is_owner": access.owns(request.user, collection),
        "activity": activity(request.user, collection, watched=False) if may_change else None,
        "rows": paginate(request, rows.order_by("-updated", "-pk")),
        "withdrawn": access.withdrawn(request.user, collection).count() if may_change else 0,
        "words": words,
    }
    return render(request, "collections/documents.html", context)


@page("POST")
def delete(request: HttpRequest, slug: str, document_id: int) -> HttpResponse:
    document = access.document(request.user, slug, document_id, Role.CONTRIBUTOR)
    actions.delete_named(document.collection, document.source, signed_in(request))
    messages.success(request, _("“%(name)s” is deleted.") % {"name": document.name})
    return redirect(reverse("documents", args=[slug], query=request.GET))


@page("POST")
def delete_file(request: HttpRequest, slug: str) -> HttpResponse:
    """An archive, mail or JSONL file, with the documents that came in it."""
    collection, source = access.collection(request.user, slug, Role.CONTRIBUTOR), text_parameter(request, "in")
    if not (source and actions.delete_named(collection, source, signed_in(request))):
        raise Http404(_("There is no such document. It may have been deleted."))
    messages.success(request, _("“%(name)s” is deleted.") % {"name": source})
    return redirect("documents", slug)
