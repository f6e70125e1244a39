"""An ACL's principals: the people whom a restriction lets in."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from django.contrib.auth.models import Group, User
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from search.models import Restriction

MOST_NAMED = 200  # people, and groups, in one restriction


@dataclass(frozen=True)
class Audience:
    """Who may see it, besides the collection's owners. They must also be able to search the collection."""

    users: frozenset[int] = frozenset()
    groups: frozenset[int] = frozenset()

    @classmethod
    def named(cls, users: Iterable[str] = (), groups: Iterable[str] = ()) -> "Audience":
        wanted = {"users": set(map(User.normalize_username, users)), "groups": set(groups)}
        if crowded := [field for field, names in wanted.items() if len(names) > MOST_NAMED]:
            raise ValidationError({crowded[0]: _("Give a list of at most %(limit)s.") % {"limit": MOST_NAMED}})
        people = dict(User.objects.filter(username__in=wanted["users"]).values_list("username", "pk"))
        teams = dict(Group.objects.filter(name__in=wanted["groups"]).values_list("name", "pk"))
        if unknown := wanted["users"] - people.keys():
            raise ValidationError({"users": _("Nobody has the username “%(name)s”.") % {"name": min(unknown)}})
        if unknown := wanted["groups"] - teams.keys():
            raise ValidationError({"groups": _("There is no group “%(name)s”.") % {"name": min(unknown)}})
        return cls(frozenset(people.values()), frozenset(teams.values()))

    @classmethod
    def from_restriction(cls, restriction: Restriction) -> "Audience":
        users = frozenset(user.pk for user in restriction.users.all())
        return cls(users, frozenset(group.pk for group in restriction.groups.all()))

    @classmethod
    def common(cls, audiences: Sequence["Audience"]) -> "Audience":
        users = frozenset.intersection(*(audience.users for audience in audiences))
        return cls(users, frozenset.intersection(*(audience.groups for audience in audiences)))

    def within(self, other: "Audience") -> bool:
        return self.users <= other.users and self.groups <= other.groups

    def apply(self, restriction: Restriction) -> None:
        restriction.users.set(self.users)
        restriction.groups.set(self.groups)
