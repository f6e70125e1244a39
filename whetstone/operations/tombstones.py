"""What was erased or revoked leaves a tombstone, which every restore keeps, so that no later one brings it back."""

import hashlib
from collections.abc import Mapping
from datetime import UTC, datetime
from operator import attrgetter
from typing import Any

from allauth.socialaccount.models import SocialAccount
from django.contrib.auth.models import User
from django.db.models import Model
from django.db.models.signals import post_save, pre_delete
from django.utils import timezone

from search.models import Collection, GroupMembership, Invitation, Membership
from whetstone.accounts.models import Token
from whetstone.operations.models import Tombstone

# What a row is known by. Ids would not do, since they are used again after a restore.
KEYS: Mapping[type[Model], tuple[str, ...]] = {
    User: ("date_joined",),
    Collection: ("created",),
    Token: ("digest",),
    Invitation: ("digest",),
    SocialAccount: ("user.date_joined", "provider", "uid"),
    Membership: ("collection.created", "user.date_joined"),
    GroupMembership: ("collection.created", "group.name"),
}


def connect() -> None:
    for model in KEYS:
        pre_delete.connect(_deleted, model)
    for model in (SocialAccount, Membership, GroupMembership):
        post_save.connect(_granted, model)
    post_save.connect(_collection_saved, Collection)


def fingerprint(row: Model) -> str:
    values = (attrgetter(name)(row) for name in KEYS[type(row)])
    parts = (value.astimezone(UTC).isoformat() if isinstance(value, datetime) else value for value in values)
    return hashlib.sha256("\n".join([row._meta.label_lower, *parts]).encode()).hexdigest()


def add(row: Model) -> None:
    save([Tombstone(fingerprint=fingerprint(row), created=timezone.now())])


def save(tombstones: list[Tombstone]) -> None:
    Tombstone.objects.bulk_create(
        tombstones, batch_size=1000, update_conflicts=True, unique_fields=["fingerprint"], update_fields=["created"]
    )


def remove(row: Model) -> None:
    Tombstone.objects.filter(fingerprint=fingerprint(row)).delete()


def _deleted(sender: type[Model], instance: Model, origin: Any = None, **_: Any) -> None:
    """What goes with an account or a collection was not revoked."""
    cause = getattr(origin, "model", type(origin))
    if cause is sender or cause not in (User, Collection):
        add(instance)


def _granted(instance: Model, created: bool, **_: Any) -> None:
    if created:
        remove(instance)


def _collection_saved(instance: Collection, created: bool, update_fields: frozenset[str] | None, **_: Any) -> None:
    """A member who becomes the first owner has lost nothing."""
    if not created and (update_fields is None or "owner" in update_fields):
        remove(Membership(collection=instance, user=instance.owner))
