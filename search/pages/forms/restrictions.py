from typing import Any

from django import forms
from django.core.validators import ProhibitNullCharactersValidator
from django.utils.translation import gettext_lazy as _

from search import limits
from search.pages.forms.editing import EditForm, Values


class Lines(forms.Textarea):
    """A list, with one item on each line."""

    allow_multiple_selected = True

    def format_value(self, value: Any) -> str:
        return "\n".join(value or ())

    def value_from_datadict(self, data: Any, files: Any, name: str) -> list[str]:
        return [item for text in data.getlist(name) for line in text.splitlines() if (item := line.strip())]


class LinesField(forms.Field):
    default_validators = [ProhibitNullCharactersValidator()]

    def __init__(self, label: Any, help_text: Any) -> None:
        super().__init__(label=label, help_text=help_text, required=False, widget=Lines({"rows": 3}))

    def run_validators(self, value: list[str]) -> None:
        super().run_validators("".join(value))


class RestrictionForm(EditForm):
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

    def is_same_object(self, shown: Values) -> bool:
        stored = self._stored()
        return all(shown.get(name) == stored[name] for name in ("source", "starts"))
