from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from search import limits
from search.connectors.actions import RANGES
from search.connectors.git.connector import DEFAULT_MINUTES
from search.connectors.models import Forge, Source
from search.pages.forms.editing import EditForm

_INTERVALS = [(1, _("Every minute")), (15, _("Every 15 minutes")), (60, _("Every hour"))]
_INTERVALS += [(1440, _("Every day")), (10080, _("Every week"))]


def _number(name: str, label: Any, initial: int) -> forms.IntegerField:
    return forms.IntegerField(label=label, min_value=RANGES[name][0], max_value=RANGES[name][1], initial=initial)


class Options(EditForm):
    """For a new source it asks where that is too."""

    minutes = forms.TypedChoiceField(label=_("Sync"), choices=_INTERVALS, coerce=int)

    def __init__(self, data: Any = None, source: Source | None = None, name: str = "") -> None:
        super().__init__(data, auto_id=f"{name or 'source'}-%s")
        if source:
            self.fields.pop("location", None)
            self.initial = {field: getattr(source, field) for field in self.fields if hasattr(source, field)}
            if source.minutes not in dict(_INTERVALS):
                own = (source.minutes, _("Every %(n)s minutes") % {"n": source.minutes})
                self.fields["minutes"] = forms.TypedChoiceField(label=_("Sync"), choices=[*_INTERVALS, own], coerce=int)


class SiteForm(Options):
    location = forms.RegexField(
        r"(?i)^https?://",
        label=_("Address"),
        max_length=limits.SOURCE_CHARS,
        strip=True,
        help_text=_("A page or a sitemap. Pages at and below this address are read, as robots.txt allows."),
        error_messages={"invalid": _("The url must start with http:// or https://.")},
        widget=forms.TextInput({"inputmode": "url", "placeholder": "https://example.com/docs/"}),
    )
    minutes = forms.TypedChoiceField(label=_("Sync"), choices=_INTERVALS, coerce=int, initial=1440)
    depth = _number("depth", _("Links deep"), 3)
    pages = _number("pages", _("Most pages"), 500)
    rate = _number("rate", _("Requests a minute"), 60)

    field_order = ["location"]


class FolderForm(Options):
    location = forms.CharField(
        label=_("Folder"),
        max_length=limits.SOURCE_CHARS,
        help_text=_("Its full path on the server. Everyone who can search this collection can then read its files."),
        widget=forms.TextInput({"placeholder": "/srv/handbook"}),
    )
    images = forms.BooleanField(label=_("Read images too"), required=False)
    documents_only = forms.BooleanField(label=_("Leave out code, data, mail and archives"), required=False)

    field_order = ["location"]


class LinesField(forms.Field):
    """A list of strings, one on each line."""

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def to_python(self, value: Any) -> list[str]:
        return [line.strip() for line in (value or "").splitlines() if line.strip()]

    def has_changed(self, initial: Any, data: Any) -> bool:
        return bool(self.to_python(data) != (initial or []))


class GitForm(Options):
    location = forms.CharField(
        label=_("Repository"),
        max_length=limits.SOURCE_CHARS,
        help_text=_("The address that you would clone. Everyone who can search this collection can read its files."),
        widget=forms.TextInput({"inputmode": "url", "placeholder": "https://github.com/example/handbook"}),
    )
    branch = forms.CharField(
        label=_("Branch"), required=False, widget=forms.TextInput({"placeholder": _("The default one")})
    )
    minutes = forms.TypedChoiceField(label=_("Sync"), choices=_INTERVALS, coerce=int, initial=DEFAULT_MINUTES)
    forge = forms.ChoiceField(label=_("Hosted on"), choices=[("", _("Automatic")), *Forge.choices], required=False)
    paths = LinesField(
        label=_("Paths"),
        required=False,
        help_text=_("One pattern a line, and ! to leave something out. With none, all documents and code are read."),
        widget=forms.Textarea({"rows": 3, "placeholder": "docs/\n*.md\n!docs/drafts/", "spellcheck": "false"}),
    )
    token = forms.CharField(
        label=_("Token"),
        required=False,
        help_text=_("For a private repository. It needs only to read, and is never shown again."),
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )
    forget_token = forms.BooleanField(label=_("Forget the token"), required=False)
    images = forms.BooleanField(label=_("Read images too"), required=False)
    documents_only = forms.BooleanField(label=_("Leave out code, data, mail and archives"), required=False)

    field_order = ["location", "branch"]

    def __init__(self, data: Any = None, source: Source | None = None, name: str = "") -> None:
        super().__init__(data, source, name)
        if source and source.has_token:
            self.fields["token"].help_text = _("A token is stored. Leave this empty to keep it.")
        else:
            del self.fields["forget_token"]

    def changes(self) -> dict[str, Any]:
        changes = super().changes()
        token, forget = changes.pop("token", ""), changes.pop("forget_token", False)
        return changes | ({"token": token} if token or forget else {})


FORMS: dict[str, type[Options]] = {"site": SiteForm, "git": GitForm, "folder": FolderForm}
