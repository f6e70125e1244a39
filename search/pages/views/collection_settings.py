"""What only a collection's owner may change."""

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from search import access
from search.collections import actions
from search.ingest import actions as ingest
from search.models import Role
from search.pages.forms.collections import SettingsForm, show_errors
from search.pages.requests import page, signed_in


@page("GET", "POST")
def edit(request: HttpRequest, slug: str) -> HttpResponse:
    collection, user = access.collection(request.user, slug, Role.OWNER), signed_in(request)
    form = SettingsForm(collection, request.POST if request.method == "POST" else None, operator=user.is_staff)
    if form.is_valid():
        try:
            actions.update(collection, user, **form.changes())
        except ValidationError as error:
            show_errors(form, error)
        else:
            messages.success(request, _("The settings are saved."))
            return redirect("collection-settings", slug)
    context = {"collection": collection, "form": form, "index": collection.live_index()}
    return render(request, "collections/settings.html", context, status=400 if form.errors else 200)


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
    actions.delete(collection)
    messages.success(request, _("“%(name)s” is deleted.") % {"name": collection.name})
    return redirect("collections")
