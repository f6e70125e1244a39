from typing import Any

from django import forms
from django.contrib.auth.forms import AuthenticationForm, PasswordChangeForm, SetPasswordForm
from django.contrib.auth.models import User
from django.http import QueryDict
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from feedback.models import Event
from search import rates
from search.models import Run
from whetstone.accounts.erasure import holdings_of

MAX_ATTEMPTS = 10  # at one username
MAX_FROM_ONE_ADDRESS = 100
ATTEMPT_SECONDS = 5 * 60


def count_attempt(what: str, most: int = MAX_ATTEMPTS) -> None:
    """Before the password is checked, so that parallel attempts count too. Raises Busy."""
    why = gettext("Too many attempts. Wait five minutes, or use a sign-in link.")
    rates.count(f"sign-in:{what}", most, ATTEMPT_SECONDS, why)


class SignInForm(AuthenticationForm):
    """Allows a few attempts at each username. A sign-in link still works for someone who is locked out."""

    busy: rates.Busy | None = None

    def clean(self) -> dict[str, Any]:
        assert self.request
        who = f"name:{self.cleaned_data.get('username', '')}"
        try:
            count_attempt(f"from:{rates.network(self.request.META.get('REMOTE_ADDR', ''))}", MAX_FROM_ONE_ADDRESS)
            count_attempt(who)
        except rates.Busy as busy:
            self.busy = busy
            raise forms.ValidationError(str(busy), "limited") from None
        cleaned = super().clean()
        if self.user_cache is not None:
            rates.forgive(f"sign-in:{who}")
        return cleaned


class ErasureForm(forms.Form):
    username = forms.CharField(label=_("Type your username to confirm"))
    delete_shared = forms.BooleanField(label=_("Also delete the collections that others use"), required=False)


def erasure_counts(user: User) -> dict[str, int]:
    """What the confirmation says. Collections that others use have a switch of their own."""
    return {
        "questions": Run.objects.filter(user=user, origin=None).order_by().values("family").distinct().count(),
        "events": Event.objects.filter(user=user).count(),
        "collections": len(holdings_of(user).private),
    }


class TokenForm(forms.Form):
    name = forms.CharField(label=_("What is it for?"), max_length=80, required=False)


def save_password(form: "SetPasswordForm[User]") -> User:
    """Django's own `save` would write every field of the user, as it was when the request began."""
    user = form.save(commit=False)
    user.save(update_fields=["password"])
    return user


def password_form(user: User, data: QueryDict | None = None, *, by_link: bool) -> "SetPasswordForm[User]":
    """Ask for the old password if there is one, except of someone who came by a link: that is how it is reset."""
    form = (PasswordChangeForm if user.has_usable_password() and not by_link else SetPasswordForm)(user, data)
    form.fields["new_password1"].help_text = _("At least 8 characters, and not a common password.")
    form.fields["new_password2"].help_text = ""
    for field in form.fields.values():
        field.widget.attrs.pop("autofocus", None)
    return form
