"""Erase an account, wholly or not at all."""

from dataclasses import dataclass, field

from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from feedback import account_erasure
from search import races, signals
from search.collections import actions as collections
from search.models import Collection, Role, Run
from search.redaction import erase_user


@dataclass
class Holdings:
    """The collections of which someone is the first owner."""

    inherited: dict[Collection, User] = field(default_factory=dict)  # by another owner
    private: list[Collection] = field(default_factory=list)
    shared: list[Collection] = field(default_factory=list)  # others use them, and nobody else owns them


def holdings_of(user: User) -> Holdings:
    """The heir is the other owner who joined first: one in person before one through a group."""
    holdings = Holdings()
    for collection in user.owned_collections.order_by("pk"):
        roles = {member: role for member, role in collection.roles().items() if member != user.pk}
        owners = User.objects.filter(pk__in=[pk for pk in roles if roles[pk] == Role.OWNER], is_active=True)
        named = collection.memberships.filter(role=Role.OWNER, user__in=owners).order_by("pk").first()
        if heir := named.user if named else owners.order_by("pk").first():
            holdings.inherited[collection] = heir
        else:
            (holdings.shared if roles or collection.public else holdings.private).append(collection)
    return holdings


def erase(user: User, username: str, delete_shared: bool = False) -> None:
    """`username` is the confirmation. Raises ValidationError, by field."""
    if User.normalize_username(username) != user.username:
        raise ValidationError({"username": _("That is not your username.")})
    _erase(user, delete_shared)


@races.retrying
@transaction.atomic
def _erase(user: User, delete_shared: bool) -> None:
    runs = Run.objects.filter(user=user)
    owned = set(user.owned_collections.values_list("pk", flat=True))
    for pk in sorted(owned.union(runs.order_by().values_list("collection", flat=True).distinct())):
        # In other people's collections, searches go on meanwhile.
        Collection.objects.select_for_update(no_key=pk not in owned).filter(pk=pk).first()
    if not User.objects.select_for_update().filter(pk=user.pk).first():
        return
    holdings = holdings_of(user)
    if holdings.shared and not delete_shared:
        why = _("Others use these collections: %(names)s. Make someone else an owner, or have them deleted too.")
        raise ValidationError(
            {"delete_shared": why % {"names": ", ".join(collection.slug for collection in holdings.shared)}}
        )
    for collection, heir in holdings.inherited.items():
        collections.hand_over(collection, user, heir.username)
    for collection in (*holdings.private, *holdings.shared):
        collections.delete(collection)

    searched = sorted(set(runs.select_for_update(no_key=True).order_by("pk").values_list("collection", flat=True)))
    account_erasure.erase_from_log(user, erase_user(user))
    account_erasure.erase_from_store(user)
    runs.only("pk").delete()
    LogEntry.objects.filter(content_type__app_label="auth", content_type__model="user", object_id=user.pk).delete()
    User.objects.get(pk=user.pk).delete()
    for collection_id in searched:
        signals.runs_deleted.send(Run, collection_id=collection_id)
