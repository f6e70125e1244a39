"""The list of collections, and making one."""

from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from search import access
from search.collections import actions, consent
from search.models import Membership
from search.pages.actions import free_slug
from search.pages.forms.collections import NewCollectionForm, showing_errors
from search.pages.repeats import once
from search.pages.requests import page, paginate, signed_in, text_parameter


@page("GET", "POST")
def collections(request: HttpRequest) -> HttpResponse:
    form = NewCollectionForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        owner, name, slug = signed_in(request), form.cleaned_data["name"], form.cleaned_data["slug"]
        with showing_errors(form):
            made, _fresh = once(request, lambda: actions.create(owner, slug or free_slug(name), name=name).slug)
            return redirect("search", made)
    size = Count("documents", filter=Q(documents__withdrawn=None, documents__web_result=None))
    readable = access.collections(request.user).select_related("owner").annotate(size=size)
    statuses = consent.statuses(request.user)
    context = {
        "rows": paginate(request, readable.order_by("name", "pk")),
        "held": statuses.keys(),
        "included": {pk for pk in statuses if statuses[pk] == "included"},
        "leavable": set(Membership.objects.filter(user=request.user.pk).values_list("collection", flat=True)),
        "form": form,
    }
    return render(request, "collections/list.html", context, status=400 if form.errors else 200)


@page("GET")
def suggest(request: HttpRequest) -> HttpResponse:
    signed_in(request)
    name = text_parameter(request, "name")
    return HttpResponse(free_slug(name) if name else "", content_type="text/plain; charset=utf-8")
