"""Which of a member's collections are searched when they ask all of them.

A collection in that search can answer their questions, and logs those that it answers. So it gets there by their own
word, or by that of someone whom they have reason to trust.
"""

from collections.abc import Iterable
from typing import Literal

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _

from search import access, races
from search.models import Collection, Consent, GroupMembership, Role
from search.models.collections import held_by

Status = Literal["included", "excluded", "pending"]


def statuses(user: access.Viewer) -> dict[int, Status]:
    """By collection, for those of which they are a member."""
    found: dict[int, Status] = dict.fromkeys(access.held(user).values_list("pk", flat=True), "excluded")
    found.update(dict.fromkeys(access.joined(user).values_list("pk", flat=True), "included"))
    found.update(dict.fromkeys(access.offered(user).values_list("pk", flat=True), "pending"))
    return found


@transaction.atomic
def decide(collection: Collection, user: User, given: bool) -> None:
    """Their own word, which nobody else changes. It outlasts their role, so to add them again does not undo a no."""
    races.hold(collection.pk, user.pk)
    Consent.objects.update_or_create(collection=collection, user=user, defaults={"given": given})


def presume(collection: Collection, users: Iterable[int]) -> None:
    """A yes for those who have not decided."""
    Consent.objects.bulk_create([Consent(collection=collection, user_id=pk) for pk in users], ignore_conflicts=True)


def follow_grant(collection: Collection, by: User, users: QuerySet[User]) -> None:
    """Those who trust whoever gave the role are not asked. A no to one of an owner's collections ends that trust."""
    if not by.is_staff:
        owned = access.held(by).filter(held_by(by.pk, Role.OWNER))
        wary = Consent.objects.filter(collection__in=owned, given=False).values("user")
        users = users.filter(_searching(owned) | _teammates_of(by)).exclude(pk__in=wary)
    presume(collection, users.values_list("pk", flat=True))


def _searching(owned: QuerySet[Collection]) -> Q:
    """Those whose search has one of an owner's collections already. One more gives that owner no new power."""
    user = OuterRef("pk")
    said = Consent.objects.filter(user=user, collection__in=owned)
    is_member = (
        Q(collection__owner=user)
        | Q(collection__memberships__user=user)
        | Q(collection__group_memberships__group__user=user)
    )
    vouched = GroupMembership.objects.filter(group__user=user, collection__in=owned, vouched=True)
    return Q(Exists(said.filter(is_member, given=True)) | Exists(vouched))


def _teammates_of(user: User) -> Q:
    """Those whom an operator put in a group with them. An identity provider's group may be the whole organisation."""
    places = User.groups.through.objects
    claimed = User.objects.filter(pk=OuterRef("user"), claimed_groups__group=OuterRef("group"))
    given = places.exclude(Exists(claimed))
    return Q(pk__in=given.filter(group__in=given.filter(user=user).values("group")).values("user"))


@transaction.atomic
def leave(collection: Collection, user: User) -> None:
    """Give up the role that they have in person. Raises ValidationError."""
    if collection.owner_id == user.pk:
        raise ValidationError(_("The first owner cannot leave. Hand the collection over, or delete it."))
    decide(collection, user, False)
    if not collection.memberships.filter(user=user).delete()[0]:
        raise ValidationError(_("You are a member through a group. Exclude the collection from your search instead."))
