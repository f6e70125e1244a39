"""A form that edits something stored writes only what its user changed, however long its page has been open.

The page carries a baseline: the values that it showed. What is posted is merged three ways, with the baseline and with
what is stored now, before it is validated. Django's `show_hidden_initial` does not go that far: it would validate the
stale values, and it cannot say that a list was empty or that a field was not on the page.
"""

import json
from collections.abc import Mapping
from typing import Any, Self

from django import forms
from django.core.exceptions import ValidationError
from django.http import QueryDict
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _
from pydantic import TypeAdapter

Values = dict[str, list[str]]

BASELINE = "baseline"
_VALUES = TypeAdapter(Values)


class EditForm(forms.Form):
    """Its `initial` is what is stored now. Render `baseline` with its fields, as parts/_fields.html does."""

    overtaken: frozenset[str] = frozenset()  # the fields that someone else has changed since the page was shown

    def baseline(self) -> SafeString:
        return format_html('<input type="hidden" name="{}" value="{}">', BASELINE, json.dumps(self._stored()))

    def changes(self) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in self.changed_data}

    def require_valid(self) -> Self:
        """For a view that reports errors in a message and does not show the form again."""
        if not self.is_valid():
            raise ValidationError(self.errors.as_data())
        return self

    def is_same_object(self, shown: Values) -> bool:
        """False if the user has made the form name something other than what it showed. It is then taken as typed."""
        return True

    def full_clean(self) -> None:
        try:
            shown = _VALUES.validate_json(self.data.get(BASELINE, "{}"))
        except ValueError:
            super().full_clean()
            self.add_error(None, _("That did not work. Reload the page and try again."))
            return
        if shown and self.is_same_object(shown):
            self._merge(shown)
        super().full_clean()

    def _stored(self) -> Values:
        return {bound.name: _as_posted(bound.field.prepare_value(bound.initial)) for bound in self}

    def _merge(self, shown: Values) -> None:
        assert isinstance(self.data, QueryDict)
        posted, stored, overtaken = self.data.copy(), self._stored(), set()
        for name, field in self.fields.items():
            sent = {name: posted.getlist(name)}
            before, typed, now = (_read(field.widget, name, values) for values in (shown, sent, stored))
            if before != now:
                overtaken.add(name)
            if name not in shown or typed == before:
                posted.setlist(name, stored[name])
            elif getattr(field.widget, "allow_multiple_selected", False):
                kept = [item for item in now if item in typed or item not in before]
                posted.setlist(name, kept + [item for item in typed if item not in (*before, *kept)])
        posted[BASELINE] = json.dumps(stored)
        self.data, self.overtaken = posted, frozenset(overtaken)


def _as_posted(value: Any) -> list[str]:
    return [str(item) for item in (value if isinstance(value, list) else [value]) if item is not None]


def _read(widget: forms.Widget, name: str, values: Mapping[str, list[str]]) -> Any:
    """A browser rewrites the line breaks in a text area, and drops those in an input."""
    data = QueryDict(mutable=True)
    data.setlist(name, values.get(name, []))
    value = widget.value_from_datadict(data, {}, name)  # type: ignore[arg-type]
    if value is None or isinstance(value, str):
        return ("\n" if isinstance(widget, forms.Textarea) else "").join((value or "").strip().splitlines())
    return value
