"""Accounts that were switched off, demoted or given another password, and collections that were handed over."""

from collections import Counter

from allauth.socialaccount.models import SocialAccount
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User

from search.models import Collection, Membership, Role
from whetstone.accounts.models import Grant
from whetstone.operations.backups import postgres
from whetstone.operations.backups.replaced import Replaced

_RIGHTS = ("is_active", "is_staff", "is_superuser")
_RESERVE_ID = "SELECT setval(name, greatest(nextval(name), %s)) FROM pg_get_serial_sequence('auth_user', 'id') AS name"


def carry(live: Replaced) -> Counter[str]:
    changed: Counter[str] = Counter()
    for user in User.objects.filter(pk__in=live.users):
        later = live.users[user.pk]
        if lost := [right for right in _RIGHTS if getattr(user, right) and not getattr(later, right)]:
            User.objects.filter(pk=user.pk).update(**dict.fromkeys(lost, False))
            changed["accounts switched off or demoted"] += 1
        if user.password != later.password:
            # If the two have diverged, either may hold the password that was given up.
            User.objects.filter(pk=user.pk).update(
                password=make_password(None) if live.has_diverged else later.password
            )
            changed["passwords to be set again" if live.has_diverged else "changed passwords"] += 1
    changed["collections handed over"] = _hand_over(live)
    return changed


def _hand_over(live: Replaced) -> int:
    roles = {(membership.collection_id, membership.user_id): membership.role for membership in live.rows(Membership)}
    accounts, count = {user.pk: user for user in live.rows(User)}, 0
    for collection in Collection.objects.filter(pk__in=live.collections).select_related("owner"):
        former, heir = collection.owner, accounts[live.collections[collection.pk].owner_id]
        role = roles.get((collection.pk, former.pk)) if former.pk in live.users else None
        if (
            heir.date_joined == former.date_joined
            or not live.knew(former)
            or (live.has_diverged and role == Role.OWNER)
        ):
            continue
        collection.owner = _find_or_copy(live, heir)
        collection.memberships.filter(user=collection.owner).delete()
        collection.save(update_fields=["owner"])
        if role:
            collection.memberships.update_or_create(user=former, defaults={"role": role})
        count += 1
    return count


def _find_or_copy(live: Replaced, account: User) -> User:
    """An owner who joined after the backup keeps their account, or the collection would have none."""
    if restored := User.objects.filter(date_joined=account.date_joined).first():
        return restored
    is_taken = User.objects.filter(username=account.username).exists()
    copy = User.objects.create(
        pk=None if User.objects.filter(pk=account.pk).exists() else account.pk,
        username=f"{account.username[:130]}-{account.pk}" if is_taken else account.username,
        password=account.password,
        is_active=account.is_active,
        date_joined=account.date_joined,
    )
    postgres.column(_RESERVE_ID, copy.pk)
    for identity in live.rows(SocialAccount):
        if identity.user_id == account.pk:
            SocialAccount.objects.update_or_create(
                provider=identity.provider, uid=identity.uid, defaults={"user": copy}
            )
    for grant in live.rows(Grant):
        if grant.user_id == account.pk:
            Grant.objects.create(user=copy, renewed=grant.renewed, includes_account=grant.includes_account)
    return copy
