from django import forms
from django.contrib.auth.forms import UserCreationForm, UsernameField
from django.core.exceptions import ValidationError
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from search.models import Role
from search.models.collections import INVITED_ROLES
from search.pages.forms.editing import EditForm

# `whetstone login` signs the server's operator in under this name.
RESERVED_NAME = "owner"


class RoleForm(forms.Form):
    role = forms.TypedChoiceField(label=_("Role"), choices=INVITED_ROLES, coerce=int)


class RoleChangeForm(EditForm):
    role = forms.TypedChoiceField(label=_("Role"), choices=Role.choices, coerce=int)


class MemberForm(forms.Form):
    username = UsernameField(label=_("Username"), max_length=150)
    role = forms.TypedChoiceField(label=_("Role"), choices=Role.choices, coerce=int)


class GroupForm(forms.Form):
    group = forms.CharField(
        label=_("Group"), max_length=150, help_text=_("Groups come from an operator, or from single sign-on.")
    )
    role = forms.TypedChoiceField(label=_("Role"), choices=Role.choices, coerce=int)

    def __init__(self, data: QueryDict | None = None) -> None:
        super().__init__(data, auto_id="id_group_%s")


class NewcomerForm(UserCreationForm):
    def __init__(self, data: QueryDict | None = None) -> None:
        super().__init__(data)
        self.fields["username"].help_text = self.fields["password2"].help_text = ""
        self.fields["password1"].help_text = _("At least 8 characters, and not a common password.")

    def clean_username(self) -> str:
        if self.cleaned_data["username"].casefold() == RESERVED_NAME:
            raise ValidationError(_("That name is reserved. Choose another."))
        return super().clean_username()
