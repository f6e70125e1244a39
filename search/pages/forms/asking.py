from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from search import limits, plugins
from search.core.question import Filters, Style
from search.models import Collection, Run
from search.pages.repeats import once
from search.pages.requests import asker, text_parameter
from search.parsers import clean
from search.rates import Busy
from search.runs import actions, execution
from search.runs.scope import Scope

DEPTHS = {
    "fast": (_("Quick"), _("One search, at once")),
    "auto": (_("Balanced"), _("Digs deeper when needed")),
    "deep": (_("Thorough"), _("Slower, for hard questions")),
}
LENGTHS = {"short": _("Short"), "medium": _("Medium"), "long": _("Long")}
FORMATS = {"prose": _("Prose"), "bullets": _("List"), "table": _("Table")}


def style_chips(style: Style) -> list[tuple[str, str, str]]:
    """The field, value and label of each choice that is not the default."""
    labels = {"length": LENGTHS[style.length], "format": FORMATS[style.format]}
    chosen = ((name, value) for name, value in vars(style).items() if value != getattr(Style, name))
    return [(name, value, str(labels.get(name, value))) for name, value in chosen]


class SourcesField(forms.Field):
    widget = forms.MultipleHiddenInput

    def to_python(self, value: Any) -> tuple[str, ...]:
        sources = tuple(dict.fromkeys(clean(source)[: limits.SOURCE_CHARS] for source in value or () if source))
        if len(sources) > limits.SOURCES_PER_FILTER:
            raise ValidationError(_("Choose at most %(limit)s documents.") % {"limit": limits.SOURCES_PER_FILTER})
        return sources


def blank_options(request: HttpRequest) -> dict[str, Any]:
    habits = plugins.habits(request.user)
    return {"question": text_parameter(request), "depth": habits.depth, **vars(habits.style)}


class AskForm(forms.Form):
    """The search box. The question itself is checked by `actions.ask`."""

    question = forms.CharField(required=False)
    depth = forms.ChoiceField(choices=[(name, words[0]) for name, words in DEPTHS.items()], required=False)
    sources = SourcesField(required=False)
    exclude_sources = SourcesField(required=False)
    after = forms.DateField(required=False, widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"))
    before = forms.DateField(required=False, widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"))
    private = forms.BooleanField(required=False)
    length = forms.ChoiceField(choices=LENGTHS, required=False)
    format = forms.ChoiceField(choices=FORMATS, required=False)
    language = forms.CharField(max_length=limits.LANGUAGE_CHARS, required=False)
    instruction = forms.CharField(max_length=limits.NOTE_CHARS, required=False)

    depths = DEPTHS
    question_chars = limits.QUESTION_CHARS
    status = 400  # of the page that shows its errors
    headers: dict[str, str] = {}

    def __init__(self, collection: Collection | None, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.collection = collection

    @staticmethod
    def options_of(run: Run) -> dict[str, Any]:
        return {"depth": run.depth, "private": run.is_private, **vars(run.filters), **vars(run.style)}

    @property
    def style(self) -> Style:
        given = self.cleaned_data if self.is_bound else self.initial
        return Style(**{name: given[name] for name in vars(Style()) if given.get(name)})

    @property
    def style_chips(self) -> list[tuple[str, str, str]]:
        return style_chips(self.style)

    def clean(self) -> None:
        after, before = self.cleaned_data.get("after"), self.cleaned_data.get("before")
        if after and before and after > before:
            raise ValidationError(_("The first date is later than the last. Swap them."))

    def chosen_scope(self) -> Scope:
        assert self.collection
        return self.collection

    def submit(self, request: HttpRequest, follows: Run | None = None) -> str | None:
        """The id of the run, started; or None, with the reason among the form's errors."""
        if not self.is_valid():
            return None
        given = self.cleaned_data
        options: dict[str, Any] = {
            "depth": given["depth"] or "auto",
            "learn": not given["private"],
            "filters": Filters(given["sources"], given["exclude_sources"], given["after"], given["before"]),
            "style": self.style,
            **({"limit": follows.limit} if follows else {}),
        }
        who, asked = asker(request), []

        def ask() -> str:
            asked.append(actions.ask(who, self.chosen_scope(), given["question"], follows=follows, **options))
            return str(asked[0].pk)

        try:
            run_id, fresh = once(request, ask)
        except ValidationError as error:
            self.add_error(None, error.messages[0])
        except Busy as busy:
            self.add_error(None, str(busy))
            self.status, self.headers = 429, busy.headers
        else:
            if fresh:
                execution.start(asked[0])
            return run_id
        return None
