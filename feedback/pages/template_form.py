"""The form in which a template is written."""

import re
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from feedback.store import wording
from feedback.store.blueprint import AS_ASKED, DESCRIPTION_CHARS, TITLE_CHARS, Blueprint, checked, steps_of
from search.pages.forms.collections import show_errors


class TemplateForm(forms.Form):
    title = forms.CharField(label=_("Title"), max_length=TITLE_CHARS)
    description = forms.CharField(label=_("Description"), max_length=DESCRIPTION_CHARS, required=False)
    patterns = forms.CharField(
        label=_("Questions that it fits"),
        widget=forms.Textarea({"rows": 2}),
        help_text=_("One on each line. A slot such as {a} takes any words, and {A} only a name."),
    )
    searches = forms.CharField(
        label=_("Searches"),
        required=False,
        widget=forms.Textarea({"rows": 4}),
        help_text=_(
            "One on each line, with the same slots. {question} is the whole question, and #1 the answer to line 1."
        ),
    )
    others = forms.TypedMultipleChoiceField(
        label=_("Other steps"), coerce=int, required=False, widget=forms.CheckboxSelectMultiple({"class": "steps-kept"})
    )
    tags = forms.CharField(label=_("Tags"), required=False, help_text=_("Separated by commas."))

    def __init__(self, start: Blueprint, data: QueryDict | None = None) -> None:
        lines = {
            "patterns": "\n".join(start.patterns),
            "searches": "\n".join(start.searches),
            "tags": ", ".join(start.tags),
        }
        super().__init__(data, initial=vars(start) | lines | {"others": list(range(len(start.others)))})
        self._others = start.others
        self.fields["others"].choices = [(at, wording.step(each, short=True)) for at, each in enumerate(start.others)]  # type: ignore[attr-defined]
        if not start.others:
            del self.fields["others"]

    def blueprint(self) -> Blueprint | None:
        """None if the form has errors to show."""
        if not self.is_valid():
            return None
        given: dict[str, Any] = dict(self.cleaned_data)
        searches = [line.strip() for line in given.pop("searches").splitlines() if line.strip()]
        # The first line is a step even if it changes nothing, so that a message's number is the line's.
        lines = [{"op": "rewrite_subquery", "subquery": "q1", "text": AS_ASKED}] * (searches[:1] == [AS_ASKED])
        given["steps"] = [*lines, *steps_of(searches), *(self._others[at] for at in given.pop("others", ()))]
        try:
            return checked(
                given | {"patterns": given["patterns"].splitlines(), "tags": re.split("[,，、]", given["tags"])}
            )
        except ValidationError as error:
            show_errors(self, error)
            return None
