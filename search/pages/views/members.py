"""Who may use a collection, as its owners manage it."""

from collections.abc import Iterable
from typing import Any

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from search import access
from search.collections import actions
from search.models import Collection, Role
from search.models.collections import INVITED_ROLES
from search.pages.actions import Member, set_role
from search.pages.flash_messages import flashing
from search.pages.forms.collections import showing_errors
from search.pages.forms.members import GroupForm, MemberForm, RoleChangeForm, RoleForm
from search.pages.repeats import secret_once
from search.pages.requests import page, signed_in
from search.parsers import clean


@page("GET", "POST")
def members(request: HttpRequest, slug: str) -> HttpResponse:
    """A POST adds a member or changes one's role."""
    collection = access.collection(request.user, slug, Role.OWNER)
    form = MemberForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with showing_errors(form):
            username, role = form.cleaned_data["username"], Role(form.cleaned_data["role"])
            member = actions.add_member(collection, username, role, signed_in(request))
            messages.success(request, _("Access for %(name)s is saved.") % {"name": member.user.username})
            return _back(request, collection)
    return _page(request, collection, form)


@page("POST")
def add_group(request: HttpRequest, slug: str) -> HttpResponse:
    collection, form = access.collection(request.user, slug, Role.OWNER), GroupForm(request.POST)
    if form.is_valid():
        with showing_errors(form):
            name, role = form.cleaned_data["group"], Role(form.cleaned_data["role"])
            member = actions.add_group(collection, name, role, signed_in(request))
            messages.success(request, _("Access for %(name)s is saved.") % {"name": member.group.name})
            return _back(request, collection)
    return _page(request, collection, MemberForm(), form)


@page("POST")
def change_role(request: HttpRequest, slug: str) -> HttpResponse:
    """Of the member that `username` or `group` names."""
    collection = access.collection(request.user, slug, Role.OWNER)
    username, group = (clean(request.POST.get(name, "")) for name in ("username", "group"))
    held = collection.memberships.filter(user__username=username)
    member = held.first() or collection.group_memberships.filter(group__name=group).first()
    if member is None:
        messages.error(request, _("%(name)s is no longer a member.") % {"name": username or group})
        return _back(request, collection)
    form = RoleChangeForm(request.POST, initial={"role": member.role})
    if not form.is_valid():
        raise BadRequest
    if form.has_changed():
        set_role(member, Role(form.cleaned_data["role"]))
    messages.success(request, _("Access for %(name)s is saved.") % {"name": username or group})
    return _back(request, collection)


@page("POST")
def remove(request: HttpRequest, slug: str) -> HttpResponse:
    collection = access.collection(request.user, slug, Role.OWNER)
    username, group = (clean(request.POST.get(name, "")) for name in ("username", "group"))
    if actions.remove_member(collection, username) or actions.remove_group(collection, group):
        messages.success(request, _("The member is removed."))
    return _back(request, collection)


@page("POST")
def hand_over(request: HttpRequest, slug: str) -> HttpResponse:
    collection = access.collection(request.user, slug, Role.OWNER)
    with flashing(request):
        actions.hand_over(collection, request.user, clean(request.POST.get("username", "")))
    return redirect("members", slug)


@page("POST")
def invite(request: HttpRequest, slug: str) -> HttpResponse:
    collection, form = access.collection(request.user, slug, Role.OWNER), RoleForm(request.POST)
    if not form.is_valid():
        raise BadRequest
    # Rendered at once: carrying the secret over a redirect would store it in the session.
    if not (secret := secret_once(request, lambda: actions.invite(collection, Role(form.cleaned_data["role"])))):
        messages.error(request, _("That was created already, and is shown only once. If you missed it, revoke it."))
        return redirect("members", slug)
    path = reverse("invitation", args=[secret])
    return _page(request, collection, MemberForm(), new_link=request.build_absolute_uri(path))


@page("POST")
def revoke(request: HttpRequest, slug: str, invitation_id: int) -> HttpResponse:
    actions.revoke_invitation(access.collection(request.user, slug, Role.OWNER), invitation_id)
    messages.success(request, _("The invitation is revoked."))
    return redirect("members", slug)


def _back(request: HttpRequest, collection: Collection) -> HttpResponse:
    """An owner may just have given up their own role."""
    return redirect("members", collection.slug) if access.owns(request.user, collection) else redirect("collections")


def _with_forms(members: Iterable[Member]) -> list[tuple[Member, RoleChangeForm]]:
    return [(member, RoleChangeForm(initial={"role": member.role})) for member in members]


def _page(
    request: HttpRequest, collection: Collection, form: MemberForm, group_form: GroupForm | None = None, **more: Any
) -> HttpResponse:
    context = {
        "collection": collection,
        "members": _with_forms(collection.memberships.select_related("user").order_by("user__username")),
        "invitations": collection.invitations.filter(expires__gt=timezone.now()).order_by("-expires"),
        "groups": _with_forms(collection.group_memberships.select_related("group").order_by("group__name")),
        "roles": Role.choices,
        "invited_roles": INVITED_ROLES,
        "form": form,
        "group_form": group_form or GroupForm(),
    }
    refused = form.errors or (group_form and group_form.errors)
    return render(request, "collections/members.html", context | more, status=400 if refused else 200)
