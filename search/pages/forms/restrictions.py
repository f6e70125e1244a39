from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from search import limits


class LinesField(forms.CharField):
    def __init__(self, label: Any, help_text: Any) -> None:
        super().__init__(label=label, help_text=help_text, required=False, widget=forms.Textarea({"rows": 3}))

    def clean(self, value: Any) -> list[str]:
        return [name for line in super().clean(value).splitlines() if (name := line.strip())]


class RestrictionForm(forms.Form):
    source = forms.CharField(
        label=_("Source"),
        max_length=limits.SOURCE_CHARS,
        help_text=_("A document's path or address. It need not have been added yet."),
    )
    starts = forms.BooleanField(
        label=_("Everything that starts with it"),
        help_text=_("For a folder or a site, such as handbook/hr/. Documents that come later are covered too."),
        required=False,
    )
    users = LinesField(_("People who may see it"), _("One username on each line."))
    groups = LinesField(_("Groups that may see it"), _("One name on each line."))
