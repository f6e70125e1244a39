"""What operators manage at /admin/.

It shows no document, run or feedback, gives nobody's credentials away, changes no collection that has
an active owner, and only reads the ledger.
"""

from typing import Any, cast

from django import forms
from django.contrib import admin
from django.contrib.admin.widgets import FilteredSelectMultiple
from django.contrib.auth.models import Group, User
from django.db.models import Count, QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from feedback.models import Account, Entry
from search.collections import consent
from search.models import Collection, Role
from search.pages.forms.editing import EditForm
from whetstone.accounts import erasure, groups
from whetstone.accounts.actions import OWNER
from whetstone.accounts.forms import erasure_counts
from whetstone.accounts.models import Token


class ModelEditForm(EditForm, forms.ModelForm):
    pass


class OperatorAdmin(admin.ModelAdmin):
    """Every operator may do what `allows` lists, and nobody more: Django's permissions play no part."""

    allows: tuple[str, ...] = ()
    form = ModelEditForm
    change_form_template = "admin/change_form_with_baseline.html"

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        columns = [field.name for field in obj._meta.concrete_fields if field.name in form.changed_data]
        obj.save(update_fields=columns if change else None)

    def _may(self, request: HttpRequest, what: str) -> bool:
        return request.user.is_staff and what in ("view", *self.allows)

    def has_module_permission(self, request: HttpRequest) -> bool:
        return self._may(request, "view")

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self._may(request, "view")

    def has_add_permission(self, request: HttpRequest) -> bool:
        return self._may(request, "add")

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self._may(request, "change")

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self._may(request, "delete")


@admin.register(User)
class SiteUserAdmin(OperatorAdmin):
    allows = ("add", "change", "delete")
    actions = None  # each erasure has its own consequences to confirm
    list_display = ("username", "is_active", "is_staff", "last_login", "date_joined")
    list_filter = ("is_active", "is_staff", "groups")
    search_fields = ordering = ("username",)
    fields = ("username", "is_active", "is_staff", "groups", "last_login", "date_joined")

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        """A new name would let `whetstone login` or an owner take one person for another."""
        own = ["is_active", "is_staff"] if obj == request.user else []
        return ["groups", "last_login", "date_joined", *own, *(["username"] if obj else [])]

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name == "is_staff":
            kwargs["help_text"] = _("An operator runs the server, and can find ways to read every document.")
        return super().formfield_for_dbfield(db_field, request, **kwargs)

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        if not change:
            obj.set_unusable_password()
            obj.is_staff |= obj.username == OWNER
        super().save_model(request, obj, form, change)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self._may(request, "delete") and obj != request.user

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Django's own list would spell out the person's questions."""
        (user,) = objs
        holdings = erasure.holdings_of(user)
        gone = [user.username, gettext("Their questions, answers, feedback, agent, templates and tokens")]
        gone += (f"{gettext('Collection')}: {collection.name}" for collection in holdings.private)
        labels = {"questions": _("Questions"), "events": _("Feedback"), "collections": _("Collections")}
        counts = {labels[name]: count for name, count in erasure_counts(user).items()}
        return gone, counts, set(), [f"{gettext('Collection')}: {collection.name}" for collection in holdings.shared]

    def delete_model(self, request: HttpRequest, obj: User) -> None:
        erasure.erase(obj, obj.username)


class GroupAdminForm(ModelEditForm):
    operator: User
    members = forms.ModelMultipleChoiceField(
        User.objects.order_by("username"),
        label=_("Members"),
        required=False,
        widget=FilteredSelectMultiple(_("Members"), is_stacked=False),
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["members"] = list(self.instance.user_set.all()) if self.instance.pk else []

    def clean(self) -> None:
        super().clean()
        groups.check_members(self.operator, self.instance, self.cleaned_data.get("members", ()))


@admin.register(Group)
class SiteGroupAdmin(OperatorAdmin):
    allows = ("add", "change", "delete")
    form = GroupAdminForm
    fields = ("name", "members")
    list_display = ("name", "size")
    search_fields = ordering = ("name",)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Group]:
        return Group.objects.annotate(size=Count("user")).order_by("name")

    @admin.display(description=_("Members"), ordering="size")
    def size(self, group: Any) -> int:
        return int(group.size)

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        """The identity provider knows a group by its name, so a new name would let other people in."""
        return ["name"] if obj else []

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        form = super().get_form(request, obj, change, **kwargs)
        cast(type[GroupAdminForm], form).operator = cast(User, request.user)
        return form

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        if "members" in form.changed_data:
            groups.set_members(cast(User, request.user), form.instance.name, form.cleaned_data["members"])


@admin.register(Token)
class TokenAdmin(OperatorAdmin):
    allows = ("delete",)
    fields = list_display = ("hint", "user", "name", "created", "last_used")
    list_select_related = ("user",)
    search_fields = ("user__username", "name", "hint")


@admin.register(Collection)
class CollectionAdmin(OperatorAdmin):
    fields = list_display = ("slug", "name", "owner", "public", "created")
    list_select_related = ("owner",)
    search_fields = ("slug", "name", "owner__username")
    readonly_fields = ("slug", "name", "created")

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        """Only when nobody is left who could."""
        owners = [pk for pk, role in obj.roles().items() if role == Role.OWNER] if obj else []
        return bool(request.user.is_staff and obj) and not User.objects.filter(pk__in=owners, is_active=True).exists()

    def save_model(self, request: HttpRequest, obj: Collection, form: Any, change: bool) -> None:
        obj.memberships.filter(user=obj.owner).delete()
        consent.presume(obj, [obj.owner_id])
        super().save_model(request, obj, form, change)


@admin.register(Account)
class CreditAccountAdmin(OperatorAdmin):
    fields = list_display = ("id", "name", "user", "balance")
    list_select_related = ("user",)
    search_fields = ("user__username", "name")
    ordering = ("id",)


@admin.register(Entry)
class LedgerEntryAdmin(OperatorAdmin):
    fields = list_display = ("id", "account", "amount", "kind", "created")
    list_select_related = ("account", "transfer")

    @admin.display(description=_("Kind"))
    def kind(self, entry: Entry) -> str:
        return entry.transfer.kind

    @admin.display(description=_("Date"))
    def created(self, entry: Entry) -> Any:
        return entry.transfer.created
