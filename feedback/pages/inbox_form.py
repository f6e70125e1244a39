"""An inbox item's form. Each of its buttons is one decision."""

from typing import Any, get_args

from django import forms
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from feedback.inbox.settling import Choice, Decision
from search import limits
from search.pages.requests import number
from search.text.strings import clean


class _Texts(forms.Field):
    widget = forms.MultipleHiddenInput

    def to_python(self, value: Any) -> list[Any]:
        return [clean(one) for one in value or ()]


class _Ids(_Texts):
    def to_python(self, value: Any) -> list[Any]:
        return [number(one) or 0 for one in value or ()]


class _LongText(forms.CharField):
    def to_python(self, value: Any) -> str:
        """A browser sends each line break as two characters."""
        return clean(value or "").strip()


class SettleForm(forms.Form):
    action = forms.ChoiceField(choices=[(name, name) for name in get_args(Choice)], required=False)
    accept = _Ids(required=False)
    verify = _Ids(required=False)
    text = _LongText(max_length=limits.ANSWER_CHARS, required=False)
    question = _LongText(max_length=limits.QUESTION_CHARS, required=False)
    cites = _Ids(required=False)
    shown = _Texts(required=False)
    ticked = _Texts(required=False)
    documents = _Ids(required=False)

    def decision(self) -> Decision:
        """Raises ValidationError."""
        if not self.is_valid():
            raise ValidationError(self.errors.as_data())
        given = self.cleaned_data
        if len(given["cites"]) > limits.SOURCES_PER_ANSWER:
            raise ValidationError(_("That did not work. Reload the page and try again."))
        return Decision(
            action="accept" if given["accept"] else "verify" if given["verify"] else given["action"] or "write",
            proposal=next(iter(given["accept"]), None),
            passages=given["verify"][:1] or given["cites"],
            text=given["text"],
            question=given["question"],
            leave_out=[wording for wording in given["shown"] if wording not in given["ticked"]],
            shown=given["shown"],
            documents=given["documents"],
        )
