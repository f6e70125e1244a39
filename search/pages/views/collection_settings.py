"""What only a collection's owner may change."""

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from search import access
from search.collections import actions
from search.index import writing
from search.ingest import actions as ingest
from search.models import Role
from search.pages import generator_costs
from search.pages.confirmations import count_documents, is_confirmed
from search.pages.forms.collections import SettingsForm, showing_errors
from search.pages.forms.generator import GeneratorForm, levels
from search.pages.requests import page, signed_in
from search.runs import assembly


@page("GET", "POST")
@transaction.atomic
def edit(request: HttpRequest, slug: str) -> HttpResponse:
    """A POST is of one of the page's two forms."""
    if request.method == "POST":  # several fields share `methods`, so it is read and written in one turn
        writing.lock(access.collection(request.user, slug, Role.OWNER).pk)
    collection, user = access.collection(request.user, slug, Role.OWNER), signed_in(request)
    data, is_local = request.POST if request.method == "POST" else None, "local" in request.POST
    form = SettingsForm(collection, None if is_local else data, operator=user.is_staff)
    local = GeneratorForm(collection, data if is_local else None, operator=user.is_staff)
    if (sent := local if is_local else form).is_valid():
        with showing_errors(sent):
            actions.update(collection, user, **sent.changes())
            messages.success(request, _("The settings are saved."))
            return redirect("collection-settings", slug)
    model = assembly.generator(collection).model
    cost, names = generator_costs.estimate(collection, model), dict(local.fields["level"].choices)  # type: ignore[attr-defined]
    context = {"collection": collection, "form": form, "index": collection.live_index(), "local": local}
    context |= {"model": model, "costs": cost, "levels": [(name, names[name], *told) for name, *told in levels(cost)]}
    context["documents"] = count_documents(collection.documents.all(), collection.jobs.all())
    return render(request, "collections/settings.html", context, status=400 if sent.errors else 200)


@page("POST")
def reindex(request: HttpRequest, slug: str) -> HttpResponse:
    ingest.reindex(access.collection(request.user, slug, Role.OWNER))
    messages.success(request, _("The index is being rebuilt. Searching goes on meanwhile."))
    return redirect("documents", slug)


@page("POST")
def delete(request: HttpRequest, slug: str) -> HttpResponse:
    collection = access.collection(request.user, slug, Role.OWNER)
    if request.POST.get("confirm", "").strip() != slug:
        messages.error(request, _("Nothing was deleted. Type the collection's address to confirm."))
        return redirect("collection-settings", slug)
    if not is_confirmed(request, documents=count_documents(collection.documents.all(), collection.jobs.all())):
        return redirect("collection-settings", slug)
    actions.delete(collection)
    messages.success(request, _("“%(name)s” is deleted.") % {"name": collection.name})
    return redirect("collections")
