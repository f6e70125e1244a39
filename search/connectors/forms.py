from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from search import limits
from search.connectors.actions import RANGES
from search.connectors.models import Source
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
            self.initial = {field: getattr(source, field) for field in self.fields}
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
    images = forms.BooleanField(label=_("Read images too (needs OCR)"), required=False)

    field_order = ["location"]


FORMS: dict[str, type[Options]] = {"site": SiteForm, "folder": FolderForm}
