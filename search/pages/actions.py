"""The writes that only the pages make."""

import hashlib
import secrets

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.text import slugify
from django.utils.translation import gettext as _

from search import access
from search.collections import actions as collections
from search.models import Collection, GroupMembership, Invitation, Membership, Role
from search.startup import MANUAL

Member = Membership | GroupMembership

_PERSONAL = "my-documents"


def free_slug(name: str) -> str:
    """An unused address for the name. One with no Latin letters, such as a Chinese name, gets a short code."""
    stem = slugify(name)[:48].strip("-_")
    if not any(letter.isalpha() for letter in stem):
        stem = f"{stem or 'c'}-{hashlib.sha256(name.encode()).hexdigest()[:6]}"
    taken = {MANUAL, *Collection.objects.filter(slug__startswith=stem).values_list("slug", flat=True)}
    return next(slug for slug in (stem, *(f"{stem}-{n}" for n in range(2, len(taken) + 3))) if slug not in taken)


def find_personal(user: User) -> Collection | None:
    """One that has been shared no longer counts: a stray drop must not publish a file."""
    private = access.collections(user, Role.OWNER).filter(public=False, memberships=None, group_memberships=None)
    return private.filter(slug__startswith=_PERSONAL).order_by("pk").first()


@transaction.atomic
def ensure_personal(user: User) -> Collection:
    User.objects.select_for_update().get(pk=user.pk)  # two drops at once make one collection
    if personal := find_personal(user):
        return personal
    slug = f"{_PERSONAL}-{secrets.token_hex(4)}" if Collection.objects.filter(slug=_PERSONAL).exists() else _PERSONAL
    # Earlier ones, since shared, keep their names, which may be in another language.
    earlier = access.collections(user, Role.OWNER).filter(slug__startswith=_PERSONAL).count()
    return collections.create(user, slug, name=_("My documents") + (f" {earlier + 1}" if earlier else ""))


def set_role(member: Member, role: Role) -> None:
    """Someone who has just been removed stays so."""
    type(member).objects.filter(pk=member.pk).update(role=role)


@transaction.atomic
def join_as_newcomer(invitation: Invitation, user: User) -> bool:
    """Store the account and its membership together. False, with neither, if the invitation has just been used."""
    user.save()
    accepted = collections.accept(invitation, user)
    transaction.set_rollback(not accepted)
    return accepted
