"""Every change to who is in a group."""

from collections.abc import Collection, Set

from django.contrib.auth.models import Group, User
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from search.models import GroupMembership, Restriction
from whetstone.accounts.models import ClaimedGroup

NAME_CHARS = 150


@transaction.atomic
def set_members(operator: User, name: str, users: Collection[User]) -> Group:
    """The group is made if it is new. Raises ValidationError."""
    group = Group.objects.get_or_create(name=name)[0]
    check_members(operator, group, users)
    group.user_set.set(users)
    return group


def check_members(operator: User, group: Group, users: Collection[User]) -> None:
    """To run the server is no right to read what is on it. Raises ValidationError."""
    if operator not in users or not group.pk or group.user_set.contains(operator):
        return
    if GroupMembership.objects.filter(group=group).exists() or Restriction.objects.filter(groups=group).exists():
        why = _("This group gives access to documents, so you cannot add yourself. Ask another operator.")
        raise ValidationError({"members": why})


@transaction.atomic
def follow_claim(user: User, names: Set[str]) -> None:
    """Places that an operator gave stay, whatever the identity provider says."""
    claimed = {Group.objects.get_or_create(name=name)[0].pk for name in sorted(names)}
    dropped = user.claimed_groups.exclude(group__in=claimed)
    user.groups.remove(*dropped.values_list("group", flat=True))
    dropped.delete()
    new = claimed - set(user.groups.values_list("pk", flat=True))
    user.groups.add(*new)
    ClaimedGroup.objects.bulk_create((ClaimedGroup(user=user, group_id=pk) for pk in new), ignore_conflicts=True)
