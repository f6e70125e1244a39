"""The page behind an invitation link. Opening it changes nothing; only a POST uses the link up."""

from django.contrib.auth import login
from django.contrib.auth.models import User
from django.db import IntegrityError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_post_parameters

from search.collections import actions
from search.models import Invitation
from search.pages.actions import join_as_newcomer
from search.pages.forms.members import NewcomerForm
from search.pages.requests import page


@sensitive_post_parameters()
@page("GET", "POST")
def invitation(request: HttpRequest, secret: str) -> HttpResponse:
    if not (invitation := actions.find_invitation(secret)):
        return _expired_page(request)
    if request.method != "POST":
        return _page(request, invitation, NewcomerForm())
    if isinstance(request.user, User):
        accepted = actions.accept(invitation, request.user)
        return redirect("search", invitation.collection.slug) if accepted else _expired_page(request)
    return _register(request, invitation, NewcomerForm(request.POST))


def _register(request: HttpRequest, invitation: Invitation, form: NewcomerForm) -> HttpResponse:
    if not form.is_valid():
        return _page(request, invitation, form)
    user = form.save(commit=False)
    try:
        if not join_as_newcomer(invitation, user):
            return _expired_page(request)
    except IntegrityError:
        form.add_error("username", _("Someone has just taken that name. Choose another."))
        return _page(request, invitation, form)
    login(request, user)
    return redirect("search", invitation.collection.slug)


def _page(request: HttpRequest, invitation: Invitation, form: NewcomerForm) -> HttpResponse:
    context = {"invitation": invitation, "form": form}
    return render(request, "collections/invitation.html", context, status=400 if form.errors else 200)


def _expired_page(request: HttpRequest) -> HttpResponse:
    return render(request, "collections/invitation.html", status=410)
