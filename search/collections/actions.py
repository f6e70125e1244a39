"""Every change to a collection itself, and to who may use it."""

import secrets
from datetime import timedelta
from typing import Any

from django.contrib.auth.models import Group, User
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import IntegrityError, transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from search import access, races, redaction
from search.collections import consent
from search.encryption import digest_of
from search.index import lifecycle, writing
from search.inference import remote_encoder
from search.ingest.actions import delete_files, discard
from search.ingest.queue import wake
from search.models import Collection, GroupMembership, Index, Invitation, Membership, Passage, Role
from search.pipeline.registry import Methods

INVITATION_LIFE = timedelta(days=7)


def create(owner: User, slug: str, **fields: Any) -> Collection:
    """Raises ValidationError, by field."""
    collection = Collection(owner=owner, slug=slug, name=slug)
    _assign(collection, owner, fields)
    try:
        with transaction.atomic():
            collection.save()
            consent.presume(collection, [owner.pk])
    except IntegrityError:
        raise ValidationError({"slug": _("A collection with this address already exists.")}) from None
    return collection


@transaction.atomic
def update(collection: Collection, by: User, **fields: Any) -> None:
    """Raises ValidationError, by field. Other models mean a new index, which is built in the background."""
    races.hold(collection.pk)
    _assign(collection, by, fields)
    collection.save(update_fields=list(fields))
    if fields.keys() & {"languages", "encoder", "reranker", "methods"} and collection.indexes.exists():
        lifecycle.retire(collection.indexes.filter(state=Index.State.FAILED))
        lifecycle.reconsider(collection.pk)
        wake(collection.pk)


def _assign(collection: Collection, by: User, fields: dict[str, Any]) -> None:
    for name, value in fields.items():
        if name == "encoder" and value != collection.encoder:
            if remote_encoder.is_remote(value) and value not in remote_encoder.offered():
                raise ValidationError({"encoder": _("The embedding server offers no such model.")})
            if remote_encoder.needs_operator(collection.encoder, value):
                access.require_operator(by)  # it makes the server download and run that model
        elif name in ("reranker", "generator") and value != getattr(collection, name):
            access.require_operator(by)
        setattr(collection, name, value)
    collection.name = collection.name or collection.slug
    collection.full_clean(exclude=["owner"], validate_unique=False)
    try:
        Methods.named(collection.methods)
    except ValueError as error:
        raise ValidationError({"methods": str(error)}) from None


@races.retrying
@transaction.atomic
def delete(collection: Collection) -> None:
    """It waits for the searches and feedback that are being stored, and later ones wait for it."""
    row = Collection.objects.filter(pk=collection.pk)
    if not row.select_for_update().values_list("pk"):
        return
    discard(collection.jobs.all())
    delete_files(collection.documents.values_list("file", flat=True))
    lifecycle.retire(collection.indexes.all())
    redaction.erase_collection(collection.pk)
    Passage.objects.filter(document__collection=collection).delete()
    collection.runs.only("pk").delete()
    row.delete()


@transaction.atomic
def add_member(collection: Collection, username: str, role: Role = Role.READER, by: User | None = None) -> Membership:
    """Add someone who has an account, or change their role. Unless they trust `by`, they are asked for consent."""
    user = User.objects.filter(username=username, is_active=True).first()
    if user is None:
        raise ValidationError({"username": _("Nobody has that username. Send them an invitation link instead.")})
    if user == collection.owner:
        raise ValidationError({"username": _("That is the collection's owner.")})
    if by:
        consent.follow_grant(collection, by, User.objects.filter(pk=user.pk))
    return Membership.objects.update_or_create(collection=collection, user=user, defaults={"role": role})[0]


def remove_member(collection: Collection, username: str) -> bool:
    return bool(collection.memberships.filter(user__username=username).delete()[0])


@transaction.atomic
def add_group(collection: Collection, name: str, role: Role = Role.READER, by: User | None = None) -> GroupMembership:
    """Or change its role."""
    if not (group := Group.objects.filter(name=name).first()):
        raise ValidationError({"group": _("There is no group “%(name)s”.") % {"name": name}})
    fields: dict[str, Any] = {"role": role}
    if by and by.is_staff:
        fields["vouched"] = True
    elif by:
        consent.follow_grant(collection, by, group.user_set.all())
    return collection.group_memberships.update_or_create(group=group, defaults=fields)[0]


def remove_group(collection: Collection, name: str) -> bool:
    return bool(collection.group_memberships.filter(group__name=name).delete()[0])


@transaction.atomic
def hand_over(collection: Collection, by: access.Viewer, username: str) -> None:
    """The first owner, whom nobody can remove, gives that place to another owner. Raises ValidationError."""
    writing.lock(collection.pk)
    if not Collection.objects.filter(pk=collection.pk, owner=by.pk).exists():
        raise PermissionDenied(_("Only the first owner can hand a collection over."))
    heir = User.objects.filter(username=username, is_active=True).exclude(pk=collection.owner_id).first()
    if not (heir and access.owns(heir, collection)):
        raise ValidationError({"username": _("Make them an owner first.")})
    collection.memberships.filter(user=heir).delete()
    collection.memberships.create(user=collection.owner, role=Role.OWNER)
    collection.owner = heir
    collection.save(update_fields=["owner"])


def invite(collection: Collection, role: Role = Role.READER) -> str:
    """The secret for a one-time link. Only its digest is stored."""
    secret = secrets.token_urlsafe(24)
    collection.invitations.create(digest=digest_of(secret), role=role, expires=timezone.now() + INVITATION_LIFE)
    return secret


def revoke_invitation(collection: Collection, invitation_id: int) -> None:
    collection.invitations.filter(pk=invitation_id).delete()


def find_invitation(secret: str) -> Invitation | None:
    return Invitation.objects.filter(digest=digest_of(secret), expires__gt=timezone.now()).first()


@transaction.atomic
def accept(invitation: Invitation, user: User) -> bool:
    """False if someone else has just used it. It is not spent on a person who would gain nothing by it."""
    collection = invitation.collection
    if user == collection.owner or collection.memberships.filter(user=user, role__gte=invitation.role).exists():
        consent.decide(collection, user, True)
        return True
    if not Invitation.objects.filter(pk=invitation.pk).delete()[0]:
        return False
    add_member(collection, user.username, Role(invitation.role))
    consent.decide(collection, user, True)
    return True
