"""One's own memberships: whether a collection is searched with all the others, and leaving it."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from search import access
from search.collections import consent
from search.pages.flash_messages import flashing
from search.pages.requests import page, signed_in


@page("POST")
def decide(request: HttpRequest, slug: str, given: bool) -> HttpResponse:
    user = signed_in(request)
    consent.decide(collection := access.held_collection(user, slug), user, given)
    said = _("All my collections now includes %(name)s.") if given else _("All my collections now excludes %(name)s.")
    messages.success(request, said % {"name": collection.name})
    return redirect("collections" if "listed" in request.POST else "home")


@page("POST")
def leave(request: HttpRequest, slug: str) -> HttpResponse:
    user = signed_in(request)
    collection = access.held_collection(user, slug)
    with flashing(request):
        consent.leave(collection, user)
        stays = access.held(user).contains(collection)
        said = _("You are still a member of %(name)s through a group.") if stays else _("You have left %(name)s.")
        messages.success(request, said % {"name": collection.name})
    return redirect("collections")
