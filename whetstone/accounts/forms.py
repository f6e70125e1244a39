import hashlib
from typing import Any

from django import forms
from django.contrib.auth.forms import AuthenticationForm, PasswordChangeForm, SetPasswordForm
from django.contrib.auth.models import User
from django.core.cache import cache
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

MAX_ATTEMPTS = 10
ATTEMPT_SECONDS = 5 * 60


class SignInForm(AuthenticationForm):
    """Allows a few attempts at each username. A sign-in link still works for someone who is locked out."""

    def clean(self) -> dict[str, Any]:
        key = "sign-in:" + hashlib.sha256(self.cleaned_data.get("username", "").encode()).hexdigest()
        # Counted before the password is checked, so that parallel attempts count too.
        if not cache.add(key, 1, ATTEMPT_SECONDS) and cache.incr(key) > MAX_ATTEMPTS:
            raise forms.ValidationError(_("Too many attempts. Wait five minutes, or use a sign-in link."), "limited")
        cleaned = super().clean()
        if self.user_cache is not None:
            cache.delete(key)
        return cleaned


class TokenForm(forms.Form):
    name = forms.CharField(label=_("What is it for?"), max_length=80, required=False)


def password_form(user: User, data: QueryDict | None = None, *, by_link: bool) -> "SetPasswordForm[User]":
    """Ask for the old password if there is one, except of someone who came by a link: that is how it is reset."""
    form = (PasswordChangeForm if user.has_usable_password() and not by_link else SetPasswordForm)(user, data)
    form.fields["new_password1"].help_text = _("At least 8 characters, and not a common password.")
    form.fields["new_password2"].help_text = ""
    for field in form.fields.values():
        field.widget.attrs.pop("autofocus", None)
    return form
