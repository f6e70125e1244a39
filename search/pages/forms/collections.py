from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, cast

from django import forms
from django.core.exceptions import ValidationError
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from search.inference import remote_encoder
from search.models import Collection
from search.pages.forms.editing import EditForm
from search.pipeline.registry import Methods

_WITHOUT_MODEL = {"planner": "rules", "answerer": "extractive"}
_WITH_MODEL = ("adaptive", "unsupported", "memory")


@contextmanager
def showing_errors(form: forms.Form) -> Iterator[None]:
    """Put an action's errors beside their fields, or on top where the form has no such field."""
    try:
        yield
    except ValidationError as error:
        for name, messages in error.message_dict.items():
            for message in messages:
                form.add_error(name if name in form.fields else None, message)


class NewCollectionForm(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=120)
    slug = forms.SlugField(
        label=_("Address"),
        max_length=64,
        required=False,
        help_text=_("Used in links, commands and the API. Leave it empty to take the suggestion."),
    )


class SettingsForm(EditForm):
    name = forms.CharField(label=_("Name"), max_length=120)
    description = forms.CharField(label=_("Description"), max_length=500, required=False)
    public = forms.BooleanField(
        label=_("Public"),
        required=False,
        help_text=_(
            "Anyone who can reach this server can search it, read and download every document, and open links to "
            "its answers, without signing in."
        ),
    )
    use_model = forms.BooleanField(
        label=_("Use the language model"),
        required=False,
        help_text=_(
            "If one is connected, questions and the passages found are sent to its server. "
            "Otherwise answers are quoted from the documents."
        ),
    )
    adaptive = forms.ChoiceField(
        label=_("When the language model writes"),
        required=False,
        choices=[
            ("off", _("Search once")),
            ("flare", _("Search again for sentences that it is unsure of")),
            ("rowen", _("Check what it knew without the documents")),
        ],
        help_text=_("This and the next two apply only while a language model is connected. Extra requests take time."),
    )
    unsupported = forms.ChoiceField(
        label=_("Its sentences that no passage supports"),
        required=False,
        choices=[("mark", _("Mark them")), ("drop", _("Leave them out"))],
    )
    memory = forms.ChoiceField(
        label=_("If the documents have no answer"),
        required=False,
        choices=[("off", _("Say so")), ("on", _("Let the language model answer from memory, with a label"))],
    )
    languages = forms.ChoiceField(
        label=_("Languages"),
        choices=Collection.Languages.choices,
        help_text=_("A change rebuilds the index in the background. Searching goes on meanwhile."),
    )
    served = forms.ChoiceField(
        label=_("Embeddings"),
        required=False,
        help_text=_(
            "With a model on the embedding server, every passage and question is sent to that server. "
            "A change rebuilds the index."
        ),
    )
    encoder = forms.CharField(
        label=_("Embedding model"),
        max_length=200,
        required=False,
        help_text=_("A sentence-transformers model, which the server downloads. Leave it empty for the default."),
    )
    reranker = forms.CharField(
        label=_("Reranking model"),
        max_length=200,
        required=False,
        help_text=_("A cross-encoder, which the server downloads. Leave it empty for the default."),
    )

    def __init__(self, collection: Collection, data: QueryDict | None = None, *, operator: bool) -> None:
        initial = {name: getattr(collection, name, None) for name in self.base_fields}
        initial["use_model"] = any(collection.methods.get(stage, "auto") == "auto" for stage in _WITHOUT_MODEL)
        initial |= {stage: getattr(Methods.named(collection.methods), stage) for stage in _WITH_MODEL}
        if remote_encoder.is_remote(collection.encoder):
            initial |= {"served": collection.encoder, "encoder": ""}
        super().__init__(data, initial=initial)
        names = list(dict.fromkeys(filter(None, [*remote_encoder.offered(), initial["served"]])))
        if names and (operator or not remote_encoder.needs_operator(collection.encoder, "")):
            label = _("%(model)s, on the embedding server")
            choices = [(name, label % {"model": name.removeprefix(remote_encoder.PREFIX)}) for name in names]
            cast(forms.ChoiceField, self.fields["served"]).choices = [("", _("The default")), *choices]
        else:
            del self.fields["served"]
        self._methods = collection.methods
        if not operator:
            del self.fields["encoder"], self.fields["reranker"]

    @property
    def model_fields(self) -> list[forms.BoundField]:
        """Those that choose the embedding and reranking models."""
        return [field for field in self if field.name in ("served", "encoder", "reranker")]

    @property
    def names_a_model(self) -> bool:
        return any(field.value() or field.errors for field in self.model_fields)

    def clean(self) -> None:
        if self.cleaned_data.get("served") and self.cleaned_data.get("encoder"):
            self.add_error("encoder", _("Leave this empty to use the embedding server."))

    def changes(self) -> dict[str, Any]:
        changes = super().changes()
        if "served" in changes:
            changes["encoder"] = changes.pop("served") or self.cleaned_data.get("encoder", "")
        if "use_model" in changes:
            others = {
                stage: name for stage, name in self._methods.items() if stage not in _WITHOUT_MODEL or name == "local"
            }
            changes["methods"] = others if changes.pop("use_model") else _WITHOUT_MODEL | others
        if chosen := {stage: name for stage in _WITH_MODEL if (name := changes.pop(stage, ""))}:
            changes["methods"] = changes.get("methods", self._methods) | chosen
        return changes
