from django.conf import settings
from django.contrib.auth.models import User
from django.db import models
from django.utils.translation import gettext_lazy as _

from search import table_cache
from search.models.indexes import Index

MANUAL = "manual"  # the slug of the collection that holds Whetstone's own manual


class Role(models.IntegerChoices):
    """Each role may do all that the lower ones may."""

    READER = 10, _("Can search")
    CONTRIBUTOR = 20, _("Can search and change documents")
    OWNER = 30, _("Owner")


INVITED_ROLES = [choice for choice in Role.choices if choice[0] != Role.OWNER]  # a link can fall into other hands


def held_by(user_id: int, at_least: Role) -> models.Q:
    """The collections in which someone has the role, in person or through a group."""
    direct = Membership.objects.filter(user=user_id, role__gte=at_least).values("collection")
    grouped = GroupMembership.objects.filter(group__user=user_id, role__gte=at_least).values("collection")
    return models.Q(owner=user_id) | models.Q(pk__in=direct) | models.Q(pk__in=grouped)


def readable_by(user_id: int | None) -> models.Q:
    return models.Q(public=True) | (held_by(user_id, Role.READER) if user_id else models.Q(pk__in=[]))


class Collection(models.Model):
    class Languages(models.TextChoices):
        AUTO = "auto", _("Follow the documents")
        ENGLISH = "english", _("English only (faster)")
        MULTILINGUAL = "multilingual", _("Chinese, English and other languages")

    slug = models.SlugField(max_length=64, unique=True)
    name = models.CharField(max_length=120)
    description = models.CharField(max_length=500, blank=True)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="owned_collections")
    public = models.BooleanField(default=False)
    languages = models.CharField(max_length=16, choices=Languages, default=Languages.AUTO)
    encoder = models.CharField(max_length=200, blank=True)  # a model's name; blank leaves it to `languages`
    reranker = models.CharField(max_length=200, blank=True)
    generator = models.CharField(max_length=200, blank=True, default="", db_default="")  # blank is WHETSTONE_GENERATOR
    methods = models.JSONField(default=dict, blank=True)  # stage to method, where it is not the default
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["name", "id"]

    def __str__(self) -> str:
        return self.name

    def live_index(self) -> Index | None:
        return _live_index(self.pk)

    def roles(self) -> dict[int, Role]:
        """Each member's highest, by user."""
        return dict(_roles(self.pk))


class Membership(models.Model):
    collection = models.ForeignKey(Collection, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    role = models.PositiveSmallIntegerField(choices=Role, default=Role.READER)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["collection", "user"], name="one_membership")]

    def __str__(self) -> str:
        return f"{self.user} in {self.collection}"


class GroupMembership(models.Model):
    collection = models.ForeignKey(Collection, models.CASCADE, related_name="group_memberships")
    group = models.ForeignKey("auth.Group", models.CASCADE, related_name="+")
    role = models.PositiveSmallIntegerField(choices=Role, default=Role.READER)
    vouched = models.BooleanField(default=False, db_default=False)  # by an operator, so its people need no `Consent`

    class Meta:
        constraints = [models.UniqueConstraint(fields=["collection", "group"], name="one_group_membership")]

    def __str__(self) -> str:
        return f"{self.group} in {self.collection}"


# All that a role depends on.
ROLE_TABLES = (Collection, Membership, GroupMembership, User, User.groups.through)


@table_cache.cached(Index)
def _live_index(collection_id: int) -> Index | None:
    return Index.objects.filter(collection=collection_id, state=Index.State.LIVE).first()


@table_cache.cached(*ROLE_TABLES)
def _roles(collection_id: int) -> dict[int, Role]:
    direct = Membership.objects.filter(collection=collection_id).values_list("user", "role")
    grouped = GroupMembership.objects.filter(collection=collection_id, group__user__isnull=False)
    owner = Collection.objects.filter(pk=collection_id).order_by().values_list("owner", models.Value(Role.OWNER.value))
    held = sorted(direct.union(grouped.values_list("group__user", "role"), owner))
    return {user: Role(role) for user, role in held}


class Consent(models.Model):
    """Whether a collection is one of a member's “All my collections”. A role is not enough: anyone can give one."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="consents")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="consents")
    given = models.BooleanField(default=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["collection", "user"], name="one_consent")]

    def __str__(self) -> str:
        return f"{self.user} {'includes' if self.given else 'excludes'} {self.collection}"


class Invitation(models.Model):
    """A link that makes one person a member, and gives them an account if they have none."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="invitations")
    digest = models.CharField(max_length=64, unique=True)  # of the link's secret
    role = models.PositiveSmallIntegerField(choices=INVITED_ROLES, default=Role.READER)
    expires = models.DateTimeField()

    def __str__(self) -> str:
        return f"Invitation to {self.collection}"
