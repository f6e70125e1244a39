"""Rows that give access, and have since been deleted or given a lower role."""

from collections import Counter
from collections.abc import Mapping
from operator import attrgetter
from typing import Any

from allauth.socialaccount.models import SocialAccount
from django.contrib.auth.models import Group, User
from django.db.models import Model

from search.connectors.models import WebSearch
from search.models import GroupMembership, Invitation, Membership
from whetstone.accounts.models import ClaimedGroup, Grant, Token
from whetstone.operations import tombstones
from whetstone.operations.backups.replaced import Columns, Replaced

# Each kind's name, its model, and the columns by which one is known.
_GRANTS: Mapping[str, tuple[type[Model], tuple[str, ...]]] = {
    "tokens": (Token, ("digest",)),
    "invitations": (Invitation, ("digest",)),
    "single sign-on identities": (SocialAccount, ("user_id", "provider", "uid")),
    "members": (Membership, ("collection_id", "user_id")),
    "groups' roles": (GroupMembership, ("collection_id", "group_id")),
    "places in groups": (User.groups.through, ("user_id", "group_id")),
    "web searches": (WebSearch, ("collection_id",)),
}
COLUMNS: Columns = {Group: (), ClaimedGroup: (), Grant: ()} | {
    model: ("id", "role", *key) for model, key in _GRANTS.values()
}


def carry(live: Replaced) -> Counter[str]:
    groups = {group.pk for group in live.rows(Group)}
    deleted = [group.pk for group in Group.objects.exclude(pk__in=groups) if live.knew(group)]
    Group.objects.filter(pk__in=deleted).delete()
    changed = Counter({f"revoked {name}": _revoke(live, model, key) for name, (model, key) in _GRANTS.items()})
    _follow_claims(live)
    _follow_provider(live)
    return changed + Counter({"deleted groups": len(deleted)})


def follow_tombstones(live: Replaced) -> Counter[str]:
    changed: Counter[str] = Counter()
    for name, (model, _) in _GRANTS.items():
        for row in model._default_manager.select_related() if model in tombstones.KEYS else ():
            if live.has_tombstone(row):
                row.delete()
                changed[f"revoked {name}"] += 1
    return changed


def _revoke(live: Replaced, model: type[Model], key: tuple[str, ...]) -> int:
    identify = attrgetter(*key)
    standing: dict[Any, Any] = {identify(row): row for row in live.rows(model)}
    count = 0
    for row in model._default_manager.all():
        if not _is_comparable(live, row):
            continue
        if later := standing.get(identify(row)):
            if hasattr(row, "role") and later.role < row.role:
                count += model._default_manager.filter(pk=row.pk).update(role=later.role)
        elif live.knew(row):
            row.delete()
            count += 1
    return count


def _is_comparable(live: Replaced, row: Any) -> bool:
    """What went with a deleted collection was not revoked. What went with an erased account goes with it again."""
    if hasattr(row, "collection_id") and row.collection_id not in live.collections:
        return False
    if isinstance(row, Membership) and row.user_id == live.collections[row.collection_id].owner_id:
        return False
    return not hasattr(row, "user_id") or row.user_id in live.users


def _follow_claims(live: Replaced) -> None:
    """A place that has become the identity provider's to take away stays so."""
    places = set(User.groups.through.objects.filter(user__in=live.users).values_list("user", "group"))
    for claim in live.rows(ClaimedGroup):
        if (claim.user_id, claim.group_id) in places:
            ClaimedGroup.objects.get_or_create(user_id=claim.user_id, group_id=claim.group_id)
    for claim in ClaimedGroup.objects.filter(user__in=live.users):
        if (claim.user_id, claim.group_id) not in places:
            claim.delete()


def _follow_provider(live: Replaced) -> None:
    """The identity provider's latest word holds. Once the two have diverged, only a refusal is known to matter."""
    if not live.has(Grant):
        return
    later = [grant for grant in live.rows(Grant) if grant.user_id in live.users]
    if live.has_diverged:
        later = [grant for grant in later if grant.renewed is None]
    else:
        Grant.objects.filter(user__in=live.users).delete()
    for grant in later:
        grant.save()
