"""The form in which a person writes the answer."""

from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from search.core import edits as v
from search.core.conversation import own_words
from search.models import Run


class AnswerForm(forms.Form):
    """It starts from the written answer on show, if there is one. The edit's own checks set the limits."""

    text = forms.CharField(
        label=_("Answer"),
        help_text=_("Markdown works: lists, tables, links and code."),
        widget=forms.Textarea({"rows": 6}),
    )
    question = forms.CharField(label=_("The question that it answers"))
    passages = forms.Field(required=False, widget=forms.MultipleHiddenInput)

    def __init__(self, run: Run, data: QueryDict | None = None) -> None:
        record = run.record
        initial: dict[str, Any] = {"question": own_words(record.plan.standalone if record.plan else run.question)}
        if (fix := record.verified) and fix.kind == "written":
            initial = {"text": fix.text, "question": fix.question or initial["question"], "passages": fix.passages}
        super().__init__(data, initial=initial, auto_id="write-%s")

    @property
    def ticked(self) -> list[str]:
        return [str(pk) for pk in self["passages"].value() or ()]

    def edits(self) -> list[v.Edit]:
        """Of a valid form. Raises Refused."""
        text = self.cleaned_data["text"].replace("\r\n", "\n")
        return v.parse([{"op": "write_answer", **self.cleaned_data, "text": text}])

    def refuse(self, refusal: v.Refused) -> None:
        self.add_error(refusal.field if refusal.field in self.fields else None, refusal.problem.message.translated())
