"""Which documents only some readers may see, as the owners manage it."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from search import access
from search.models import Collection, Role
from search.models.documents import source_name
from search.pages.forms.collections import showing_errors
from search.pages.forms.restrictions import RestrictionForm
from search.pages.requests import page, paginate, text_parameter
from search.parsers import clean
from search.restrictions import actions
from search.restrictions.audience import Audience


@page("GET", "POST")
def restrictions(request: HttpRequest, slug: str) -> HttpResponse:
    """`source` and `prefix` fill the form in. A POST restricts that source, or changes to whom."""
    collection = access.collection(request.user, slug, Role.OWNER)
    form = _form(request, collection)
    if form.is_valid():
        given = form.cleaned_data
        with showing_errors(form):
            audience = Audience.named(given["users"], given["groups"])
            made = actions.restrict(collection, given["source"], audience, given["starts"])
            if made.covered:
                messages.success(request, _("The restriction is saved."))
            else:
                messages.error(request, _("It is saved, but hides nothing yet: no document has such a source."))
            return redirect("restrictions", slug)
    rows = paginate(request, collection.restrictions.prefetch_related("users", "groups"))
    context = {"collection": collection, "rows": rows, "form": form}
    return render(request, "collections/restrictions.html", context, status=400 if form.errors else 200)


@page("POST")
def lift(request: HttpRequest, slug: str, restriction_id: int) -> HttpResponse:
    if actions.lift(access.collection(request.user, slug, Role.OWNER), restriction_id):
        messages.success(request, _("The restriction is lifted."))
    return redirect("restrictions", slug)


@page("POST")
def confirm(request: HttpRequest, slug: str, restriction_id: int) -> HttpResponse:
    if actions.confirm(access.collection(request.user, slug, Role.OWNER), restriction_id):
        messages.success(request, _("The restriction is saved."))
    return redirect("restrictions", slug)


def _form(request: HttpRequest, collection: Collection) -> RestrictionForm:
    if posted := request.method == "POST":
        source, prefix = clean(request.POST.get("source", "")).strip(), "starts" in request.POST
    else:
        source, prefix = text_parameter(request, "source"), "prefix" in request.GET
    initial = {"source": source, "starts": prefix}
    if existing := collection.restrictions.filter(source=source_name(source), prefix=prefix, undecided=False).first():
        initial["users"] = sorted(user.username for user in existing.users.all())
        initial["groups"] = sorted(group.name for group in existing.groups.all())
    return RestrictionForm(request.POST if posted else None, initial=initial)
