"""Access that the identity provider gives lapses unless a sign-in renews it, since nobody says when a person leaves.

The provider's groups are then taken away and tokens are refused. An account that the provider made is signed out too.
"""

from collections.abc import Set
from datetime import datetime, timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from whetstone.accounts import groups
from whetstone.accounts.models import ClaimedGroup, Grant


class GrantLapsed(PermissionDenied):
    """The message says how to renew."""


@transaction.atomic
def renew(user: User, names: Set[str], *, new_account: bool = False) -> None:
    """The provider has vouched for the user, and for their places in these groups."""
    now = {"renewed": timezone.now()}
    grant, _created = Grant.objects.update_or_create(
        user=user, defaults=now, create_defaults=now | {"includes_account": new_account}
    )
    groups.follow_claim(user, names)
    if not (grant.includes_account or user.claimed_groups.exists()):
        grant.delete()


@transaction.atomic
def withdraw(user: User) -> None:
    """Lapse at once."""
    Grant.objects.filter(user=user).update(renewed=None)
    groups.follow_claim(user, set())


def lapsed_grant(user: User) -> Grant | None:
    """The user's grant if it has lapsed, by now without its groups. Without a provider nobody could renew one."""
    if not settings.WHETSTONE_OIDC_ISSUER or not (grant := _lapsed_grants().filter(user=user).first()):
        return None
    remove_lapsed_groups()
    return grant


def expiry(user: User) -> datetime | None:
    grant = Grant.objects.filter(user=user).first()
    return grant.renewed + _period() if grant and grant.renewed else None


def remove_lapsed_groups() -> None:
    held = _lapsed_grants().filter(user__in=ClaimedGroup.objects.values("user")).select_related("user").order_by("pk")
    with transaction.atomic():
        for grant in held.select_for_update(of=["self"]):  # a sign-in may be renewing it
            groups.follow_claim(grant.user, set())


def how_to_renew(grant: Grant) -> str:
    if grant.includes_account:
        return _("Your access has lapsed. To renew it and your tokens, sign in to this site with single sign-on.")
    return _(
        "Your groups from single sign-on have lapsed, and your tokens are paused. To renew them, sign in to this "
        "site with single sign-on. To go on without it, disconnect it on your account page."
    )


def _lapsed_grants() -> QuerySet[Grant]:
    return Grant.objects.filter(Q(renewed=None) | Q(renewed__lt=timezone.now() - _period()))


def _period() -> timedelta:
    return timedelta(days=settings.WHETSTONE_OIDC_ACCESS_DAYS)
