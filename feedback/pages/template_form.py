"""The form in which a template is written."""

import json
import re
from collections.abc import Sequence
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext_lazy as _

from feedback.schemas.template_spec import (
    AS_ASKED,
    DESCRIPTION_CHARS,
    PLAN_OPS,
    TITLE_CHARS,
    Step,
    TemplateSpec,
    checked,
    steps_of,
)
from feedback.store import describe
from feedback.store.queries import Listing
from search.pages.forms.collections import showing_errors
from search.pages.forms.editing import EditForm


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
    others = forms.MultipleChoiceField(
        label=_("Other steps"), required=False, widget=forms.CheckboxSelectMultiple({"class": "steps-kept"})
    )
    tags = forms.CharField(label=_("Tags"), required=False, help_text=_("Separated by commas."))

    def __init__(self, start: TemplateSpec, data: QueryDict | None = None, keys: Sequence[str] = ()) -> None:
        """`keys` name the other steps in the page. By default their places do."""
        self._others = dict(zip(keys or map(str, range(len(start.others))), start.others, strict=True))
        lines = {
            "patterns": "\n".join(start.patterns),
            "searches": "\n".join(start.searches),
            "tags": ", ".join(start.tags),
        }
        super().__init__(data, initial=vars(start) | lines | {"others": list(self._others)})
        self.fields["others"].choices = [(key, describe.step(step, short=True)) for key, step in self._others.items()]  # type: ignore[attr-defined]
        if not start.others:
            del self.fields["others"]

    def to_spec(self) -> TemplateSpec | None:
        """None if the form has errors to show."""
        if not self.is_valid():
            return None
        with showing_errors(self):
            return checked(self._content())
        return None

    def _content(self) -> dict[str, Any]:
        given = self.cleaned_data
        searches = [line.strip() for line in given["searches"].splitlines() if line.strip()]
        # The first line is a step even if it changes nothing, so that a message's number is the line's.
        lines = [{"op": "rewrite_subquery", "subquery": "q1", "text": AS_ASKED}] if searches[:1] == [AS_ASKED] else []
        return {
            "title": given["title"],
            "description": given["description"],
            "patterns": given["patterns"].splitlines(),
            "tags": re.split("[,，、]", given["tags"]),
            "steps": [*lines, *steps_of(searches), *self._other_steps()],
        }

    def _other_steps(self) -> list[Step]:
        return [self._others[key] for key in self.cleaned_data.get("others", ())]


class RevisionForm(EditForm, TemplateForm):
    """It shows the steps as their author may see them now, and saves them as they are stored."""

    def __init__(self, listing: Listing, data: QueryDict | None = None) -> None:
        pairs = [(stored, shown) for stored, shown in listing.paired_steps() if stored["op"] not in PLAN_OPS]
        keys = _keys([stored for stored, _shown in pairs])
        self._last = listing.about
        self._stored_steps = {key: stored for key, (stored, _shown) in zip(keys, pairs, strict=True)}
        shown_keys = [key for key, (_stored, shown) in zip(keys, pairs, strict=True) if shown]
        super().__init__(listing.unlocked_spec(), data, shown_keys)

    def _content(self) -> dict[str, Any]:
        changed = {"steps" if name in ("searches", "others") else name for name in self.changed_data}
        return self._last.as_json() | {name: value for name, value in super()._content().items() if name in changed}

    def _other_steps(self) -> list[Step]:
        unticked = self._others.keys() - self.cleaned_data.get("others", ())
        return [step for key, step in self._stored_steps.items() if key not in unticked]


def _keys(steps: Sequence[Step]) -> list[str]:
    """A step keeps its key from version to version, and the key betrays nothing of a restricted passage."""
    contents = (json.dumps([step, steps[:at].count(step)], sort_keys=True) for at, step in enumerate(steps))
    return [salted_hmac("template step", content, algorithm="sha256").hexdigest()[:16] for content in contents]
